use std::{collections::BTreeMap, ops::Range};

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use strum::{Display, EnumString, VariantArray};

use crate::{RecordType, Stance};

/// What a request is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Serialize, Deserialize, JsonSchema, Display, EnumString, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Topic {
    SignUp,
    Cancel,
    ChangeDetails,
    DisputeCharge,
    Refund,
    LostCard,
    Payment,
    Transfer,
    Balance,
    Claim,
    TechnicalProblem,
    AccountAccess,
    Delivery,
    Booking,
    Order,
    Information,
    Other,
}

/// Who or what made a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Tier {
    Rule,
    Span,
    Residue,
    Frontier,
    Human,
}

/// A part of a record that a tier may leave unsettled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Field {
    /// The model was in doubt that the span is of this type at all.
    Type,
    Value,
    Topic,
    Due,
    /// Some of the fields of a tenant's own task.
    Fields,
}

/// A stretch of one turn, in Unicode code points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Span {
    pub turn: usize,
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn chars(self) -> Range<usize> {
        self.start..self.end
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.turn == other.turn && self.start < other.end && other.start < self.end
    }

    /// Whether they share at least half of each.
    pub fn matches(self, other: Self) -> bool {
        let shared = self.end.min(other.end).saturating_sub(self.start.max(other.start));
        self.overlaps(other) && 2 * shared >= self.chars().len().max(other.chars().len())
    }
}

/// A span that a model pointed at, before rules have checked it and given it a value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Candidate {
    pub kind: RecordType,
    pub span: Span,
    pub score: f32,
    /// For a request, its topic if the model could tell.
    pub topic: Option<Topic>,
    /// Above the task's threshold, but not by enough to be sure.
    pub doubtful: bool,
    /// The task has not passed its gate.
    pub provisional: bool,
}

/// One thing found in a call. `text` is always exactly the span's slice of the masked turn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Record {
    #[serde(rename = "type")]
    pub kind: RecordType,
    #[serde(flatten)]
    pub span: Span,
    pub text: String,
    pub value: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub topic: Option<Topic>,
    /// Present on every commitment, and null there when no date is known.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    pub due: Option<Option<Date>>,
    /// For a tenant's own task, those of its fields that the call gives, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub fields: BTreeMap<String, String>,
    pub score: f32,
    pub tier: Tier,
    /// The id of the pack that found it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pack: Option<String>,
    pub unsettled: Vec<Field>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub provisional: bool,
    /// The span was masked, so `text` is stars and `value` is null.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub secret: bool,
    /// For a detail that could become a fact, if the pack reads stances.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stance: Option<Stance>,
}

/// Tells a null field from a missing one.
fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}
