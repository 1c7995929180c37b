//! From a phone number, an e-mail address or a name to the customers whom it may be.

use std::collections::{BTreeMap, BTreeSet};

use axum::{Extension, Json, extract::State};
use callmem_domain::{CustomerKey, IdentifierKey, Tenant};
use callmem_http::{
    Access, Caller, Code, Payload, Problem,
    memory::{Candidate, Candidates, Find, Match, MatchSource},
};
use callmem_memory::{Key, Mention};
use callmem_seal::HashKey;
use callmem_store::{Link, Tx};

use crate::Api;

/// For each thing asked. A first name alone may fit thousands.
const MAX_CUSTOMERS: usize = 100;
pub const MAX_TYPED_BYTES: usize = 1024;
const LINKS: [Link; 2] = [Link::Stated, Link::Inferred];

pub async fn find(
    State(api): State<Api>,
    Extension(tenant): Caller,
    access: Access,
    Payload(find): Payload<Find>,
) -> Result<Json<Candidates>, Problem> {
    let Candidates { customers, more } = api.find_customers(&tenant, find).await?;
    let customers = access.sift(customers, |candidate| Some(&candidate.customer)).await?;
    Ok(Json(Candidates { customers, more: more && !access.is_limited() }))
}

/// Some of the ids that ever gave the value as theirs, or whose calls came with it, and whether there are more.
pub async fn ever_having(
    tx: &mut Tx,
    hashes: &HashKey,
    key: Key,
    value: &str,
) -> Result<(Vec<CustomerKey>, bool), Problem> {
    let mut found = BTreeSet::new();
    if let Some(mention) = Mention::to_find(key, value) {
        found.extend(tx.customers_mentioning(hashes, &mention, MAX_CUSTOMERS + 1).await?);
    }
    for link in LINKS {
        found.extend(tx.customers_with(hashes.identifier(value), link, MAX_CUSTOMERS + 1).await?);
    }
    let more = found.len() > MAX_CUSTOMERS;
    Ok((found.into_iter().take(MAX_CUSTOMERS).collect(), more))
}

impl Api {
    /// The customers who fit the most of what is given.
    pub(crate) async fn find_customers(&self, tenant: &Tenant, find: Find) -> Result<Candidates, Problem> {
        let (wanted, hashes) = (self.wanted(find)?, self.ports.keys.hashes(tenant).await?);
        let (mut families, mut more) = (BTreeSet::new(), false);
        let mut tx = self.ports.store.read(tenant).await?;
        for (key, value) in &wanted {
            let (found, are_more) = ever_having(&mut tx, &hashes, *key, value).await?;
            more |= are_more;
            for customer in found {
                families.insert(tx.family(customer).await?.members);
            }
        }
        drop(tx);

        let mut by_fit: BTreeMap<usize, Vec<Candidate>> = BTreeMap::new();
        for family in families {
            let evidence = self.evidence(tenant, &hashes, &family, &wanted).await?;
            if let fit @ 1.. = BTreeSet::from_iter(evidence.iter().map(|it| it.key)).len() {
                let id = self.ports.id_if_known(&mut self.ports.store.read(tenant).await?, family[0]).await?;
                let Some(customer) = id else { continue };
                by_fit.entry(fit).or_default().push(Candidate { customer, evidence });
            }
        }
        let (fit, mut customers) = by_fit.pop_last().unwrap_or_default();
        customers.sort_by(|a, b| a.customer.cmp(&b.customer));
        Ok(Candidates { customers, more: more && (wanted.len() == 1 || fit < wanted.len()) })
    }

    pub(crate) fn wanted(&self, Find { phone, email, name }: Find) -> Result<Vec<(Key, String)>, Problem> {
        let given = [(Key::Phone, phone), (Key::Email, email), (Key::Name, name)];
        let given = Vec::from_iter(given.into_iter().filter_map(|(key, typed)| Some((key, typed?))));
        if given.is_empty() {
            return Err(Code::InvalidInput.because("give a phone number, an e-mail address or a name"));
        }
        let normalise = |(key, typed): (Key, String)| {
            let typed = Some(typed).filter(|typed| typed.len() <= MAX_TYPED_BYTES);
            let (value, kind) = match key {
                Key::Phone => (typed.and_then(|it| self.rules.phone(&it)), "a whole phone number"),
                Key::Email => (typed.and_then(|it| self.rules.email(&it)), "an e-mail address"),
                _ => (typed.filter(|it| it.contains(char::is_alphabetic)), "a name"),
            };
            Ok((key, value.ok_or_else(|| Code::InvalidInput.because(format!("the {key} given is not {kind}")))?))
        };
        given.into_iter().map(normalise).collect()
    }

    /// A mention only says where to look: the value may since have been superseded, retracted or erased.
    async fn evidence(
        &self,
        tenant: &Tenant,
        hashes: &HashKey,
        family: &[CustomerKey],
        wanted: &[(Key, String)],
    ) -> Result<Vec<Match>, Problem> {
        let (facts, mut evidence) = (self.ports.facts(tenant, family).await?, Vec::new());
        for (key, value) in wanted {
            for fact in facts.iter().filter(|fact| fact.key == *key && fact.answers_to(value)) {
                let source = fact.evidence.last().cloned().map(MatchSource::Fact);
                evidence.extend(source.map(|source| Match { key: *key, value: fact.value.clone(), source }));
            }
            if let Some(conversation) = self.call_with(tenant, family, hashes.identifier(value)).await? {
                evidence.push(Match {
                    key: *key,
                    value: value.clone(),
                    source: MatchSource::Identifier { conversation },
                });
            }
        }
        Ok(evidence)
    }

    /// The id of one of the family's calls that came with the identifier.
    async fn call_with(
        &self,
        tenant: &Tenant,
        family: &[CustomerKey],
        identifier: IdentifierKey,
    ) -> Result<Option<String>, Problem> {
        let mut tx = self.ports.store.read(tenant).await?;
        for link in LINKS {
            for &customer in family {
                let Some(revision) = tx.conversation_with(identifier, link, customer).await? else { continue };
                let keys = self.ports.keys.of_conversations(tenant, &[revision.conversation]).await?;
                if let Some(key) = keys.get(&revision.conversation) {
                    return Ok(Some(tx.header(key, revision).await?.id));
                }
            }
        }
        Ok(None)
    }
}
