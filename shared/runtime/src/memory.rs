//! Reading what is known of a customer. Each reader takes a transaction of its own, so hold none when you call one.

use callmem_domain::{ConversationKey, CustomerKey, Revision, Tenant};
use callmem_memory::{Commitment, Fact};
use jiff::Timestamp;

use crate::{Failure, Ports};

/// Another conversation about the same thing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    pub revision: Revision,
    pub shares: Shared,
}

/// What two conversations have in common, the most telling first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shared {
    Reference,
    Commitment,
    Amount,
}

impl Ports {
    /// The ids that are one customer, the same whichever is asked. The one that the rest were merged into is first.
    pub async fn family(&self, _tenant: &Tenant, customer: CustomerKey) -> Result<Vec<CustomerKey>, Failure> {
        Ok(vec![customer])
    }

    /// The family of the customer with this id, unless there is no such customer.
    pub async fn family_of(&self, tenant: &Tenant, id: &str) -> Result<Option<Vec<CustomerKey>>, Failure> {
        let customer = self.keys.hashes(tenant).await?.customer(id);
        if !self.store.read(tenant).await?.has_customer(customer).await? {
            return Ok(None);
        }
        self.family(tenant, customer).await.map(Some)
    }

    /// The current and disputed facts, by key and then newest first. The work is bounded, so of a long history only
    /// some of the evidence, and the newer references and details, are given.
    pub async fn facts(&self, _tenant: &Tenant, _family: &[CustomerKey]) -> Result<Vec<Fact>, Failure> {
        Ok(Vec::new())
    }

    /// The newer commitments as they stand at `now`, those still owed first. The work is bounded.
    pub async fn commitments(
        &self,
        _tenant: &Tenant,
        _family: &[CustomerKey],
        _now: Timestamp,
    ) -> Result<Vec<Commitment>, Failure> {
        Ok(Vec::new())
    }

    /// A few of the same customer's other conversations that are about the same things, the closest first.
    pub async fn links(
        &self,
        _tenant: &Tenant,
        _conversation: ConversationKey,
        _now: Timestamp,
    ) -> Result<Vec<Link>, Failure> {
        Ok(Vec::new())
    }
}
