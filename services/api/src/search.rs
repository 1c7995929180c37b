//! `POST /v1/search`: the index finds candidates, `callmem_recall` ranks them, and the store cites the best.

mod assistant;
mod cite;
mod deep;
mod retrieve;

use axum::{Extension, Json, extract::State};
use callmem_domain::Tenant;
use callmem_http::{
    About, Access, Action, Caller, Operation, Payload, Problem, Routes,
    search::{Depth, Hits, Search},
};

use self::{
    cite::{Cited, Citer},
    retrieve::Scope,
};
use crate::Api;

pub const MAX_HITS: usize = 1000;

pub fn routes() -> Routes<Api> {
    Routes::new().add(
        Operation::post("/v1/search", "Search")
            .needs(callmem_http::Scope::Read)
            .about(About::Request)
            .audited(Action::Read),
        search,
    )
}

async fn search(
    State(api): State<Api>,
    Extension(tenant): Caller,
    access: Access,
    Payload(mut search): Payload<Search>,
) -> Result<Json<Hits>, Problem> {
    search.customer = access.confine(search.customer).await?;
    let mut found = api.find(&tenant, search).await?;
    found.hits = access.sift(found.hits, |hit| hit.caller().map(|(customer, _)| customer)).await?;
    Ok(Json(found))
}

impl Api {
    pub(crate) async fn find(&self, tenant: &Tenant, search: Search) -> Result<Hits, Problem> {
        if search.types.iter().any(|kind| kind.is_custom()) {
            callmem_http::tasks::check_types(&search.types, &self.ports.tasks(tenant).await?)?;
        }
        let scope = Scope::new(self, tenant, &search).await?;
        let asked = scope.read(&search.query).await?;
        if search.depth == Depth::Deep || search.answer {
            return deep::find(&scope, &search, &asked).await;
        }
        let (place, best) = Citer::new(&scope).find(&asked, scope.k).await?;
        Ok(Hits { hits: best.into_iter().map(Cited::into_hit).collect(), place, answer: None, gaps: Vec::new() })
    }
}
