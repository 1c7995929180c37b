use async_trait::async_trait;
use callmem_domain::{Notice, Revision, Stage, Work};
use callmem_memory::Verdict;
use callmem_runtime::{Failure, Handler, Ports};
use callmem_seal::DataKey;
use callmem_store::Tx;

/// Lets the proposed verdicts count that are about something that their own conversation says.
pub struct Settler;

#[async_trait]
impl Handler for Settler {
    fn stage(&self) -> Stage {
        Stage::Settle
    }

    async fn handle(&self, ports: &Ports, work: &Work) -> Result<(), Failure> {
        let (tenant, revision) = (&work.tenant, work.revision);
        let key = ports.conversation_key(tenant, revision.conversation).await?;
        let mut tx = ports.store.read(tenant).await?;
        let (customer, foreseen) = (tx.input(revision).await?.customer, grounded(&mut tx, &key, revision).await?);
        drop(tx);
        let is_news = ports.is_news(tenant, customer, |dossier| dossier.verdicts.extend(foreseen)).await?;

        let mut tx = ports.store.finish(work).await?;
        let verdicts = grounded(&mut tx, &key, revision).await?;
        tx.admit_verdicts(revision, &verdicts).await?;
        if is_news {
            tx.notify_unless_quiet(revision.conversation, Notice::FactChanged(revision)).await?;
        }
        Ok(tx.commit().await?)
    }
}

async fn grounded(tx: &mut Tx, key: &DataKey, revision: Revision) -> Result<Vec<Verdict>, Failure> {
    let own = tx.entries_of(key, revision.conversation).await?;
    let mut verdicts = tx.proposed_verdicts(key, revision).await?;
    verdicts.retain(|verdict| own.iter().any(|entry| [verdict.earlier, verdict.later].contains(&entry.id)));
    Ok(verdicts)
}
