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
    /// A live call, whose turns so far come before `live`. Its customer stands unless another is named.
    pub conversation: Option<String>,
    pub now: Option<CallTime>,
}

/// A caller, as the switch or the mail server gives them.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Lookup {
    pub phone: Option<String>,
    pub email: Option<String>,
    /// Caller id can be faked. With `false`, the brief has counts and no personal values. Left out, it is whole.
    pub verified: Option<bool>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct PickUp {
    pub known: bool,
    /// The ids of those whom it may be.
    pub customers: Vec<String>,
    /// Still more share the number.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub more: bool,
    /// Null unless there is exactly one customer.
    pub brief: Option<Brief>,
}

impl Client {
    pub async fn look_up(&self, caller: &Lookup) -> Result<PickUp, Problem> {
        self.post("/v1/customers/lookup", caller).await
    }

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
