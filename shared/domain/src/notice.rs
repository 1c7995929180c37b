use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

use crate::{ConversationKey, ErasureId, RecordType, Revision, Status};

/// What happened.
// Webhooks are stored with these numbers, so they never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[derive(Display, EnumString, IntoStaticStr, VariantArray)]
pub enum EventType {
    /// A revision of a call became complete, partial or failed.
    #[serde(rename = "conversation.finished")]
    #[strum(serialize = "conversation.finished")]
    ConversationFinished = 0,
    /// A customer's current and disputed facts are not what they were.
    #[serde(rename = "fact.changed")]
    #[strum(serialize = "fact.changed")]
    FactChanged = 1,
    /// A promise's day has passed, and it is still owed.
    #[serde(rename = "commitment.overdue")]
    #[strum(serialize = "commitment.overdue")]
    CommitmentOverdue = 2,
    /// A caller asked to be erased, and a person has yet to decide.
    #[serde(rename = "erasure.requested")]
    #[strum(serialize = "erasure.requested")]
    ErasureRequested = 3,
    /// An erasure is complete, and its receipt is signed.
    #[serde(rename = "erasure.finished")]
    #[strum(serialize = "erasure.finished")]
    ErasureFinished = 4,
    /// The frontier has come to disagree with a promoted pack on a task.
    #[serde(rename = "model.drifted")]
    #[strum(serialize = "model.drifted")]
    ModelDrifted = 5,
}

/// Something that other systems may want to hear of. One about a customer names a conversation of theirs, and is
/// erased with it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notice {
    ConversationFinished(Revision, Status),
    /// By what this revision says, or by a ruling on that.
    FactChanged(Revision),
    /// With the commitment's id.
    CommitmentOverdue(Revision, String),
    ErasureRequested(ErasureId),
    ErasureFinished(ErasureId),
    /// With the pack's id.
    ModelDrifted(RecordType, String),
}

impl Notice {
    pub fn event_type(&self) -> EventType {
        match self {
            Self::ConversationFinished(..) => EventType::ConversationFinished,
            Self::FactChanged(_) => EventType::FactChanged,
            Self::CommitmentOverdue(..) => EventType::CommitmentOverdue,
            Self::ErasureRequested(_) => EventType::ErasureRequested,
            Self::ErasureFinished(_) => EventType::ErasureFinished,
            Self::ModelDrifted(..) => EventType::ModelDrifted,
        }
    }

    pub fn revision(&self) -> Option<Revision> {
        match self {
            Self::ConversationFinished(revision, _)
            | Self::FactChanged(revision)
            | Self::CommitmentOverdue(revision, _) => Some(*revision),
            Self::ErasureRequested(_) | Self::ErasureFinished(_) | Self::ModelDrifted(..) => None,
        }
    }

    pub fn conversation(&self) -> Option<ConversationKey> {
        self.revision().map(|revision| revision.conversation)
    }
}
