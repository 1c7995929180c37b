//! Briefs, context and period summaries.

use callmem_domain::{CallTime, Turn};
use callmem_summary::{Brief, Context, Grain, PeriodSummary};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Client, Problem,
    client::{query, segment},
};

pub const MAX_BUDGET: usize = 1_000_000;

/// For `GET /v1/customers/{id}/brief`.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct BriefOptions {
    /// The time by which promises are overdue and trivia stale. The present, unless given.
    pub now: Option<CallTime>,
}

/// For `GET /v1/customers/{id}/summaries`.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SummariesOptions {
    pub by: Grain,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Summaries {
    /// Oldest first.
    pub summaries: Vec<PeriodSummary>,
}

/// `POST /v1/context`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ContextRequest {
    pub query: String,
    /// Without one, only knowledge and the live turns are drawn on.
    pub customer: Option<String>,
    /// In tokens.
    pub budget: usize,
    /// The call so far. It is masked, and not stored.
    #[serde(default)]
    pub live: Vec<Turn>,
    pub now: Option<CallTime>,
}

impl Client {
    pub async fn brief(&self, customer: &str, options: BriefOptions) -> Result<Brief, Problem> {
        self.get(format!("/v1/customers/{}/brief?{}", segment(customer), query(&options)?)).await
    }

    pub async fn summaries(&self, customer: &str, options: SummariesOptions) -> Result<Summaries, Problem> {
        self.get(format!("/v1/customers/{}/summaries?{}", segment(customer), query(&options)?)).await
    }

    pub async fn context(&self, request: &ContextRequest) -> Result<Context, Problem> {
        self.post("/v1/context", request).await
    }
}
