//! Training data, in the format that the trainer reads.

use std::collections::{BTreeMap, BTreeSet};

use axum::http::{Request, header::CONTENT_TYPE};
use callmem_domain::{MaskedText, RecordType, Role, Span, Topic};
use futures::Stream;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Client, Problem,
    client::{lines, to_json},
    media,
};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NewDataset {
    /// With none, all but the secrets.
    pub tasks: Vec<RecordType>,
}

/// An answer is whole only if it ends with its `dataset`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DatasetLine {
    /// A line of `train.jsonl`.
    Example(Stretch),
    /// `dataset.json`.
    Dataset(Dataset),
    Error(Problem),
}

/// Turns of one call, for all of which the same tasks are labelled.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "LabelledStretch")]
pub struct Stretch {
    /// Stands for the call, and is the same in all its stretches.
    pub id: String,
    pub turns: Vec<Said>,
    /// The tasks that are absent wherever they are not marked.
    pub labelled: BTreeSet<RecordType>,
    pub spans: Vec<Label>,
    /// The turns that are known to hold no request.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub requests: Vec<NoRequest>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "LabelledTurn")]
pub struct Said {
    pub role: Role,
    pub text: MaskedText,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "LabelledSpan")]
pub struct Label {
    /// A task, or `ignore` for words that are not to be learnt from.
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(flatten)]
    pub span: Span,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub topic: Option<Topic>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct NoRequest {
    pub turn: usize,
    /// Always null.
    pub topic: Option<Topic>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Dataset {
    /// Of this description and of its examples. A trainer refuses one that is later than its own.
    pub format: u32,
    /// A pack that is trained on it names it, and is flagged if one of its conversations is erased.
    pub id: String,
    /// Those that it can teach: it has spans of them, and turns that were read for them.
    pub tasks: Vec<RecordType>,
    pub conversations: u64,
    pub labels: BTreeMap<RecordType, LabelCounts>,
    /// Hashes of its turns, by which the gate tells whether a reference set overlaps it.
    pub turns: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct LabelCounts {
    /// How many turns were read for the task.
    pub turns: u64,
    pub spans: u64,
    /// How many spans people confirmed or rejected.
    pub by_people: u64,
}

impl Dataset {
    pub const FORMAT: u32 = 1;
}

impl Client {
    pub async fn dataset(
        &self,
        dataset: &NewDataset,
    ) -> Result<impl Stream<Item = Result<DatasetLine, Problem>> + use<>, Problem> {
        let request = Request::post("/v1/datasets").header(CONTENT_TYPE, media::JSON);
        Ok(lines(self.send(request, to_json(dataset)?.into()).await?))
    }
}
