//! A person says that two ids are one customer, or takes that back.

use axum::{Extension, Json, extract::State};
use callmem_domain::{CustomerKey, Tenant, Tier};
use callmem_http::{
    Access, Caller, Code, Path, Payload, Problem,
    memory::{Changed, Merge, Merged, Unmerge, unknown_customer},
};
use callmem_store::memory::MAX_FAMILY;
use jiff::Timestamp;

use crate::Desk;

pub async fn merge(
    State(desk): State<Desk>,
    Extension(tenant): Caller,
    access: Access,
    Path(id): Path<String>,
    Payload(Merge { into }): Payload<Merge>,
) -> Result<Json<Changed<Merged>>, Problem> {
    access.whole_tenant()?;
    access.customer(&into).await?;
    let (customer, into) = (desk.known(&tenant, &id).await?, desk.known(&tenant, &into).await?);
    if customer == into {
        return Err(Code::InvalidInput.because("a customer cannot be merged into themselves"));
    }
    let news = desk.ports.news_of_merging(&tenant, [customer, into]).await?;
    let mut tx = desk.ports.store.write_customers(&tenant).await?;
    if !(tx.has_customer(customer).await? && tx.has_customer(into).await?) {
        return Err(unknown_customer());
    }
    let (ours, theirs) = (tx.family(customer).await?.members, tx.family(into).await?.members);
    // Ids that are one already stay as they are, so there is never a loop to undo.
    let changed: &[CustomerKey] = if ours == theirs { &[] } else { &[into] };
    if !changed.is_empty() {
        if ours.len() + theirs.len() > MAX_FAMILY {
            let remedy = "assign the calls instead";
            return Err(Code::TooLarge.because(format!("a customer can have at most {MAX_FAMILY} ids; {remedy}")));
        }
        tx.merge(customer, into).await?;
        tx.notify_facts_of(&news).await?;
    }
    tx.commit().await?;
    desk.merged(&tenant, customer, changed).await
}

pub async fn unmerge(
    State(desk): State<Desk>,
    Extension(tenant): Caller,
    access: Access,
    Path(id): Path<String>,
    Payload(Unmerge { from }): Payload<Unmerge>,
) -> Result<Json<Changed<Merged>>, Problem> {
    access.whole_tenant()?;
    let customer = desk.known(&tenant, &id).await?;
    let from = match from {
        Some(from) => Some(desk.known(&tenant, &from).await?),
        None => None,
    };
    let mut news = desk.ports.news_of_parting(&tenant, customer).await?;
    let mut tx = desk.ports.store.write_customers(&tenant).await?;
    let mut merges = tx.family(customer).await?.merges;
    merges.retain(|merge| match from {
        Some(from) => [(customer, from), (from, customer)].contains(&(merge.customer, merge.into)),
        None => merge.customer == customer,
    });
    if merges.is_empty() {
        return Err(Code::Conflict.because(match from {
            Some(_) => "neither of those ids was merged straight into the other",
            None => "that id was not merged into another; name the one that was",
        }));
    }
    if tx.is_held(customer).await? {
        return Err(Code::Held.because("held: the ids cannot be parted until their legal hold is released"));
    }
    for &merge in &merges {
        tx.unmerge(merge).await?;
    }
    let mut changed = Vec::from_iter(merges.iter().flat_map(|merge| [merge.customer, merge.into]));
    changed.sort_unstable();
    changed.dedup();
    news.retain(|id| changed.contains(id));
    tx.notify_facts_of(&news).await?;
    tx.commit().await?;
    desk.merged(&tenant, customer, &changed).await
}

impl Desk {
    async fn known(&self, tenant: &Tenant, id: &str) -> Result<CustomerKey, Problem> {
        let unknown = || Code::NotFound.because(format!("there is no customer {id:.200}"));
        self.ports.family_of(tenant, id).await?.ok_or_else(unknown)?;
        Ok(self.ports.keys.hashes(tenant).await?.customer(id))
    }

    async fn merged(
        &self,
        tenant: &Tenant,
        customer: CustomerKey,
        changed: &[CustomerKey],
    ) -> Result<Json<Changed<Merged>>, Problem> {
        let (mut pending, mut merged) = (Vec::new(), Vec::new());
        for &customer in changed {
            pending.extend(self.ports.reconsider(tenant, customer).await?);
        }
        for member in self.ports.family(tenant, customer).await? {
            merged.push(self.ports.customer_id(tenant, member).await?);
        }
        let customer = merged.remove(0);
        merged.sort();
        Ok(Json(Changed { result: Merged { customer, merged, tier: Tier::Human, at: Timestamp::now() }, pending }))
    }
}
