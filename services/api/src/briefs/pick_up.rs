//! From a caller's number to their brief, in one request. It runs no model, and writes nothing.

use std::collections::BTreeSet;

use axum::{Extension, Json, extract::State};
use callmem_domain::{CustomerKey, Tenant};
use callmem_http::{
    Access, Caller, Payload, Problem,
    briefs::{Lookup, PickUp},
};
use callmem_memory::{Key, Mention};
use callmem_store::Link;
use jiff::Timestamp;

use crate::{Api, memory::MAX_TYPED_BYTES};

/// Of those who share a number, such as a switchboard's.
const MAX_CUSTOMERS: usize = 10;

type Family = Vec<CustomerKey>;

pub async fn look_up(
    State(api): State<Api>,
    Extension(tenant): Caller,
    access: Access,
    Payload(Lookup { phone, email, verified }): Payload<Lookup>,
) -> Result<Json<PickUp>, Problem> {
    // What is withheld or garbled identifies nobody, and the call still has to be answered.
    let typed = |given: Option<String>| given.filter(|given| given.len() <= MAX_TYPED_BYTES);
    let phone = typed(phone).and_then(|phone| Some((Key::Phone, api.rules.phone(&phone)?)));
    let email = typed(email).and_then(|email| Some((Key::Email, api.rules.email(&email)?)));
    let (mut families, mut more) = (BTreeSet::new(), false);
    for (key, value) in phone.into_iter().chain(email) {
        more |= api.holders(&tenant, key, &value, &mut families).await?;
    }

    let mut found = Vec::new();
    for family in families {
        let id = api.ports.id_if_known(&mut api.ports.store.read(&tenant).await?, family[0]).await?;
        found.extend(id.map(|id| (id, family)));
    }
    found.sort();
    let (found, more) = (access.sift(found, |(id, _)| Some(id)).await?, more && !access.is_limited());
    let brief = match &found[..] {
        [(id, family)] if !more => {
            let known = api.ports.known(&tenant, id, family, Timestamp::now()).await?;
            Some(if verified == Some(false) { known.unverified_brief() } else { known.brief() })
        }
        _ => None,
    };
    let customers = Vec::from_iter(found.into_iter().map(|(id, _)| id));
    Ok(Json(PickUp { known: !customers.is_empty(), customers, more, brief }))
}

impl Api {
    /// Adds those whose calls came with the value, or who gave it as their own. Says whether there may be more.
    async fn holders(
        &self,
        tenant: &Tenant,
        key: Key,
        value: &str,
        found: &mut BTreeSet<Family>,
    ) -> Result<bool, Problem> {
        let hashes = self.ports.keys.hashes(tenant).await?;
        let mut tx = self.ports.store.read(tenant).await?;
        // As when a call comes in, what was stated outranks any guess.
        let mut callers = tx.customers_with(hashes.identifier(value), Link::Stated, MAX_CUSTOMERS + 1).await?;
        if callers.is_empty() {
            callers = tx.customers_with(hashes.identifier(value), Link::Inferred, MAX_CUSTOMERS + 1).await?;
        }
        let speakers = match Mention::to_find(key, value) {
            Some(mention) => tx.customers_mentioning(&hashes, &mention, MAX_CUSTOMERS + 1).await?,
            None => Vec::new(),
        };
        let more = callers.len().max(speakers.len()) > MAX_CUSTOMERS;
        for &customer in callers.iter().take(MAX_CUSTOMERS) {
            found.insert(tx.family(customer).await?.members);
        }
        let mut unproven = BTreeSet::new();
        for &customer in speakers.iter().take(MAX_CUSTOMERS).filter(|it| !found.iter().flatten().any(|of| of == *it)) {
            unproven.insert(tx.family(customer).await?.members);
        }
        drop(tx);

        // They may since have changed it.
        for family in unproven {
            if self.ports.facts(tenant, &family).await?.iter().any(|fact| fact.key == key && fact.answers_to(value)) {
                found.insert(family);
            }
        }
        Ok(more)
    }
}
