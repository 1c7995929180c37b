//! The learning loop: a tenant defines a task, an LLM does it, and a small model learns it from the log.

mod dataset;
mod lab;
mod tasks;

use callmem_http::Routes;
use callmem_runtime::Ports;
pub use lab::{Drift, Lab, PromotionSettings, Shadow, UsualPacks};
pub use tasks::copy_tasks;

pub fn routes(ports: Ports) -> Routes {
    tasks::routes().merge(dataset::routes()).with_state(ports)
}
