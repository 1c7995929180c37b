//! Judgements on what was said. They name it by marks, so they hold none of it and lapse when it goes.

use callmem_domain::Tier;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use strum::Display;

use crate::{Label, Mark, Subject};

/// A person's word on a fact or a commitment.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Ruling {
    /// The fact never was true. What it had superseded stands again.
    Rejection { fact: Target, made_at: Timestamp },
    /// The entry `replacement` was true in its place.
    Correction { fact: Target, replacement: Mark, made_at: Timestamp },
    /// The commitment that these promises made is owed no longer.
    Closure { promises: Vec<Mark>, made_at: Timestamp },
}

/// Finds a fact again after its calls have been replaced, or joined by older ones.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Target {
    pub(crate) contents: Vec<Mark>,
    pub(crate) qualifier: Option<Label>,
    /// A time at which it held. What is said after that is news.
    pub(crate) at: Timestamp,
}

impl Ruling {
    pub fn subject(&self) -> Subject {
        if matches!(self, Self::Closure { .. }) { Subject::Commitments } else { Subject::Facts }
    }

    pub fn made_at(&self) -> Timestamp {
        let (Self::Rejection { made_at, .. } | Self::Correction { made_at, .. } | Self::Closure { made_at, .. }) = self;
        *made_at
    }
}

/// An LLM's reading of a clash between two entries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Verdict {
    pub earlier: Mark,
    pub later: Mark,
    pub outcome: Outcome,
    pub tier: Tier,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Outcome {
    /// The earlier value was true, and the later took its place.
    Update,
    /// The earlier value never was true.
    Correction,
    NoClash,
    Unclear,
}
