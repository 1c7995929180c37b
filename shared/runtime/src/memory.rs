//! Reading what is known of a customer. Each reader takes a transaction of its own, so hold none when you call one.

mod changes;
mod dossier;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use callmem_domain::{ConversationKey, CustomerKey, Revision, Stage, Status, Tenant};
pub use callmem_memory::Subject;
use callmem_memory::{Commitment, Fact, Facts, commitments};
pub use callmem_store::memory::Shared;
use callmem_store::{Conversation, KeyName, StoreError, Tx};
pub use dossier::Extent;
use jiff::Timestamp;

use crate::{Failure, Ports};

/// How many conversations one shared value leads to, and how many links there are in all.
const LINKS_A_VALUE: usize = 4;
const MAX_LINKS: usize = 16;

/// Another conversation about the same thing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    pub revision: Revision,
    pub shares: Shared,
}

impl Ports {
    /// The ids that are one customer, the same whichever is asked. The one that the rest were merged into is first.
    pub async fn family(&self, tenant: &Tenant, customer: CustomerKey) -> Result<Vec<CustomerKey>, Failure> {
        Ok(self.store.read(tenant).await?.family(customer).await?.members)
    }

    /// The family of the customer with this id, unless there is no such customer.
    pub async fn family_of(&self, tenant: &Tenant, id: &str) -> Result<Option<Vec<CustomerKey>>, Failure> {
        let customer = self.keys.hashes(tenant).await?.customer(id);
        let mut tx = self.store.read(tenant).await?;
        Ok(if tx.has_customer(customer).await? { Some(tx.family(customer).await?.members) } else { None })
    }

    /// The id that a key stands for.
    pub async fn customer_id(&self, tenant: &Tenant, customer: CustomerKey) -> Result<String, Failure> {
        Ok(self.id_within(&mut self.store.read(tenant).await?, customer).await?)
    }

    /// The same, within a transaction.
    pub async fn id_within(&self, tx: &mut Tx, customer: CustomerKey) -> Result<String, StoreError> {
        let key = self.keys.get(tx.tenant(), KeyName::Customer(customer)).await?;
        tx.customer_id(&key, customer).await
    }

    /// The same, unless the customer has been erased.
    pub async fn id_if_known(&self, tx: &mut Tx, customer: CustomerKey) -> Result<Option<String>, Failure> {
        match self.id_within(tx, customer).await {
            Err(StoreError::Missing(_)) => Ok(None),
            id => Ok(Some(id?)),
        }
    }

    /// Has the background work on a customer done again, now that their calls are not the ones that they were. Gives
    /// the id of the conversation that bears that work.
    pub async fn reconsider(&self, tenant: &Tenant, customer: CustomerKey) -> Result<Option<String>, Failure> {
        let family = self.family(tenant, customer).await?;
        let newest = self.store.read(tenant).await?.calls_of(&family, None, 1).await?.pop();
        // A call that is still on its way has that work before it anyway.
        let is_read = |call: &Conversation| matches!(call.status, Status::Complete | Status::Partial);
        let Some(call) = newest.filter(is_read) else { return Ok(None) };
        let (revision, conversation) = (call.shown, call.shown.conversation);
        let key = self.conversation_key(tenant, conversation).await?;
        let mut tx = self.store.write(tenant, conversation).await?;
        let id = tx.header(&key, revision).await?.id;
        tx.ask_for(revision, Stage::Summarize).await?;
        tx.ask_for(revision, Stage::Judge).await?;
        tx.commit().await?;
        self.announce(tenant, conversation).await?;
        Ok(Some(id))
    }

    /// The current and disputed facts, by key and then newest first. The work is bounded, so of a long history only
    /// some of the evidence, and the newer references and details, are given.
    pub async fn facts(&self, tenant: &Tenant, family: &[CustomerKey]) -> Result<Vec<Fact>, Failure> {
        Ok(Facts::of(&self.dossier(tenant, family, Subject::Facts, Extent::Bounded).await?).standing())
    }

    /// The newer commitments as they stand at `now`, those still owed first. The work is bounded.
    pub async fn commitments(
        &self,
        tenant: &Tenant,
        family: &[CustomerKey],
        now: Timestamp,
    ) -> Result<Vec<Commitment>, Failure> {
        let dossier = self.dossier(tenant, family, Subject::Commitments, Extent::Bounded).await?;
        Ok(commitments(&dossier, now).into_iter().map(|(commitment, _)| commitment).collect())
    }

    /// A few of the same customer's other conversations that are about the same things, the closest first.
    pub async fn links(
        &self,
        tenant: &Tenant,
        conversation: ConversationKey,
        now: Timestamp,
    ) -> Result<Vec<Link>, Failure> {
        let mut tx = self.store.read(tenant).await?;
        let Some(own) = tx.conversation(conversation).await? else { return Ok(Vec::new()) };
        let family = tx.family(own.customer).await?.members;
        drop(tx);

        let (hashes, commitments) = (self.keys.hashes(tenant).await?, self.commitments(tenant, &family, now).await?);
        let (mut tx, mut found) = (self.store.read(tenant).await?, Vec::new());
        for &customer in &family {
            found.extend(tx.linked(own.shown, customer, LINKS_A_VALUE).await?);
        }
        for owed in commitments.iter().filter(|commitment| commitment.is_owed()) {
            let made_in = Vec::from_iter(owed.evidence.iter().rev().map(|it| hashes.conversation(&it.conversation)));
            if made_in.contains(&conversation) {
                for &other in made_in.iter().filter(|&&other| other != conversation).take(LINKS_A_VALUE) {
                    found.extend(tx.conversation(other).await?.map(|row| (Shared::Commitment, row.shown)));
                }
            }
        }
        found.sort_by_key(|&(shares, _)| shares);
        let mut seen = HashSet::new();
        let distinct = found.into_iter().filter(|&(_, revision)| seen.insert(revision));
        Ok(distinct.take(MAX_LINKS).map(|(shares, revision)| Link { revision, shares }).collect())
    }
}
