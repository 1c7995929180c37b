//! Reference sets, and the gate that scores packs on them.

use std::collections::BTreeMap;

use axum::http::Request;
use callmem_domain::RecordType;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

use crate::{
    Client, Problem,
    client::{query, read, segment},
};

/// Who labelled a reference set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[derive(Display, EnumString, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Labeller {
    People,
    Model,
}

/// The query of a request whose body is a file of labelled calls.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewReference {
    pub name: String,
    pub labeller: Labeller,
}

/// A set of the calls that people have reviewed and marked `reference`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReviewedReference {
    pub name: String,
}

/// Labelled calls, which only an erasure changes.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Reference {
    pub name: String,
    pub labeller: Labeller,
    pub frozen_at: Timestamp,
    /// How many labels of each task it was frozen with.
    pub labels: BTreeMap<String, u32>,
    /// How many calls it has now.
    pub calls: usize,
    /// How many more it was frozen with.
    pub erased: usize,
    /// Of the calls that it has now.
    pub checksum: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct References {
    /// Oldest first.
    pub references: Vec<Reference>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GateRequest {
    /// A pack's id, or a name that only one pack has.
    pub pack: String,
    /// A reference set's name. It may be left out while there is only one.
    #[serde(default)]
    pub reference: Option<String>,
    /// With none, each of the pack's that the set labels.
    #[serde(default)]
    pub tasks: Vec<RecordType>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[schemars(rename = "GateVerdict")]
pub enum Verdict {
    Passed,
    LowRecall,
    LowPrecision,
    /// The pack misses its own known answers for the task, and so finds nothing.
    Broken,
    /// The set cannot tell. Such a result is not kept, and changes nothing.
    TooFewLabels,
}

/// How a pack did one task on a reference set, by itself and without the rules.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct GateResult {
    pub pack: String,
    pub task: RecordType,
    pub verdict: Verdict,
    pub labels: u32,
    pub recall: f64,
    /// Wilson's 95% interval.
    pub recall_interval: [f64; 2],
    pub precision: f64,
    pub labeller: Labeller,
    /// The set's name.
    pub reference: String,
    /// The set's, at the time.
    pub checksum: String,
    pub scored_at: Timestamp,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct GateReport {
    pub results: Vec<GateResult>,
    /// The tasks that the pack served until it failed them now.
    pub withdrawn: Vec<RecordType>,
}

impl Client {
    pub async fn add_reference(&self, set: &NewReference, file: Vec<u8>) -> Result<Reference, Problem> {
        read(self.send(Request::post(format!("/v1/models/references?{}", query(set)?)), file.into()).await?).await
    }

    pub async fn add_reviewed_reference(&self, name: String) -> Result<Reference, Problem> {
        self.post("/v1/models/reviewed-references", &ReviewedReference { name }).await
    }

    pub async fn references(&self) -> Result<References, Problem> {
        self.get("/v1/models/references").await
    }

    pub async fn remove_reference(&self, name: &str) -> Result<Reference, Problem> {
        self.delete(format!("/v1/models/references/{}", segment(name))).await
    }

    pub async fn gate(&self, request: &GateRequest) -> Result<GateReport, Problem> {
        self.post("/v1/models/gate", request).await
    }
}
