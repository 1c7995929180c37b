//! People's reviews of records, and reading stored calls again.

use std::collections::BTreeSet;

use callmem_domain::{CallTime, MaskedTurn, Record, RecordType, Review, Span, Status, Topic};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Client, Problem, client::segment};

/// What a person decides about a conversation's records. It is added to what people decided before.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Decisions {
    /// Records that are right.
    pub accept: Vec<Marked>,
    /// Records that are wrong. To fix one, reject it and add the right one.
    pub reject: Vec<Marked>,
    /// Records that were missed. Each is widened to whole words.
    pub add: Vec<Marked>,
    /// The types that have now been checked throughout the call. Their records are all accepted, and no model adds more.
    pub complete: BTreeSet<RecordType>,
    /// Whether the call is for reference sets, and so never for training.
    pub reference: Option<bool>,
}

/// Words of a turn, and what they are.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Marked {
    #[serde(rename = "type")]
    pub kind: RecordType,
    #[serde(flatten)]
    pub span: Span,
    /// Of a request. It is needed to add one, and tells two apart that have the same words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub topic: Option<Topic>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct QueueOptions {
    /// Only records of this type.
    #[serde(rename = "type")]
    pub kind: Option<RecordType>,
    /// As the page before gave it.
    pub cursor: Option<String>,
    /// The most turns in the page.
    pub limit: Option<u32>,
}

/// The turns that have records in doubt, newest call first.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ReviewQueue {
    pub turns: Vec<TurnInDoubt>,
    /// Present while there are calls left to look through, even after a page that is short or empty.
    pub cursor: Option<String>,
}

/// A turn with records that a model was unsure of, or whose task has not passed its gate.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct TurnInDoubt {
    pub conversation: String,
    pub customer: String,
    pub started_at: Option<CallTime>,
    pub turn: usize,
    pub said: MaskedTurn,
    /// The turn before it.
    pub before: Option<MaskedTurn>,
    /// Those in doubt.
    pub records: Vec<Record>,
}

/// A conversation that is being read again.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Reprocessing {
    pub id: String,
    pub status: Status,
}

impl Client {
    pub async fn review(&self, conversation: &str, decisions: &Decisions) -> Result<Review, Problem> {
        self.post(&format!("/v1/conversations/{}/review", segment(conversation)), decisions).await
    }

    pub async fn reprocess(&self, conversation: &str) -> Result<Reprocessing, Problem> {
        self.post(&format!("/v1/conversations/{}/reprocess", segment(conversation)), &()).await
    }
}
