//! Facts and commitments, whole.

mod find;

use axum::{Extension, Json, extract::State};
use callmem_domain::Tenant;
use callmem_http::{
    About, Action, Caller, Operation, Path, Problem, Query, Routes, Scope,
    memory::{CommitmentList, FactList, FactOptions, unknown_customer},
};
use callmem_memory::{Dossier, Facts};
use callmem_runtime::{
    blocking,
    memory::{Extent, Subject},
};
pub use find::{MAX_TYPED_BYTES, ever_having};
use jiff::Timestamp;

use crate::Api;

pub fn routes() -> Routes<Api> {
    Routes::new()
        .add(
            Operation::get("/v1/customers/{id}/facts", "List a customer's facts")
                .needs(Scope::Read)
                .about(About::Customer)
                .audited(Action::Read),
            facts,
        )
        .add(
            Operation::get("/v1/customers/{id}/commitments", "List a customer's commitments")
                .needs(Scope::Read)
                .about(About::Customer)
                .audited(Action::Read),
            commitments,
        )
        .add(
            Operation::post("/v1/customers/find", "Find customers")
                .needs(Scope::Read)
                .about(About::Request)
                .audited(Action::Read),
            find::find,
        )
}

async fn facts(
    State(api): State<Api>,
    Extension(tenant): Caller,
    Path(customer): Path<String>,
    Query(FactOptions { as_of, history }): Query<FactOptions>,
) -> Result<Json<FactList>, Problem> {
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
