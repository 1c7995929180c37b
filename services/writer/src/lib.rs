//! The write firewall, the only writer of records and facts, and the indexer.

mod firewall;
mod indexer;
mod knowledge;
mod memory;
mod reindex;
mod review;
mod writer;

use callmem_extraction::Extractor;
use callmem_http::Routes;
use callmem_inference::text::{Embedder, Pack};
use callmem_runtime::{Model, Ports, Supervisor};
pub use indexer::Finding;
pub use writer::Writer;

/// What the routes that change memory share.
#[derive(Clone)]
pub struct Desk {
    pub ports: Ports,
    pub embedder: Model<Embedder>,
    /// For finding secrets in what people type.
    pub pack: Model<Pack>,
    pub rules: Extractor,
}

impl Desk {
    pub fn routes(self) -> Routes {
        memory::routes().merge(knowledge::routes()).merge(reindex::routes()).merge(review::routes()).with_state(self)
    }

    /// Starts the handlers that turn records into memory.
    pub fn start_folding(&self, workers: &mut Supervisor, samples: callmem_store::models::Samples, at_once: usize) {
        memory::start(workers, samples, at_once);
    }

    pub fn start_indexing(&self, workers: &mut Supervisor, at_once: usize) {
        indexer::start(workers, self, at_once);
        reindex::start(workers, self);
    }
}
