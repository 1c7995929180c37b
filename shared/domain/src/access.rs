//! What a caller may do, and what the audit log calls it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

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
