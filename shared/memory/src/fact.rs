use callmem_domain::{CallTime, Citation, Tier};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::Display;

use crate::{Key, Label, form::Form};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum FactStatus {
    Current,
    /// It clashes with another, and nothing says which is right.
    Disputed,
    /// It was true until `valid_to`.
    Superseded,
    /// It never was true.
    Retracted,
}

/// One value of one key, over one stretch of time.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Fact {
    /// Names it among its customer's facts.
    pub id: String,
    pub key: Key,
    pub qualifier: Option<Label>,
    pub value: String,
    /// The words in which it was last said, where the value does not show them: "only ring after six".
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub said: Option<String>,
    pub status: FactStatus,
    /// Null if only an undated call says it, or it was already past when first mentioned.
    pub valid_from: Option<CallTime>,
    pub valid_to: Option<CallTime>,
    /// The `id` of the fact that superseded or corrected it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replaced_by: Option<String>,
    pub last_said: Option<CallTime>,
    pub learnt_at: Timestamp,
    /// `human` if a person wrote, corrected or rejected it.
    pub tier: Tier,
    /// When a person corrected or rejected it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ruled_at: Option<Timestamp>,
    /// Oldest first, and never empty.
    pub evidence: Vec<Citation>,
}

impl Fact {
    /// Whether it is current or disputed.
    pub fn stands(&self) -> bool {
        self.status <= FactStatus::Disputed
    }

    /// Whether somebody who looks for this value means this fact. They may leave out part of a name, but not add to it.
    pub fn answers_to(&self, sought: &str) -> bool {
        Form::of(self.key, sought).is_found_in(&Form::of(self.key, &self.value))
    }
}
