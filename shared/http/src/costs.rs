//! What LLMs cost.

use std::collections::BTreeMap;

use callmem_domain::{Cause, Cost, LlmCall, LlmTier};
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Client, Problem,
    client::{query, segment},
};

/// UTC days, both included. It ends today and is 30 days long, unless told.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Period {
    pub since: Option<Date>,
    pub until: Option<Date>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Costs {
    pub since: Date,
    pub until: Date,
    #[serde(flatten)]
    pub total: Spend,
    /// The days on which anything happened.
    pub days: BTreeMap<Date, Spend>,
    pub daily_usd: Option<f64>,
    pub daily_tokens: Option<u64>,
    /// The configured models that have no price, and so count as free.
    pub unpriced: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Spend {
    pub conversations: u64,
    #[serde(flatten)]
    pub cost: Cost,
    pub tiers: BTreeMap<LlmTier, TierSpend>,
    pub all_frontier: AllFrontier,
    pub fallback: Fallback,
    /// Answers that named nothing flagged, or that their words did not bear out.
    pub rejected_answers: u64,
    /// Quotes that were not in the text.
    pub dropped_quotes: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct TierSpend {
    #[serde(flatten)]
    pub cost: Cost,
    pub tasks: BTreeMap<String, Cost>,
}

/// An estimate for sending each transcript to the frontier whole, to get the same records.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub struct AllFrontier {
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// Unless the frontier has no price.
    pub usd: Option<f64>,
}

/// Counted in units of one task on one chunk.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Fallback {
    pub rate: f64,
    pub of: u64,
    pub causes: BTreeMap<Cause, u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LlmCalls {
    pub calls: Vec<LlmCall>,
}

impl Client {
    pub async fn costs(&self, period: Period) -> Result<Costs, Problem> {
        self.get(format!("/v1/costs?{}", query(&period)?)).await
    }

    /// The calls that a conversation has borne the cost of.
    pub async fn llm_calls(&self, id: &str) -> Result<LlmCalls, Problem> {
        self.get(format!("/v1/conversations/{}/llm-calls", segment(id))).await
    }
}
