use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{CallTime, MaskedText};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[derive(Serialize, Deserialize, JsonSchema, strum::Display, strum::EnumString, strum::VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    Agent,
    Customer,
    #[default]
    Unknown,
}

/// What one speaker said before another spoke. `T` tells raw text from masked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(description = "What one speaker said before another spoke.")]
pub struct Turn<T = String> {
    #[serde(default)]
    pub role: Role,
    /// The input did not give the role; a model chose it from what is said.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub role_inferred: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub speaker: Option<String>,
    /// In a call that has been read, every character of a secret is `*`.
    // One schema serves both kinds of text, which differ only in Rust.
    #[schemars(with = "String")]
    pub text: T,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub start_s: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub end_s: Option<f64>,
}

pub type MaskedTurn = Turn<MaskedText>;

impl Turn {
    pub fn new(role: Role, text: impl Into<String>) -> Self {
        Self { role, role_inferred: false, speaker: None, text: text.into(), start_s: None, end_s: None }
    }
}

impl<T> Turn<T> {
    pub fn map_text<U>(self, convert: impl FnOnce(T) -> U) -> Turn<U> {
        let Self { role, role_inferred, speaker, text, start_s, end_s } = self;
        Turn { role, role_inferred, speaker, text: convert(text), start_s, end_s }
    }
}

/// The language of each turn that is not in English, by its English name.
pub type Languages = BTreeMap<usize, String>;

pub type Metadata = serde_json::Map<String, serde_json::Value>;

/// How a caller can be recognised when their customer id is not known.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Identifiers {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub phone: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub email: Option<String>,
}

impl Identifiers {
    pub fn is_empty(&self) -> bool {
        self.phone.is_none() && self.email.is_none()
    }
}

/// What is known of a call apart from its words: from its file, a manifest or the command line.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Details {
    pub id: Option<String>,
    pub customer: Option<String>,
    pub identifiers: Identifiers,
    pub started_at: Option<CallTime>,
    pub metadata: Metadata,
}

impl Details {
    /// These details, with whatever they leave open taken from `fallback`.
    pub fn or(self, fallback: Self) -> Self {
        let mut metadata = fallback.metadata;
        metadata.extend(self.metadata);
        Self {
            id: self.id.or(fallback.id),
            customer: self.customer.or(fallback.customer),
            identifiers: Identifiers {
                phone: self.identifiers.phone.or(fallback.identifiers.phone),
                email: self.identifiers.email.or(fallback.identifiers.email),
            },
            started_at: self.started_at.or(fallback.started_at),
            metadata,
        }
    }
}

/// A call as it was read from a file, unmasked.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Transcript {
    pub details: Details,
    pub turns: Vec<Turn>,
}
