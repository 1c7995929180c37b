//! Whether a write changes what is known of a customer, worked out only if somebody would be told.

use std::collections::BTreeSet;

use callmem_domain::{ConversationKey, CustomerKey, EventType, Tenant};
use callmem_memory::{Dossier, Fact, Facts, Subject};

use super::Extent;
use crate::{Failure, Ports};

impl Ports {
    /// Whether anybody listens for changed facts, and `change` would alter those that stand. To say a thing again is
    /// no change.
    pub async fn is_news(
        &self,
        tenant: &Tenant,
        customer: CustomerKey,
        change: impl FnOnce(&mut Dossier),
    ) -> Result<bool, Failure> {
        if !self.is_heard(tenant).await? {
            return Ok(false);
        }
        let family = self.family(tenant, customer).await?;
        let mut dossier = self.dossier(tenant, &family, Subject::Facts, Extent::Bounded).await?;
        let before = standing(&dossier);
        change(&mut dossier);
        Ok(before != standing(&dossier))
    }

    /// If anybody listens, those of these ids whose facts would be others, were they all one customer.
    pub async fn news_of_merging(&self, tenant: &Tenant, ids: [CustomerKey; 2]) -> Result<Vec<CustomerKey>, Failure> {
        let mut news = Vec::new();
        if self.is_heard(tenant).await? {
            let families = [self.family(tenant, ids[0]).await?, self.family(tenant, ids[1]).await?];
            for (id, family) in ids.into_iter().zip(&families) {
                news.extend(self.differ(tenant, family, &families.concat()).await?.then_some(id));
            }
        }
        Ok(news)
    }

    /// If anybody listens, those of the customer's ids whose facts would be others on their own.
    pub async fn news_of_parting(&self, tenant: &Tenant, customer: CustomerKey) -> Result<Vec<CustomerKey>, Failure> {
        let mut news = Vec::new();
        if self.is_heard(tenant).await? {
            let family = self.family(tenant, customer).await?;
            for &id in &family {
                news.extend(self.differ(tenant, &family, &[id]).await?.then_some(id));
            }
        }
        Ok(news)
    }

    /// If anybody listens, whose facts would change if the conversation became `to`'s: its customer's, or theirs.
    pub async fn news_of_assigning(
        &self,
        tenant: &Tenant,
        conversation: ConversationKey,
        to: CustomerKey,
    ) -> Result<Vec<CustomerKey>, Failure> {
        let mut tx = self.store.read(tenant).await?;
        let from = tx.conversation(conversation).await?.map(|row| row.customer);
        let is_heard = tx.has_listener(EventType::FactChanged).await?;
        let family = tx.family(to).await?.members;
        let Some(from) = from.filter(|from| is_heard && !family.contains(from)) else { return Ok(Vec::new()) };
        let moved = tx.entries_of(&self.conversation_key(tenant, conversation).await?, conversation).await?;
        drop(tx);
        let Some(id) = moved.first().map(|entry| entry.conversation.clone()) else { return Ok(Vec::new()) };
        let loses = self.is_news(tenant, from, |dossier| dossier.entries.retain(|it| it.conversation != id)).await?;
        let gains = self.is_news(tenant, to, |dossier| dossier.entries.extend(moved)).await?;
        Ok([loses.then_some(from), gains.then_some(to)].into_iter().flatten().collect())
    }

    async fn is_heard(&self, tenant: &Tenant) -> Result<bool, Failure> {
        Ok(self.store.read(tenant).await?.has_listener(EventType::FactChanged).await?)
    }

    async fn differ(&self, tenant: &Tenant, these: &[CustomerKey], those: &[CustomerKey]) -> Result<bool, Failure> {
        let these = self.dossier(tenant, these, Subject::Facts, Extent::Bounded).await?;
        let those = self.dossier(tenant, those, Subject::Facts, Extent::Bounded).await?;
        Ok(standing(&these) != standing(&those))
    }
}

fn standing(dossier: &Dossier) -> BTreeSet<impl Ord + use<>> {
    let gist = |Fact { key, qualifier, value, status, .. }| (key, qualifier, value, status);
    Facts::of(dossier).standing().into_iter().map(gist).collect()
}
