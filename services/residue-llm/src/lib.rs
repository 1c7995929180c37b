//! Asks the budget tier about what the encoder was in doubt of.

use async_trait::async_trait;
use callmem_domain::{LlmTier, Stage, Work};
use callmem_gateway::{Ask, Gateway};
use callmem_ladder::residue;
use callmem_runtime::{Failure, Handler, Ports};

/// Asks the budget tier, in one call, about a batch of what the encoder was in doubt of.
pub struct ResidueLlm {
    pub gateway: Gateway,
    pub prompt: String,
}

#[async_trait]
impl Handler for ResidueLlm {
    fn stage(&self) -> Stage {
        Stage::Residue
    }

    async fn handle(&self, ports: &Ports, work: &Work) -> Result<(), Failure> {
        let key = ports.conversation_key(&work.tenant, work.revision.conversation).await?;
        let errand = ports.store.read(&work.tenant).await?.errand(&key, work).await?;
        let (sources, request) = (vec![work.revision.conversation], residue::request(&errand, &self.prompt));
        let ask = Ask { tier: LlmTier::Budget, task: residue::TASK, sources, request };
        let reply = self.gateway.ask(ports, &work.tenant, ask).await?.map_err(|why| why.to_string());
        let frontier = self.gateway.model(&work.tenant, LlmTier::Frontier).map(drop).map_err(|why| why.to_string());
        let handover = residue::conclude(errand, reply, frontier).map_err(Failure::permanent)?;

        let mut tx = ports.store.finish(work).await?;
        tx.hand_over(&key, work, &handover).await?;
        Ok(tx.commit().await?)
    }
}
