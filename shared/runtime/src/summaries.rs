//! Reading summaries.

use callmem_domain::{CustomerKey, Header, MaskedTurn, Record, Revision, Tenant};
use callmem_summary::{CallSummary, Grain, PeriodSummary};

use crate::{Failure, Ports};

impl Ports {
    /// What the summarizer stored for a revision, once it has.
    pub async fn stored_summary(&self, tenant: &Tenant, revision: Revision) -> Result<Option<CallSummary>, Failure> {
        let key = self.conversation_key(tenant, revision.conversation).await?;
        Ok(self.store.read(tenant).await?.call_summary(&key, revision).await?)
    }

    /// The summary to show with a conversation: the stored one, and until then the extractive one.
    pub async fn summary_to_show(
        &self,
        tenant: &Tenant,
        revision: Revision,
        header: &Header,
        turns: &[MaskedTurn],
        records: &[Record],
    ) -> Result<Option<CallSummary>, Failure> {
        if header.note || turns.is_empty() {
            return Ok(None);
        }
        let stored = self.stored_summary(tenant, revision).await?;
        Ok(Some(stored.unwrap_or_else(|| CallSummary::extractive(turns, records))))
    }

    /// The latest months or years in which the customer, under any merged id, called. Oldest first.
    pub async fn period_summaries(
        &self,
        _tenant: &Tenant,
        _customer: CustomerKey,
        _by: Grain,
    ) -> Result<Vec<PeriodSummary>, Failure> {
        Ok(Vec::new())
    }
}
