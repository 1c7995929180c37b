//! Whether a write changes what is known of a customer, worked out only if somebody would be told.

use std::collections::BTreeSet;

use callmem_domain::{CustomerKey, EventType, Tenant};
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
        if !self.store.read(tenant).await?.has_listener(EventType::FactChanged).await? {
            return Ok(false);
        }
        let family = self.family(tenant, customer).await?;
        let mut dossier = self.dossier(tenant, &family, Subject::Facts, Extent::Bounded).await?;
        let before = standing(&dossier);
        change(&mut dossier);
        Ok(before != standing(&dossier))
    }
}

fn standing(dossier: &Dossier) -> BTreeSet<impl Ord + use<>> {
    let gist = |Fact { key, qualifier, value, status, .. }| (key, qualifier, value, status);
    Facts::of(dossier).standing().into_iter().map(gist).collect()
}
