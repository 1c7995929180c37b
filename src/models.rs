use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use callmem_domain::RecordType;
use callmem_inference::{
    Engine, Error, Progress,
    text::{Embedder, Pack, PackFiles, Reranker},
};
use callmem_learner::UsualPacks;
use callmem_reading::{Levels, Shelf};
use callmem_runtime::Model;
use callmem_speech::Whisper;

use crate::config::{Config, Tasks};

/// How many packs are kept loaded for the gate and for shadows.
const PACKS_ON_TRIAL: usize = 4;

/// Every model, each loaded when it is first used.
#[derive(Clone)]
pub struct Models {
    pub engine: Model<Engine>,
    pub pack: Model<Pack>,
    /// The packs that do some tasks in its place.
    pub task_packs: Vec<(Vec<RecordType>, Model<Pack>)>,
    /// Which of those does each task, as their files say.
    pub usual: Model<UsualPacks>,
    /// Tenants' packs that serve,
    pub promoted: Shelf,
    /// and those that are being tried.
    pub on_trial: Shelf,
    pub embedder: Model<Embedder>,
    /// The same model with sessions of its own, so that a query waits for no batch of the indexer's.
    pub query_embedder: Model<Embedder>,
    pub reranker: Model<Reranker>,
    pub whisper: Model<Whisper>,
    pub threads: usize,
}

impl Models {
    pub fn new(config: &Config, progress: Arc<dyn Progress>) -> Self {
        let Config { models, pack, speech, tasks, .. } = config.clone();
        let threads = models.thread_count();
        let engine = Model::new(move || Engine::new(models.clone(), Some(progress.clone())));

        let levels = Levels::from_iter(tasks.iter().map(|(&kind, task)| (kind, (task.threshold, task.sure))));
        let shelf = |room| Shelf::new(engine.clone(), levels.clone(), room, threads + 1);

        let mut by_pack: BTreeMap<Option<PathBuf>, Tasks> = BTreeMap::new();
        for (kind, task) in tasks {
            by_pack.entry(task.pack.clone()).or_default().insert(kind, task);
        }
        let own = by_pack.remove(&None).unwrap_or_default();
        let (main, others) = (pack.clone(), by_pack.clone());
        let tuned = |folder: Option<PathBuf>, tasks: Tasks| engine.then(move |it| load(it, folder.as_deref(), &tasks));
        Self {
            pack: engine.then(move |it| load(it, pack.as_deref(), &own).and_then(|it| it.check_main().map(|()| it))),
            usual: Model::new(move || usual(main.as_deref(), &others)),
            promoted: shelf(config.promotion.loaded_packs.get()),
            on_trial: shelf(PACKS_ON_TRIAL),
            task_packs: by_pack
                .into_iter()
                .map(|(at, tasks)| (tasks.keys().copied().collect(), tuned(at, tasks)))
                .collect(),
            embedder: engine.then(Embedder::load),
            query_embedder: engine.then(Embedder::load),
            reranker: engine.then(Reranker::load),
            whisper: engine.then(move |engine| Whisper::load(engine, &speech)),
            engine,
            threads,
        }
    }
}

/// Fails, too, if the pack lacks one of the tasks.
fn load(engine: &Engine, folder: Option<&Path>, tasks: &Tasks) -> Result<Pack, Error> {
    let mut pack = Pack::load(engine, folder)?;
    tasks.iter().try_for_each(|(&kind, task)| pack.set_thresholds(kind, task.threshold, task.sure))?;
    Ok(pack)
}

fn usual(main: Option<&Path>, others: &BTreeMap<Option<PathBuf>, Tasks>) -> Result<UsualPacks, Error> {
    let mut usual = UsualPacks::new();
    for (folder, only) in
        [(main, None)].into_iter().chain(others.iter().map(|(at, tasks)| (at.as_deref(), Some(tasks))))
    {
        let pack = PackFiles::read(folder)?;
        let tasks = pack.tasks().filter(|(task, _)| !task.is_custom() && only.is_none_or(|it| it.contains_key(task)));
        usual.extend(tasks.map(|(task, passed)| (task, (pack.id().into(), passed))));
    }
    Ok(usual)
}
