//! Has the frontier redo what the cheaper tiers failed.

mod retry;

use async_trait::async_trait;
use callmem_domain::{LlmTier, Stage, Work};
use callmem_gateway::{Ask, Gateway};
use callmem_ladder::frontier;
use callmem_runtime::{Failure, Handler, Ports};
pub use retry::routes;

/// Has the frontier redo some tasks on one chunk. What it cannot do either becomes a gap.
pub struct FrontierFallback {
    pub gateway: Gateway,
    pub prompt: String,
}

#[async_trait]
impl Handler for FrontierFallback {
    fn stage(&self) -> Stage {
        Stage::Fallback
    }

    async fn handle(&self, ports: &Ports, work: &Work) -> Result<(), Failure> {
        let key = ports.conversation_key(&work.tenant, work.revision.conversation).await?;
        let errand = ports.store.read(&work.tenant).await?.errand(&key, work).await?;
        let (sources, request) = (vec![work.revision.conversation], frontier::request(&errand, &self.prompt));
        let ask = Ask { tier: LlmTier::Frontier, task: frontier::TASK, sources, request };
        let reply = self.gateway.ask(ports, &work.tenant, ask).await?.map_err(|why| why.to_string());

        let handover = frontier::conclude(errand, reply).map_err(Failure::permanent)?;

        let mut tx = ports.store.finish(work).await?;
        tx.hand_over(&key, work, &handover).await?;
        Ok(tx.commit().await?)
    }
}
