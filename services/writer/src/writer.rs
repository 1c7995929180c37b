use async_trait::async_trait;
use callmem_domain::{Goal, Record, Stage, Work};
use callmem_runtime::{Failure, Handler, Ports};
use callmem_seal::DataKey;
use callmem_store::{TURNS_PER_PAGE, Tx, by_page};

use crate::firewall;

/// Stores the records that pass the firewall. Once no more can come, it sets the rest of the pipeline going.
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
        let mut tx = ports.store.finish(work).await?;
        // Read in this transaction, since a retry puts another proposal under the same number.
        let (records, refused) = admitted(&mut tx, &key, work).await?;
        tx.put_records(&key, work.revision, work.part, &records).await?;
        if tx.is_last_of(Stage::Write).await?
            && tx.is_last_of(Stage::Residue).await?
            && tx.is_last_of(Stage::Fallback).await?
        {
            tx.ask_for(work.revision, if self.goal == Goal::Memory { Stage::Fold } else { Stage::Summarize }).await?;
        }
        tx.commit().await?;

        if refused > 0 {
            tracing::warn!(refused, "the firewall refused records that were ungrounded or repeated");
            metrics::counter!("callmem_records_refused_total").increment(refused as u64);
        }
        Ok(())
    }
}

/// What passes of the proposal, and how much does not. Only the pages that it points at are read.
async fn admitted(tx: &mut Tx, key: &DataKey, work: &Work) -> Result<(Vec<Record>, usize), Failure> {
    let proposed = tx.proposal(key, work.revision, work.part).await?;
    let (proposals, pages) = (proposed.len(), tx.turn_count(work.revision).await?.div_ceil(TURNS_PER_PAGE) as u32);
    let mut records = Vec::with_capacity(proposals);
    for (page, proposed) in by_page(proposed).into_iter().filter(|&(page, _)| page < pages) {
        let turns = tx.turn_page(key, work.revision, page).await?;
        records.extend(firewall::admit(page as usize * TURNS_PER_PAGE, &turns, proposed));
    }
    let refused = proposals - records.len();
    Ok((records, refused))
}
