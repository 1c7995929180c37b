//! Drafts of a customer's summaries, and the prose that was written from them.
//!
//! Every read drafts afresh, and prose is found only by its draft's fingerprint. So nothing has to remember to
//! invalidate it: whatever changes what it would say makes it unreachable.

use callmem_domain::{ConversationKey, CustomerKey, Fingerprint, Tenant};
use callmem_memory::{Commitment, Fact, Facts};
use callmem_summary::{Draft, Grain, NARRATED_YEARS, Period, Sentence};
use jiff::Timestamp;

use super::ledger::Ledger;
use crate::{
    Failure, Ports,
    memory::{Extent, Subject},
};

/// One customer's history, read in bounded pieces.
pub struct Chronicle<'a> {
    pub(super) ledger: Ledger<'a>,
    /// Superseded ones too.
    pub(super) facts: Vec<Fact>,
    pub(super) commitments: Vec<Commitment>,
}

impl<'a> Chronicle<'a> {
    pub async fn open(
        ports: &'a Ports,
        tenant: &'a Tenant,
        family: &'a [CustomerKey],
        now: Timestamp,
    ) -> Result<Self, Failure> {
        Ok(Self {
            ledger: Ledger::open(ports, tenant, family).await?,
            facts: Facts::of(&ports.dossier(tenant, family, Subject::Facts, Extent::Bounded).await?).history(),
            commitments: ports.commitments(tenant, family, now).await?,
        })
    }

    /// How many calls there have been, and the draft of the brief's narrative.
    pub async fn story(&self) -> Result<(u64, Draft), Failure> {
        let (earlier, years) = self.ledger.latest(Grain::Year, NARRATED_YEARS).await?;
        let draft = Draft::of_years(&years, &self.facts);
        Ok((earlier + draft.calls(), draft))
    }

    pub async fn period(&self, period: Period) -> Result<Draft, Failure> {
        Ok(Draft::of_period(&self.ledger.period(period).await?, &self.facts, &self.commitments))
    }

    pub(super) async fn periods(&self, by: Grain, most: usize) -> Result<Vec<(Period, Draft)>, Failure> {
        let (_, periods) = self.ledger.latest(by, most).await?;
        Ok(periods.iter().map(|it| (it.period, Draft::of_period(it, &self.facts, &self.commitments))).collect())
    }

    /// The prose that was written from this very draft, unless a source has lost its key.
    pub async fn prose(&self, draft: &Draft) -> Result<Option<Vec<Sentence>>, Failure> {
        let Ledger { ports, tenant, .. } = self.ledger;
        let Some(key) = ports.keys.joint(tenant, &self.sources(draft)).await? else { return Ok(None) };
        Ok(ports.store.read(tenant).await?.prose(&key, self.basis(draft)).await?)
    }

    /// The draft's prose, or else its own sentences.
    pub(super) async fn tell(&self, draft: &Draft) -> Result<Vec<Sentence>, Failure> {
        Ok(self.prose(draft).await?.unwrap_or_else(|| draft.sentences()))
    }

    pub fn basis(&self, draft: &Draft) -> Fingerprint {
        self.ledger.hashes.fingerprint(serde_json::json!(draft).to_string().as_bytes())
    }

    pub fn sources(&self, draft: &Draft) -> Vec<ConversationKey> {
        draft.sources().into_iter().map(|id| self.ledger.hashes.conversation(id)).collect()
    }
}
