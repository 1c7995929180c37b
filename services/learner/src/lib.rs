//! The learning loop: a tenant defines a task, an LLM does it, and a small model learns it from the log.

mod tasks;

use callmem_http::Routes;
use callmem_runtime::Ports;
pub use tasks::copy_tasks;

pub fn routes(ports: Ports) -> Routes {
    tasks::routes().with_state(ports)
}
