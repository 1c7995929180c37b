use async_trait::async_trait;
use callmem_domain::{Goal, Stage, Work};
use callmem_gateway::Gateway;
use callmem_runtime::{Failure, Handler, Ports, Supervisor};

pub fn start(workers: &mut Supervisor, _gateway: &Gateway, _goal: Goal) {
    workers.work(Summarizer, 1);
}

struct Summarizer;

#[async_trait]
impl Handler for Summarizer {
    fn stage(&self) -> Stage {
        Stage::Summarize
    }

    async fn handle(&self, ports: &Ports, work: &Work) -> Result<(), Failure> {
        Ok(ports.store.finish(work).await?.commit().await?)
    }
}
