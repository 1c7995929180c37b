use async_trait::async_trait;
use callmem_domain::{Goal, Stage, Work};
use callmem_runtime::{Failure, Handler, Ports, blocking};

use crate::firewall;

/// Stores the records that pass the firewall, and asks for the turns to be indexed.
pub struct Writer {
    pub goal: Goal,
}

#[async_trait]
impl Handler for Writer {
    fn stage(&self) -> Stage {
        Stage::Write
    }

    async fn handle(&self, ports: &Ports, work: &Work) -> Result<(), Failure> {
        let key = ports.conversation_key(&work.tenant, work.revision.conversation).await?;
        let (turns, proposed) = {
            let mut tx = ports.store.read(&work.tenant).await?;
            (tx.turns(&key, work.revision).await?, tx.proposal(&key, work.revision, work.part).await?)
        };
        let proposals = proposed.len();
        let records = blocking(move || firewall::admit(&turns, proposed)).await?;

        let mut tx = ports.store.finish(work).await?;
        tx.put_records(&key, work.revision, work.part, &records).await?;
        if tx.is_last_of(Stage::Write).await? {
            tx.ask_for(work.revision, if self.goal == Goal::Memory { Stage::Fold } else { Stage::Summarize }).await?;
        }
        tx.commit().await?;

        if let refused @ 1.. = proposals - records.len() {
            tracing::warn!(refused, "the firewall refused records that were ungrounded or repeated");
            metrics::counter!("callmem_records_refused_total").increment(refused as u64);
        }
        Ok(())
    }
}
