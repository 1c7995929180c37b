//! Whose call it is.

use std::collections::BTreeSet;

use callmem_domain::{CustomerKey, Details, IdentifierKey, Identifiers, Revision, Tenant, UNASSIGNED};
use callmem_runtime::Failure;
use callmem_seal::HashKey;
use callmem_store::{KeyName, Link, Tx, memory::MAX_FAMILY};

use crate::Ingest;

/// Begins the id of a customer who is known only by a number or an address.
pub const CALLER: &str = "caller-";

/// A call's customer, and what the call adds to the ways of recognising them.
pub struct Customer {
    pub id: String,
    identifiers: Vec<IdentifierKey>,
    link: Link,
}

impl Customer {
    /// Lets none of the call's identifiers lead to them.
    pub fn unlinked(self) -> Self {
        Self { identifiers: Vec::new(), ..self }
    }
}

impl Ingest {
    pub async fn customer_for(
        &self,
        tx: &mut Tx,
        hashes: &HashKey,
        details: &Details,
        conversation: &str,
    ) -> Result<Customer, Failure> {
        let named = match assigned(tx, hashes, conversation, details.customer.as_deref()).await? {
            Some(customer) => Some(self.ports.id_within(tx, customer).await?),
            None => details.customer.clone(),
        };
        if let Some(id) = named {
            return Ok(self.stated(hashes, id, &details.identifiers));
        }
        let mut identifiers = self.hashed(hashes, &details.identifiers);
        let holders = fitting(tx, &identifiers).await?;
        let mut customers = BTreeSet::new();
        for &holder in &holders {
            customers.insert(tx.family(holder).await?.members[0]);
        }
        let id = match (&Vec::from_iter(customers)[..], identifiers.first()) {
            // Under the id that holds the identifier, so that the call stays with it if a merge is undone.
            (&[customer], _) => {
                let holder = if holders.contains(&customer) { customer } else { holders[0] };
                self.ports.id_within(tx, holder).await?
            }
            // Derived, so that two first calls arriving at once create one customer.
            ([], Some(identifier)) => format!("{CALLER}{:.16}", identifier.to_string()),
            // No identifier, or a shared one, which must not mix two people.
            _ => {
                identifiers.clear();
                format!("{UNASSIGNED}{conversation}")
            }
        };
        Ok(Customer { id, identifiers, link: Link::Inferred })
    }

    pub fn stated(&self, hashes: &HashKey, id: String, identifiers: &Identifiers) -> Customer {
        Customer { id, identifiers: self.hashed(hashes, identifiers), link: Link::Stated }
    }

    pub async fn remember(
        &self,
        tx: &mut Tx,
        tenant: &Tenant,
        revision: Revision,
        hashed: CustomerKey,
        customer: Customer,
    ) -> Result<(), Failure> {
        let key = self.ports.keys.get_or_create(tenant, KeyName::Customer(hashed)).await?;
        tx.add_customer(&key, hashed, &customer.id).await?;
        for identifier in customer.identifiers {
            tx.add_identifier(revision, identifier, customer.link).await?;
        }
        Ok(())
    }

    pub fn hashed(&self, hashes: &HashKey, identifiers: &Identifiers) -> Vec<IdentifierKey> {
        let phone = identifiers.phone.as_deref().and_then(|phone| self.rules.phone(phone));
        let email = identifiers.email.as_deref().and_then(|email| self.rules.email(email));
        phone.iter().chain(&email).map(|found| hashes.identifier(found)).collect()
    }
}

/// Whom a person gave the conversation to. That stands unless the call now names somebody new.
async fn assigned(
    tx: &mut Tx,
    hashes: &HashKey,
    conversation: &str,
    named: Option<&str>,
) -> Result<Option<CustomerKey>, Failure> {
    let conversation = hashes.conversation(conversation);
    let taken_from = tx.taken_from(conversation).await?;
    if taken_from.is_empty() || named.is_some_and(|id| !taken_from.contains(&hashes.customer(id))) {
        return Ok(None);
    }
    let Some(row) = tx.conversation(conversation).await? else { return Ok(None) };
    Ok(Some(tx.input(row.latest).await?.customer))
}

/// Enough of the ids that the identifiers fit to tell one customer from several. What was stated outranks any guess.
async fn fitting(tx: &mut Tx, identifiers: &[IdentifierKey]) -> Result<Vec<CustomerKey>, Failure> {
    let mut customers = BTreeSet::new();
    for link in [Link::Stated, Link::Inferred] {
        for &identifier in identifiers {
            customers.extend(tx.customers_with(identifier, link, MAX_FAMILY + 1).await?);
        }
        if !customers.is_empty() {
            break;
        }
    }
    Ok(Vec::from_iter(customers))
}
