//! Briefs, period summaries and context.

mod context;

use axum::{
    Extension, Json, Router,
    extract::{Path, Query, State, rejection::QueryRejection},
    routing::{get, post},
};
use callmem_domain::{CallTime, CustomerKey, Tenant};
use callmem_http::{
    Caller, Code, Problem,
    briefs::{BriefOptions, Summaries, SummariesOptions},
    memory::unknown_customer,
};
use callmem_summary::{Brief, Known};
use jiff::Timestamp;

use crate::Api;

type Options<T> = Result<Query<T>, QueryRejection>;

pub fn routes() -> Router<Api> {
    Router::new()
        .route("/v1/customers/{id}/brief", get(brief))
        .route("/v1/customers/{id}/summaries", get(summaries))
        .route("/v1/context", post(context::fill))
}

async fn brief(
    State(api): State<Api>,
    Extension(tenant): Caller,
    Path(id): Path<String>,
    options: Options<BriefOptions>,
) -> Result<Json<Brief>, Problem> {
    Ok(Json(api.known(&tenant, &id, given(options)?.now).await?.brief()))
}

async fn summaries(
    State(api): State<Api>,
    Extension(tenant): Caller,
    Path(id): Path<String>,
    options: Options<SummariesOptions>,
) -> Result<Json<Summaries>, Problem> {
    let (by, family) = (given(options)?.by, api.family_named(&tenant, &id).await?);
    Ok(Json(Summaries { summaries: api.ports.period_summaries(&tenant, family[0], by).await? }))
}

fn given<T>(options: Options<T>) -> Result<T, Problem> {
    options.map(|Query(options)| options).map_err(|rejection| Code::BadRequest.because(rejection.body_text()))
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
