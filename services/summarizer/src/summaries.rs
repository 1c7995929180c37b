use async_trait::async_trait;
use callmem_domain::{Goal, Stage, Work};
use callmem_gateway::Gateway;
use callmem_runtime::{Failure, Handler, Ports, Supervisor};
use callmem_summary::CallSummary;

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
        let key = ports.conversation_key(&work.tenant, work.revision.conversation).await?;
        let (turns, records) = {
            let mut tx = ports.store.read(&work.tenant).await?;
            (tx.turns(&key, work.revision).await?, tx.records(&key, work.revision).await?)
        };
        let summary = CallSummary::extractive(&turns, &records);
        let mut tx = ports.store.finish(work).await?;
        tx.put_call_summary(&key, work.revision, &summary).await?;
        Ok(tx.commit().await?)
    }
}
