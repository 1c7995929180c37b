//! What erasures cover, and how far they have come.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

use crate::{ConversationKey, ErasureId, Revision};

/// What an erasure covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Display, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum ErasureScope {
    /// With every id merged with them.
    Customer,
    Conversation,
    Tenant,
    /// Conversations that have passed their retention.
    ExpiredTranscripts,
    ExpiredAudio,
    ExpiredLlmLogs,
}

impl ErasureScope {
    /// What has merely expired may be sent again.
    pub fn is_retention(self) -> bool {
        matches!(self, Self::ExpiredTranscripts | Self::ExpiredAudio | Self::ExpiredLlmLogs)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[derive(Display, EnumString, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum ErasureStatus {
    /// A caller asked for it, and a person has yet to approve.
    Requested,
    Declined,
    /// It runs when a legal hold is released.
    Held,
    /// The data is unreadable, and some store has yet to be read back empty.
    Pending,
    Complete,
    /// Nothing had that id.
    NotFound,
    /// A dry run.
    Preview,
}

impl ErasureStatus {
    /// Its legal deadline is running.
    pub fn is_open(self) -> bool {
        matches!(self, Self::Requested | Self::Held | Self::Pending)
    }
}

/// What can be kept for a set time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Retained {
    /// A conversation, with all that was drawn from it.
    Transcript,
    Audio,
    /// What was asked and answered. The figures stay.
    LlmLog,
}

impl Retained {
    pub fn expired(self) -> ErasureScope {
        match self {
            Self::Transcript => ErasureScope::ExpiredTranscripts,
            Self::Audio => ErasureScope::ExpiredAudio,
            Self::LlmLog => ErasureScope::ExpiredLlmLogs,
        }
    }
}

impl ErasureId {
    /// What its tombstones are work on. No conversation has a revision 0.
    pub fn revision(self) -> Revision {
        Revision { conversation: ConversationKey(self.0), number: 0 }
    }

    pub fn of_tombstone(revision: Revision) -> Self {
        Self(revision.conversation.0)
    }
}
