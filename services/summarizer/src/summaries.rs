//! Summaries of calls, and prose about customers.

mod call;
mod customer;

use callmem_domain::{ConversationKey, Goal, LlmTier};
use callmem_gateway::{Ask, Gateway, Request};
use callmem_runtime::Supervisor;
use callmem_summary::{Prompt, Unfaithful};

use self::{call::Summarizer, customer::Reflector};

/// Who writes long prose, by preference.
const PROSE_TIERS: &[LlmTier] = &[LlmTier::Frontier, LlmTier::Budget];
/// So that one reads while another commits.
const LEAST_AT_ONCE: usize = 2;

pub fn start(workers: &mut Supervisor, gateway: &Gateway, goal: Goal) {
    workers.work(Summarizer { gateway: gateway.clone(), goal }, gateway.concurrency(LlmTier::Small).max(LEAST_AT_ONCE));
    // One, or a burst's first few would each do all of its work.
    workers.work(Reflector { gateway: gateway.clone() }, 1);
}

fn ask(tier: LlmTier, task: &'static str, sources: Vec<ConversationKey>, prompt: Prompt) -> Ask {
    let Prompt { instructions, data, schema, max_output_tokens } = prompt;
    Ask { tier, task, sources, request: Request { instructions: instructions.into(), data, schema, max_output_tokens } }
}

fn report_refusal(task: &'static str, refusal: Unfaithful) {
    tracing::info!(task, "keeping the extractive text, since of what the LLM wrote {refusal}");
    metrics::counter!("callmem_summaries_refused_total", "task" => task, "reason" => <&str>::from(refusal))
        .increment(1);
}
