//! Conversations and records in forms that other programs read.

use axum::{body::Body, http::Request};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Client, Problem,
    client::{query, segment},
    search::Moment,
};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RecordsOptions {
    /// With every id merged with it.
    pub customer: Option<String>,
    /// A day on the caller's own calendar, or a time with its offset. Both ends are included.
    pub since: Option<Moment>,
    pub until: Option<Moment>,
    pub format: RecordsFormat,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum RecordsFormat {
    /// For spreadsheets, with an apostrophe before text that one would run or round.
    #[default]
    Csv,
    /// For programs, with text as it is.
    Jsonl,
}

impl Client {
    /// A row for each record, as they are read.
    pub async fn export_records(&self, options: &RecordsOptions) -> Result<Body, Problem> {
        self.send(Request::get(format!("/v1/records?{}", query(options)?)), Body::empty()).await
    }

    pub async fn vcon(&self, id: &str) -> Result<serde_json::Value, Problem> {
        self.get(format!("/v1/conversations/{}/vcon", segment(id))).await
    }
}
