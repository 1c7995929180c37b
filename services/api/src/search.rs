//! `POST /v1/search`: the index finds candidates, `callmem_recall` ranks them, and the store cites the best.

mod assistant;
mod cite;
mod deep;
mod retrieve;

use axum::{
    Extension, Json, Router,
    extract::{State, rejection::JsonRejection},
    routing::post,
};
use callmem_domain::Tenant;
use callmem_http::{
    Caller, Code, Problem,
    search::{Depth, Hits, Search},
};

use self::{
    cite::{Cited, Citer},
    retrieve::Scope,
};
use crate::Api;

pub const MAX_HITS: usize = 1000;

pub fn routes() -> Router<Api> {
    Router::new().route("/v1/search", post(search))
}

async fn search(
    State(api): State<Api>,
    Extension(tenant): Caller,
    search: Result<Json<Search>, JsonRejection>,
) -> Result<Json<Hits>, Problem> {
    let Json(search) = search.map_err(|rejection| Code::BadRequest.because(rejection.body_text()))?;
    api.find(&tenant, search).await.map(Json)
}

impl Api {
    pub(crate) async fn find(&self, tenant: &Tenant, search: Search) -> Result<Hits, Problem> {
        let scope = Scope::new(self, tenant, &search).await?;
        let asked = scope.read(&search.query).await?;
        if search.depth == Depth::Deep || search.answer {
            return deep::find(&scope, &search, &asked).await;
        }
        let (place, best) = Citer::new(&scope).find(&asked, scope.k).await?;
        Ok(Hits { hits: best.into_iter().map(Cited::into_hit).collect(), place, answer: None, gaps: Vec::new() })
    }
}
