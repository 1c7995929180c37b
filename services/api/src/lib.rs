//! Recall: conversations, facts, briefs, search and costs.

mod briefs;
mod conversations;
mod costs;
mod memory;
mod search;

use axum::{Router, routing::get};
use callmem_domain::Goal;
use callmem_extraction::Extractor;
use callmem_gateway::Gateway;
use callmem_inference::text::{Embedder, Pack, Reranker};
use callmem_runtime::{Model, Ports};
pub use search::MAX_HITS;

#[derive(Clone)]
pub struct Api {
    pub ports: Ports,
    pub embedder: Model<Embedder>,
    pub reranker: Model<Reranker>,
    /// For masking live turns.
    pub pack: Model<Pack>,
    pub gateway: Gateway,
    /// For masking what a request says before an LLM sees it, and normalising identifiers.
    pub rules: Extractor,
}

impl Api {
    pub fn routes(self, goal: Goal) -> Router {
        let router = Router::new()
            .route("/v1/conversations", get(conversations::list))
            .route("/v1/conversations/{id}", get(conversations::show))
            .merge(costs::routes());
        let router = match goal {
            Goal::Transcript => router.route("/v1/conversations/{id}/raw", get(conversations::raw)),
            Goal::Records => router,
            Goal::Memory => router.merge(search::routes()).merge(memory::routes()).merge(briefs::routes()),
        };
        router.with_state(self)
    }
}
