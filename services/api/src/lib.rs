//! Recall: conversations, facts, briefs, search and costs.

mod audio;
mod briefs;
mod conversations;
mod costs;
mod customers;
mod estimate;
mod exports;
mod memory;
mod overview;
mod reviews;
mod search;
mod subjects;

use callmem_domain::Goal;
use callmem_extraction::Extractor;
use callmem_gateway::Gateway;
use callmem_http::{About, Action, Operation, Routes, Scope, calls::Progress, media};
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
    pub fn routes(self, goal: Goal) -> Routes {
        let routes = Routes::new()
            .add(
                Operation::get("/v1/conversations", "List conversations")
                    .needs(Scope::Read)
                    .about(About::Request)
                    .audited(Action::Read),
                conversations::list,
            )
            .add(
                Operation::get("/v1/conversations/{id}", "Get a conversation")
                    .needs(Scope::Read)
                    .about(About::Conversation)
                    .audited(Action::Read),
                conversations::show,
            )
            .add(
                Operation::get("/v1/conversations/{id}/events", "Follow a conversation's progress")
                    .needs(Scope::Read)
                    .about(About::Conversation)
                    .unaudited()
                    .described(
                        "A `progress` event at each change, until it is settled and closed. If it goes, a `problem`.",
                    )
                    .gives_as::<Progress>(media::EVENTS),
                conversations::events,
            )
            .merge(costs::routes());
        let routes = match goal {
            Goal::Transcript => routes.add(
                Operation::get("/v1/conversations/{id}/raw", "Get unmasked turns")
                    .needs(Scope::Read)
                    .about(About::Conversation)
                    .audited(Action::Read),
                conversations::raw,
            ),
            Goal::Records => routes,
            Goal::Memory => routes
                .merge(search::routes())
                .merge(memory::routes())
                .merge(briefs::routes())
                .merge(audio::routes())
                .merge(exports::routes())
                .merge(customers::routes())
                .merge(overview::routes())
                .merge(estimate::routes())
                .merge(reviews::routes())
                .merge(subjects::routes()),
        };
        routes.with_state(self)
    }
}
