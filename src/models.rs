use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use callmem_domain::RecordType;
use callmem_inference::{
    Engine, Error, Progress,
    text::{Embedder, Pack, Reranker},
};
use callmem_runtime::Model;
use callmem_speech::Whisper;

use crate::config::{Config, Tasks};

/// Every model, each loaded when it is first used.
#[derive(Clone)]
pub struct Models {
    pub engine: Model<Engine>,
    pub pack: Model<Pack>,
    /// The packs that do some tasks in its place.
    pub task_packs: Vec<(Vec<RecordType>, Model<Pack>)>,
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

        let mut by_pack: BTreeMap<Option<PathBuf>, Tasks> = BTreeMap::new();
        for (kind, task) in tasks {
            by_pack.entry(task.pack.clone()).or_default().insert(kind, task);
        }
        let tuned = |folder: Option<PathBuf>, tasks: Tasks| engine.then(move |it| load(it, folder.as_deref(), &tasks));
        Self {
            pack: tuned(pack, by_pack.remove(&None).unwrap_or_default()),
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
