//! Reading summaries. Each reader takes a transaction of its own, so hold none when you call one.

mod chronicle;
mod ledger;

use callmem_domain::{CustomerKey, Header, MaskedTurn, Record, Revision, Tenant};
use callmem_summary::{CallSummary, Grain, Known, PeriodSummary};
use jiff::Timestamp;

pub use self::{
    chronicle::Chronicle,
    ledger::{counted, hashed},
};
use crate::{Failure, Ports};

/// Ten years of months.
const MOST_PERIODS: usize = 120;

impl Ports {
    /// What the summarizer stored for a revision, once it has.
    async fn stored_summary(&self, tenant: &Tenant, revision: Revision) -> Result<Option<CallSummary>, Failure> {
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
        if header.note || header.live || turns.is_empty() {
            return Ok(None);
        }
        let stored = self.stored_summary(tenant, revision).await?;
        Ok(Some(stored.unwrap_or_else(|| CallSummary::extractive(turns, records))))
    }

    /// The latest months or years in which the customer, under any merged id, called. Oldest first.
    pub async fn period_summaries(
        &self,
        tenant: &Tenant,
        customer: CustomerKey,
        by: Grain,
    ) -> Result<Vec<PeriodSummary>, Failure> {
        let family = self.family(tenant, customer).await?;
        let chronicle = Chronicle::open(self, tenant, &family, Timestamp::now()).await?;
        let mut summaries = Vec::new();
        for (period, draft) in chronicle.periods(by, MOST_PERIODS).await? {
            summaries.push(PeriodSummary { period, calls: draft.calls(), sentences: chronicle.tell(&draft).await? });
        }
        summaries.retain(|summary| !summary.sentences.is_empty());
        Ok(summaries)
    }

    /// What a brief is made from, for the customer with this id and family. It runs no model.
    pub async fn known(
        &self,
        tenant: &Tenant,
        id: &str,
        family: &[CustomerKey],
        now: Timestamp,
    ) -> Result<Known, Failure> {
        let chronicle = Chronicle::open(self, tenant, family, now).await?;
        let (calls, draft) = chronicle.story().await?;
        let narrative = chronicle.tell(&draft).await?;
        let Chronicle { facts, commitments, ledger, .. } = chronicle;
        Ok(Known { customer: id.into(), now, calls, facts, commitments, recent: ledger.recent, narrative })
    }
}
