use async_trait::async_trait;
use callmem_domain::{Stage, Work};
use callmem_runtime::{Failure, Handler, Ports};

/// Lets the proposed verdicts count that are about something that their own conversation says.
pub struct Settler;

#[async_trait]
impl Handler for Settler {
    fn stage(&self) -> Stage {
        Stage::Settle
    }

    async fn handle(&self, ports: &Ports, work: &Work) -> Result<(), Failure> {
        let key = ports.conversation_key(&work.tenant, work.revision.conversation).await?;
        let mut tx = ports.store.finish(work).await?;
        let own = tx.entries_of(&key, work.revision.conversation).await?;
        let mut verdicts = tx.proposed_verdicts(&key, work.revision).await?;
        verdicts.retain(|verdict| own.iter().any(|entry| [verdict.earlier, verdict.later].contains(&entry.id)));
        tx.admit_verdicts(work.revision, &verdicts).await?;
        Ok(tx.commit().await?)
    }
}
