//! What candidates and the frontier make of a sample of calls.

use callmem_domain::{Agreement, MaskedText, RecordType, Span, Trial};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ChangedTasks, SomeTasks};
use crate::{Client, Problem, client::query};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ShadowOptions {
    /// Only this task.
    pub task: Option<RecordType>,
    /// How many disagreements to give of each trial: 20 unless given, and at most 200.
    pub limit: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ShadowReport {
    pub trials: Vec<TrialReport>,
    /// How many sampled calls have yet to be compared.
    pub waiting: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct TrialReport {
    pub task: RecordType,
    pub trial: Trial,
    /// The candidate or, in a check for drift, the pack that serves.
    pub pack: String,
    #[serde(flatten)]
    pub figures: Agreement,
    /// Those of the newest calls first.
    pub disagreements: Vec<Disagreement>,
}

/// A span that only one side has.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Disagreement {
    pub conversation: String,
    #[serde(flatten)]
    pub span: Span,
    pub only: Side,
    /// The words of the turn that lead up to it.
    pub before: MaskedText,
    pub text: MaskedText,
    pub after: MaskedText,
    pub compared_at: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "TrialSide")]
pub enum Side {
    /// The call's records.
    Served,
    /// The candidate or, in a check for drift, the frontier.
    Challenger,
}

impl Client {
    pub async fn shadow(&self, options: &ShadowOptions) -> Result<ShadowReport, Problem> {
        self.get(format!("/v1/models/shadow?{}", query(options)?)).await
    }

    pub async fn dismiss_candidates(&self, tasks: Vec<RecordType>) -> Result<ChangedTasks, Problem> {
        self.post("/v1/models/dismiss", &SomeTasks { tasks }).await
    }
}
