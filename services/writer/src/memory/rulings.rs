//! A person rejects a fact, or closes a commitment.

use std::collections::BTreeSet;

use axum::{Extension, Json, extract::State};
use callmem_domain::{Citation, ConversationKey, CustomerKey, Notice, Tenant};
use callmem_http::{Caller, Code, Path, Problem};
use callmem_memory::{Commitment, CommitmentStatus, Fact, FactStatus, Facts, Mark, Ruling, Target, commitments};
use callmem_runtime::memory::{Extent, Subject};
use callmem_seal::DataKey;
use callmem_store::{KeyName, Tx};
use jiff::Timestamp;

use crate::Desk;

/// The customers with whom a ruling is kept, each with their key and a conversation that it is about.
pub struct Owners(Vec<(CustomerKey, DataKey, ConversationKey)>);

impl Owners {
    /// The one in whose conversation the matter last came up.
    pub fn latest(&self) -> Option<CustomerKey> {
        self.0.first().map(|&(customer, ..)| customer)
    }

    pub async fn add(&self, tx: &mut Tx, ruling: &Ruling) -> Result<(), Problem> {
        let sources = Vec::from_iter(self.0.iter().map(|&(.., conversation)| conversation));
        if sources.is_empty() || !tx.has_sources(&sources).await? {
            return Err(Code::NotFound.because("the conversation that it was said in has been erased"));
        }
        for (customer, key, _) in &self.0 {
            tx.add_ruling(key, *customer, ruling).await?;
        }
        Ok(())
    }
}

pub async fn reject(
    State(desk): State<Desk>,
    Extension(tenant): Caller,
    Path((customer, id)): Path<(String, String)>,
) -> Result<Json<Fact>, Problem> {
    let (family, made_at) = (desk.known_family(&tenant, &customer).await?, Timestamp::now());
    let (fact, target) = desk.fact(&tenant, &family, &id, made_at).await?;
    if fact.status == FactStatus::Retracted {
        return Ok(Json(fact));
    }
    desk.rule(&tenant, &family, &fact.evidence, Ruling::Rejection { fact: target, made_at }).await?;
    Ok(Json(desk.fact(&tenant, &family, &fact.id, made_at).await?.0))
}

pub async fn close(
    State(desk): State<Desk>,
    Extension(tenant): Caller,
    Path((customer, id)): Path<(String, String)>,
) -> Result<Json<Commitment>, Problem> {
    let (family, made_at) = (desk.known_family(&tenant, &customer).await?, Timestamp::now());
    let (commitment, promises) = desk.commitment(&tenant, &family, &id, made_at).await?;
    if commitment.status == CommitmentStatus::Kept {
        return Ok(Json(commitment));
    }
    desk.rule(&tenant, &family, &commitment.evidence, Ruling::Closure { promises, made_at }).await?;
    Ok(Json(desk.commitment(&tenant, &family, &id, made_at).await?.0))
}

impl Desk {
    pub(super) async fn fact(
        &self,
        tenant: &Tenant,
        family: &[CustomerKey],
        id: &str,
        now: Timestamp,
    ) -> Result<(Fact, Target), Problem> {
        let dossier = self.ports.dossier(tenant, family, Subject::Facts, Extent::Whole).await?;
        let found = Facts::of(&dossier).find(id, now);
        found.ok_or_else(|| {
            Code::NotFound.because("the customer has no fact with that id; `facts --history` lists them")
        })
    }

    /// Those of the family whose conversations are cited, so that a ruling goes with them if a merge is undone.
    pub(super) async fn owners(
        &self,
        tenant: &Tenant,
        family: &[CustomerKey],
        evidence: &[Citation],
    ) -> Result<Owners, Problem> {
        let hashes = self.ports.keys.hashes(tenant).await?;
        let (mut tx, mut seen, mut owners) = (self.ports.store.read(tenant).await?, BTreeSet::new(), Vec::new());
        for citation in evidence.iter().rev() {
            let conversation = hashes.conversation(&citation.conversation);
            let row = tx.conversation(conversation).await?;
            if let Some(customer) = row.map(|row| row.customer).filter(|&customer| seen.insert(customer)) {
                owners.push((customer, self.ports.keys.get(tenant, KeyName::Customer(customer)).await?, conversation));
            }
            if owners.len() == family.len() {
                break;
            }
        }
        Ok(Owners(owners))
    }

    async fn commitment(
        &self,
        tenant: &Tenant,
        family: &[CustomerKey],
        id: &str,
        now: Timestamp,
    ) -> Result<(Commitment, Vec<Mark>), Problem> {
        let dossier = self.ports.dossier(tenant, family, Subject::Commitments, Extent::Whole).await?;
        let is_named =
            |(it, marks): &(Commitment, Vec<Mark>)| it.id == id || marks.iter().any(|it| it.to_string() == id);
        let found = commitments(&dossier, now).into_iter().filter(is_named).min_by_key(|(it, _)| it.id != id);
        found.ok_or_else(|| Code::NotFound.because("the customer has no commitment with that id"))
    }

    async fn rule(
        &self,
        tenant: &Tenant,
        family: &[CustomerKey],
        evidence: &[Citation],
        ruling: Ruling,
    ) -> Result<(), Problem> {
        let owners = self.owners(tenant, family, evidence).await?;
        let is_news = ruling.subject() == Subject::Facts
            && self.ports.is_news(tenant, family[0], |dossier| dossier.rulings.push(ruling.clone())).await?;
        let hashes = self.ports.keys.hashes(tenant).await?;
        let mut tx = self.ports.store.write_customers(tenant).await?;
        owners.add(&mut tx, &ruling).await?;
        if let Some(last) = evidence.last().filter(|_| is_news)
            && let Some(row) = tx.conversation(hashes.conversation(&last.conversation)).await?
        {
            tx.notify(Notice::FactChanged(row.shown)).await?;
        }
        Ok(tx.commit().await?)
    }
}
