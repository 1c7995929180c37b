//! What a caller may do, and whom their request is about.

use std::{
    collections::BTreeSet,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use axum::{extract::FromRequestParts, http::request::Parts};
use callmem_domain::{ConversationKey, CustomerKey, Scope, Tenant};
use callmem_runtime::Ports;
use strum::VariantArray;

use crate::{Code, Problem, memory::unknown_customer};

/// What a key or a token allows. Whoever admits a request puts one among its extensions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grant {
    pub tenant: Tenant,
    /// Stands for the caller in the audit log, so it is nothing personal.
    pub actor: String,
    pub scopes: BTreeSet<Scope>,
    /// The one customer, with the ids merged with theirs, whom the caller may know of.
    pub customer: Option<CustomerKey>,
}

impl Grant {
    /// Every scope, over the whole tenant.
    pub fn full(tenant: Tenant, actor: &str) -> Self {
        Self { tenant, actor: actor.into(), scopes: Scope::VARIANTS.iter().copied().collect(), customer: None }
    }

    pub fn require(&self, scope: Scope) -> Result<(), Problem> {
        let lacking = || Code::Forbidden.because(format!("this needs a key with the scope `{scope}`"));
        self.scopes.contains(&scope).then_some(()).ok_or_else(lacking)
    }
}

/// An extractor that keeps a limited key to its customer, and notes whom the request is about for the audit log.
///
/// What is another customer's is reported as not being there. Each check takes a transaction of its own.
#[derive(Clone)]
pub struct Access {
    grant: Grant,
    ports: Ports,
    noted: Arc<Mutex<Noted>>,
}

#[derive(Default)]
pub(crate) struct Noted {
    pub is_checked: bool,
    pub object: Option<String>,
    pub subjects: BTreeSet<(Option<CustomerKey>, Option<ConversationKey>)>,
}

impl Access {
    pub(crate) fn new(grant: Grant, ports: Ports) -> Self {
        Self { grant, ports, noted: Arc::default() }
    }

    pub fn grant(&self) -> &Grant {
        &self.grant
    }

    pub fn is_limited(&self) -> bool {
        self.grant.customer.is_some()
    }

    /// Refuses a key that is limited to one customer.
    pub fn whole_tenant(&self) -> Result<(), Problem> {
        if self.is_limited() { Err(only_for_one_customer()) } else { Ok(()) }
    }

    /// The request is about this customer, who need not exist yet.
    pub async fn customer(&self, id: &str) -> Result<(), Problem> {
        let customer = self.hashed(id).await?;
        self.about(Some(customer), None);
        self.admits(customer).await?.then_some(()).ok_or_else(unknown_customer)
    }

    /// The customer to act on: the one who is asked for, or else a limited key's own.
    pub async fn confine(&self, asked: Option<String>) -> Result<Option<String>, Problem> {
        match (asked, self.grant.customer) {
            (Some(id), _) => self.customer(&id).await.map(|()| Some(id)),
            (None, None) => Ok(None),
            (None, Some(own)) => {
                self.about(Some(own), None);
                self.noted().is_checked = true;
                if !self.ports.store.read(&self.grant.tenant).await?.has_customer(own).await? {
                    return Err(
                        Code::NotFound.because("the key's customer has no calls yet; their first has to name them")
                    );
                }
                Ok(Some(self.ports.customer_id(&self.grant.tenant, own).await?))
            }
        }
    }

    /// The request is about this conversation. For a limited key, it has to be there.
    pub async fn conversation(&self, id: &str) -> Result<(), Problem> {
        let conversation = self.ports.keys.hashes(&self.grant.tenant).await?.conversation(id);
        let row = self.ports.store.read(&self.grant.tenant).await?.conversation(conversation).await?;
        let customer = row.map(|row| row.customer);
        self.about(customer, Some(conversation));
        let is_admitted = match customer {
            Some(customer) => self.admits(customer).await?,
            None => !self.is_limited(),
        };
        is_admitted.then_some(()).ok_or_else(Problem::no_conversation)
    }

    /// Those of `found` whose customer the caller may know of. The request is about each of them.
    pub async fn sift<T>(&self, found: Vec<T>, customer_of: impl Fn(&T) -> Option<&str>) -> Result<Vec<T>, Problem> {
        let (hashes, family) = (self.ports.keys.hashes(&self.grant.tenant).await?, self.family().await?);
        let is_shown = |item: &T| {
            let Some(customer) = customer_of(item).map(|id| hashes.customer(id)) else { return true };
            let is_admitted = family.as_ref().is_none_or(|family| family.contains(&customer));
            if is_admitted {
                self.about(Some(customer), None);
            }
            is_admitted
        };
        Ok(found.into_iter().filter(is_shown).collect())
    }

    /// Whether the caller may know of this customer.
    pub async fn admits(&self, customer: CustomerKey) -> Result<bool, Problem> {
        Ok(self.family().await?.is_none_or(|family| family.contains(&customer)))
    }

    /// Names a subject for the audit log, and checks nothing.
    pub fn about(&self, customer: Option<CustomerKey>, conversation: Option<ConversationKey>) {
        self.noted().subjects.insert((customer, conversation));
    }

    /// Names for the audit log a thing of callmem's own, such as a key. Never give it an id that a user chose.
    pub fn about_object(&self, id: &str) {
        self.noted().object = Some(id.into());
    }

    pub(crate) fn noted(&self) -> MutexGuard<'_, Noted> {
        self.noted.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The ids that a limited key is for.
    async fn family(&self) -> Result<Option<Vec<CustomerKey>>, Problem> {
        self.noted().is_checked = true;
        let Some(own) = self.grant.customer else { return Ok(None) };
        Ok(Some(self.ports.family(&self.grant.tenant, own).await?))
    }

    async fn hashed(&self, id: &str) -> Result<CustomerKey, Problem> {
        Ok(self.ports.keys.hashes(&self.grant.tenant).await?.customer(id))
    }
}

pub(crate) fn only_for_one_customer() -> Problem {
    Code::Forbidden.because("this needs a key that is not limited to one customer")
}

impl<S: Sync> FromRequestParts<S> for Access {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        parts.extensions.get().cloned().ok_or_else(Problem::no_key)
    }
}
