use callmem_gateway::Gateway;
use callmem_runtime::Supervisor;

pub fn start(_workers: &mut Supervisor, _gateway: &Gateway) {}
