//! Briefs, period summaries and context.

mod context;
mod pick_up;

use axum::{Extension, Json, extract::State};
use callmem_domain::{CallTime, CustomerKey, Tenant};
use callmem_http::{
    About, Action, Caller, Operation, Path, Problem, Query, Routes, Scope,
    briefs::{BriefOptions, Summaries, SummariesOptions},
    memory::unknown_customer,
};
use callmem_summary::{Brief, Known};
use jiff::Timestamp;

use crate::Api;

pub fn routes() -> Routes<Api> {
    Routes::new()
        .add(
            Operation::get("/v1/customers/{id}/brief", "Get a customer's brief")
                .needs(Scope::Read)
                .about(About::Customer)
                .audited(Action::Read),
            brief,
        )
        .add(
            Operation::get("/v1/customers/{id}/summaries", "List a customer's summaries")
                .needs(Scope::Read)
                .about(About::Customer)
                .audited(Action::Read),
            summaries,
        )
        .add(
            Operation::post("/v1/customers/lookup", "Look up a caller")
                .needs(Scope::Read)
                .about(About::Request)
                .audited(Action::Read)
                .described("An unknown or withheld caller is a 200 with `known: false`."),
            pick_up::look_up,
        )
        .add(
            Operation::post("/v1/context", "Fill a context")
                .needs(Scope::Read)
                .about(About::Request)
                .audited(Action::Read),
            context::fill,
        )
}

async fn brief(
    State(api): State<Api>,
    Extension(tenant): Caller,
    Path(id): Path<String>,
    Query(options): Query<BriefOptions>,
) -> Result<Json<Brief>, Problem> {
    Ok(Json(api.known(&tenant, &id, options.now).await?.brief()))
}

async fn summaries(
    State(api): State<Api>,
    Extension(tenant): Caller,
    Path(id): Path<String>,
    Query(options): Query<SummariesOptions>,
) -> Result<Json<Summaries>, Problem> {
    let (by, family) = (options.by, api.family_named(&tenant, &id).await?);
    Ok(Json(Summaries { summaries: api.ports.period_summaries(&tenant, family[0], by).await? }))
}

impl Api {
    /// What the customer's brief is made from.
    pub(crate) async fn known(&self, tenant: &Tenant, id: &str, now: Option<CallTime>) -> Result<Known, Problem> {
        let family = self.family_named(tenant, id).await?;
        Ok(self.ports.known(tenant, id, &family, now.map_or_else(Timestamp::now, CallTime::instant)).await?)
    }

    async fn family_named(&self, tenant: &Tenant, id: &str) -> Result<Vec<CustomerKey>, Problem> {
        self.ports.family_of(tenant, id).await?.ok_or_else(unknown_customer)
    }
}
