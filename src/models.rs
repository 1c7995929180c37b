use std::sync::Arc;

use callmem_inference::{
    Engine, Progress,
    text::{Embedder, Pack, Reranker},
};
use callmem_runtime::Model;
use callmem_speech::Whisper;

use crate::config::Config;

/// Every model, each loaded when it is first used.
pub struct Models {
    pub engine: Model<Engine>,
    pub pack: Model<Pack>,
    pub embedder: Model<Embedder>,
    pub reranker: Model<Reranker>,
    pub whisper: Model<Whisper>,
    pub threads: usize,
}

impl Models {
    pub fn new(config: &Config, progress: Arc<dyn Progress>) -> Self {
        let Config { models, pack, speech, .. } = config.clone();
        let threads = models.thread_count();
        let engine = Model::new(move || Engine::new(models.clone(), Some(progress.clone())));
        Self {
            pack: engine.then(move |engine| Pack::load(engine, pack.as_deref())),
            embedder: engine.then(Embedder::load),
            reranker: engine.then(Reranker::load),
            whisper: engine.then(move |engine| Whisper::load(engine, &speech)),
            engine,
            threads,
        }
    }
}
