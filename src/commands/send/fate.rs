//! What can become of a file or a call.

use std::{fmt::Display, io};

use callmem_domain::{Goal, Turn};
use callmem_http::{Accepted, Client, Code, Conversation, Problem, imports::Load};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::inputs::Skip;

pub enum Fate {
    Accepted(Accepted),
    /// It was sent before, and so was not again.
    Known {
        accepted: Accepted,
        is_finished: bool,
    },
    Finished(Box<Finished>),
    Weighed(Load),
    Skipped(Skip),
    Refused(Refusal),
}

/// A conversation whose work is done, or has failed.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Finished {
    pub accepted: Accepted,
    pub conversation: Conversation,
    /// For a transcription, the turns as they were heard or read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unmasked: Option<Vec<Turn>>,
}

pub struct Refusal {
    /// What it is counted under.
    pub reason: &'static str,
    pub cause: String,
    /// The fault is in the file itself.
    pub is_unreadable: bool,
    /// The fault is in a server or a network.
    pub may_pass: bool,
}

impl Fate {
    /// Whether its time says anything of how long the rest will take.
    pub fn is_work(&self) -> bool {
        matches!(
            self,
            Self::Accepted(_) | Self::Known { is_finished: false, .. } | Self::Finished(_) | Self::Weighed(_)
        )
    }
}

impl Finished {
    pub async fn wait(client: &Client, goal: Goal, accepted: Accepted) -> Result<Self, Problem> {
        let conversation = match goal {
            Goal::Records => client.summarized(&accepted.id).await?,
            Goal::Transcript | Goal::Memory => client.settled(&accepted.id).await?,
        };
        let is_heard = goal == Goal::Transcript && conversation.heading.error.is_none();
        let unmasked = if is_heard { Some(client.raw_transcript(&accepted.id).await?.turns) } else { None };
        Ok(Self { accepted, conversation, unmasked })
    }
}

impl Refusal {
    pub fn new(reason: &'static str, cause: impl Display) -> Self {
        Self { reason, cause: cause.to_string(), is_unreadable: false, may_pass: false }
    }

    pub fn unreadable(cause: impl Display) -> Self {
        Self { is_unreadable: true, ..Self::new("missing, damaged or over a limit", cause) }
    }

    fn passing(cause: impl Display) -> Self {
        Self { may_pass: true, ..Self::new("could not be sent; run the command again", cause) }
    }
}

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        match problem.code {
            _ if problem == Problem::being_erased() => Self::passing(problem),
            Code::InvalidInput | Code::TooLarge => Self::unreadable(problem),
            Code::Conflict => Self::new("the id has other content or details; see --replace", problem),
            Code::Erased => Self::new("erased, and not brought back", problem),
            Code::Held => Self::new("under a legal hold", problem),
            _ => Self::passing(problem),
        }
    }
}

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Self {
        use io::ErrorKind::{NotFound, PermissionDenied};
        if matches!(error.kind(), NotFound | PermissionDenied) { Self::unreadable(error) } else { Self::passing(error) }
    }
}
