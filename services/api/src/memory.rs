//! Facts and commitments, whole.

mod find;

use axum::{
    Extension, Json, Router,
    extract::{Path, Query, State, rejection::QueryRejection},
    routing::{get, post},
};
use callmem_domain::Tenant;
use callmem_http::{
    Caller, Code, Problem,
    memory::{CommitmentList, FactList, FactOptions, unknown_customer},
};
use callmem_memory::{Dossier, Facts};
use callmem_runtime::{
    blocking,
    memory::{Extent, Subject},
};
use jiff::Timestamp;

use crate::Api;

pub fn routes() -> Router<Api> {
    Router::new()
        .route("/v1/customers/{id}/facts", get(facts))
        .route("/v1/customers/{id}/commitments", get(commitments))
        .route("/v1/customers/find", post(find::find))
}

async fn facts(
    State(api): State<Api>,
    Extension(tenant): Caller,
    Path(customer): Path<String>,
    options: Result<Query<FactOptions>, QueryRejection>,
) -> Result<Json<FactList>, Problem> {
    let usage = "the options are history=true and as_of=TIME, with an offset: 2026-03-05T10:00:00Z";
    let Query(FactOptions { as_of, history }) = options.map_err(|_| Code::BadRequest.because(usage))?;
    let dossier = api.whole_dossier(&tenant, &customer, Subject::Facts).await?;
    let mut facts = blocking(move || {
        let facts = Facts::of(&dossier);
        as_of.map_or_else(|| facts.history(), |time| facts.as_of(time))
    })
    .await?;
    facts.retain(|fact| history || fact.stands());
    Ok(Json(FactList { facts }))
}

async fn commitments(
    State(api): State<Api>,
    Extension(tenant): Caller,
    Path(customer): Path<String>,
) -> Result<Json<CommitmentList>, Problem> {
    let dossier = api.whole_dossier(&tenant, &customer, Subject::Commitments).await?;
    let listed = blocking(move || callmem_memory::commitments(&dossier, Timestamp::now())).await?;
    Ok(Json(CommitmentList { commitments: listed.into_iter().map(|(commitment, _)| commitment).collect() }))
}

impl Api {
    async fn whole_dossier(&self, tenant: &Tenant, customer: &str, subject: Subject) -> Result<Dossier, Problem> {
        let family = self.ports.family_of(tenant, customer).await?.ok_or_else(unknown_customer)?;
        Ok(self.ports.dossier(tenant, &family, subject, Extent::Whole).await?)
    }
}
