//! The list of customers, in the order of their latest calls.

use std::collections::HashSet;

use axum::{Extension, Json, extract::State};
use callmem_domain::{CustomerKey, Tenant, UNASSIGNED};
use callmem_http::{
    About, Access, Action, Caller, Limits, Operation, PageOptions, Problem, Query, Routes, Scope,
    overview::{Customers, ListedCustomer},
};
use callmem_memory::Key;
use callmem_runtime::summaries::hashed;
use callmem_store::Conversation;
use callmem_summary::Mark;

use crate::Api;

const MOST_LOOKED_AT: u32 = 2000;

pub fn routes() -> Routes<Api> {
    let operation = Operation::get("/v1/customers", "List customers").needs(Scope::Read).about(About::Tenant);
    Routes::new().add(operation.audited(Action::Read).described("Those who have a call."), list)
}

async fn list(
    State(api): State<Api>,
    Extension(tenant): Caller,
    Extension(limits): Extension<Limits>,
    access: Access,
    Query(PageOptions { cursor, limit }): Query<PageOptions>,
) -> Result<Json<Customers>, Problem> {
    let size = limits.page(limit)? as usize;
    let after = cursor.map(|cursor| cursor.parse()).transpose().map_err(|_| Problem::bad_cursor())?;
    let calls = api.ports.store.read(&tenant).await?.conversations(None, after, MOST_LOOKED_AT).await?;
    let mut cursor = calls.get(MOST_LOOKED_AT as usize - 1).map(|last| last.cursor);
    let (mut customers, mut seen) = (Vec::new(), HashSet::new());
    for call in calls.iter().filter(|call| seen.insert(call.customer)) {
        customers.extend(api.customer_if_latest(&tenant, &access, call).await?);
        if customers.len() == size {
            cursor = Some(call.cursor);
            break;
        }
    }
    Ok(Json(Customers { customers, cursor: cursor.map(|cursor| cursor.to_string()) }))
}

impl Api {
    /// The call's customer, unless they have made a later one.
    async fn customer_if_latest(
        &self,
        tenant: &Tenant,
        access: &Access,
        call: &Conversation,
    ) -> Result<Option<ListedCustomer>, Problem> {
        let mut tx = self.ports.store.read(tenant).await?;
        let family = tx.family(call.customer).await?.members;
        if tx.calls_of(&family, None, 1).await?.first().is_none_or(|latest| latest.cursor != call.cursor) {
            return Ok(None);
        }
        let id = self.ports.id_if_known(&mut tx, family[0]).await?;
        let Some(customer) = id.filter(|id| !id.starts_with(UNASSIGNED)) else { return Ok(None) };
        let keys = self.ports.keys.of_conversations(tenant, &[call.shown.conversation]).await?;
        let Some((_, header)) = tx.shown_headers(&keys).await?.pop() else { return Ok(None) };
        let a_call = hashed(&self.ports.keys.hashes(tenant).await?, Mark::Call);
        let years = tx.mark_counts(&family, 0..=i64::MAX, true).await?;
        drop(tx);
        access.about(Some(family[0]), None);
        Ok(Some(ListedCustomer {
            customer,
            name: self.name_of(tenant, &family).await?,
            calls: years.iter().filter(|count| count.mark == a_call).map(|count| count.calls as u64).sum(),
            last_conversation: header.id,
            last_called_at: header.started_at,
        }))
    }

    pub(crate) async fn name_of(&self, tenant: &Tenant, family: &[CustomerKey]) -> Result<Option<String>, Problem> {
        let facts = self.ports.facts(tenant, family).await?;
        Ok(facts.into_iter().find(|fact| fact.key == Key::Name).map(|fact| fact.value))
    }
}
