//! Background work: summaries, narratives and verdicts.

mod summaries;
mod verdicts;

use callmem_domain::Goal;
use callmem_gateway::Gateway;
use callmem_runtime::Supervisor;

pub fn start(workers: &mut Supervisor, gateway: &Gateway, goal: Goal) {
    summaries::start(workers, gateway, goal);
    verdicts::start(workers, gateway);
}
