//! What a caller may do, and what the audit log calls it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

use crate::{ConversationKey, CustomerKey};

/// What a key or a token is allowed. None includes another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Serialize, Deserialize, JsonSchema, Display, EnumString, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Scope {
    /// Send calls in.
    Ingest,
    /// Read and search.
    Read,
    /// Add notes and documents, and correct memory.
    Write,
    /// Erase, and place holds.
    Erase,
    /// Manage keys, webhooks and settings, and read the audit log.
    Admin,
}

/// The kind of thing that an audit entry records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[derive(Serialize, Deserialize, JsonSchema, Display, EnumString, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Action {
    Read,
    Export,
    /// A person changed memory: a correction, a note, a merge or an assignment.
    Correction,
    Hold,
    Release,
    Erasure,
    Retention,
    /// A key, a webhook, a document or a setting was changed.
    Admin,
}

/// How an audited request ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[derive(Serialize, Deserialize, JsonSchema, Display, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum AuditOutcome {
    Done,
    /// The key did not allow it.
    Denied,
    /// It was not there, or was another customer's.
    NotFound,
    /// The request would not do.
    Refused,
    Failed,
}

/// What an audit entry says. None of it is personal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Deed {
    pub actor: String,
    pub action: Action,
    pub operation: String,
    pub outcome: AuditOutcome,
    pub customer: Option<CustomerKey>,
    pub conversation: Option<ConversationKey>,
}

impl Deed {
    /// What callmem did with no request to cause it.
    pub fn unasked(action: Action, operation: &'static str) -> Self {
        let (actor, operation) = ("callmem".into(), operation.into());
        Self { actor, action, operation, outcome: AuditOutcome::Done, customer: None, conversation: None }
    }
}
