use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr};

use crate::{CallTime, Identifiers, Metadata};

/// Where a conversation's latest revision stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Display, EnumString, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    Queued,
    Processing,
    /// A live call, all of whose turns so far have been read.
    Open,
    Complete,
    /// Done, but for some gaps.
    Partial,
    Failed,
}

impl Status {
    /// Nothing more will happen unless somebody asks.
    pub fn is_settled(self) -> bool {
        !matches!(self, Self::Queued | Self::Processing)
    }
}

/// What is kept of a conversation apart from its words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Header {
    pub id: String,
    pub customer: String,
    #[serde(default, skip_serializing_if = "Identifiers::is_empty")]
    pub identifiers: Identifiers,
    pub started_at: Option<CallTime>,
    /// Masked.
    pub metadata: Metadata,
    /// The name of the file it came from, masked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// It is no call, but one turn that a person wrote about the customer.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub note: bool,
    /// The call was still going on when these turns were read.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub live: bool,
}

/// Begins the id of the customer that a call has to itself until it is assigned. The rest is the call's id.
pub const UNASSIGNED: &str = "unassigned-";

impl Header {
    /// `random` makes its id.
    pub fn of_note(random: [u8; 8], customer: String, written_at: CallTime) -> Self {
        Self {
            id: format!("note-{:016x}", u64::from_be_bytes(random)),
            customer,
            identifiers: Identifiers::default(),
            started_at: Some(written_at),
            metadata: Metadata::new(),
            source: None,
            note: true,
            live: false,
        }
    }
}
