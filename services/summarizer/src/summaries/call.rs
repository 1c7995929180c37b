use async_trait::async_trait;
use callmem_domain::{Goal, LlmTier, Stage, Work};
use callmem_gateway::Gateway;
use callmem_runtime::{Failure, Handler, Ports, blocking, summaries::counted};
use callmem_summary::{CallSummary, Digest};

use super::{PROSE_TIERS, ask, report_refusal};

const TASK: &str = "short_fields";

/// Stores a call's summary, and the digest that its customer's summaries are made from.
pub struct Summarizer {
    pub gateway: Gateway,
    pub goal: Goal,
}

#[async_trait]
impl Handler for Summarizer {
    fn stage(&self) -> Stage {
        Stage::Summarize
    }

    async fn handle(&self, ports: &Ports, work: &Work) -> Result<(), Failure> {
        let (tenant, revision) = (&work.tenant, work.revision);
        let is_for_memory = self.goal == Goal::Memory;
        if !is_for_memory && !self.gateway.allows(tenant, LlmTier::Small) {
            // Its one reader makes the same extractive summary from the turns that it has in hand.
            return Ok(ports.store.finish(work).await?.commit().await?);
        }
        let key = ports.conversation_key(tenant, revision.conversation).await?;
        let (header, turns, records) = {
            let mut tx = ports.store.read(tenant).await?;
            (tx.header(&key, revision).await?, tx.turns(&key, revision).await?, tx.records(&key, revision).await?)
        };
        let (mut summary, digest) = blocking(move || {
            ((!header.note).then(|| CallSummary::extractive(&turns, &records)), Digest::of(&header, &turns, &records))
        })
        .await?;
        if let Some(summary) = &mut summary {
            self.shorten(ports, work, summary).await?;
        }
        let hashes = ports.keys.hashes(tenant).await?;
        let wants_prose = is_for_memory && self.gateway.first_of(tenant, PROSE_TIERS).is_some();

        let mut tx = ports.store.finish(work).await?;
        if let Some(summary) = &summary {
            tx.put_call_summary(&key, revision, summary).await?;
        }
        if let Some(digest) = digest.filter(|_| is_for_memory) {
            tx.put_digest(&key, revision, &digest, counted(&hashes, &digest, wants_prose)).await?;
            tx.ask_for(revision, Stage::IndexSummary).await?;
        }
        // After a note too, since the calls before it may have left their reflection to it.
        if wants_prose {
            tx.ask_for(revision, Stage::Reflect).await?;
        }
        Ok(tx.commit().await?)
    }
}

impl Summarizer {
    /// Whatever the small tier does not write well stays extractive.
    async fn shorten(&self, ports: &Ports, work: &Work, summary: &mut CallSummary) -> Result<(), Failure> {
        let Some(tier) = self.gateway.first_of(&work.tenant, &[LlmTier::Small]) else { return Ok(()) };
        let Some(prompt) = summary.short_fields() else { return Ok(()) };
        match self.gateway.ask(ports, &work.tenant, ask(tier, TASK, vec![work.revision.conversation], prompt)).await? {
            Ok(answer) => summary.shorten(&answer).into_iter().for_each(|refusal| report_refusal(TASK, refusal)),
            Err(unanswered) => tracing::info!("the summary stays extractive: {unanswered}"),
        }
        Ok(())
    }
}
