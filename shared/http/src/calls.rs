//! Sending one call, live calls, and following a conversation's progress.

use std::io;

use axum::{body::Body, http::Request};
use bytes::Bytes;
use callmem_domain::{AgentNames, AudioChannel, CallTime, DateOrder, Details, Glossary, Metadata, Status, Turn, Zone};
use futures::Stream;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Accepted, Client, ImportOptions, Problem,
    client::{events, read, segment},
};

/// A call as JSON.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct NewConversation {
    #[serde(flatten)]
    pub details: Details,
    pub turns: Vec<Turn>,
}

/// A call as a file, with fields that outrank what the file says. They come in any order.
#[derive(JsonSchema)]
pub struct ConversationForm {
    /// A recording or a transcript.
    #[schemars(extend("format" = "binary"))]
    pub file: String,
    pub id: Option<String>,
    pub customer: Option<String>,
    pub started_at: Option<CallTime>,
    /// The caller's number, by which their customer is found or made.
    pub phone: Option<String>,
    pub email: Option<String>,
    /// A JSON object.
    pub metadata: Option<Metadata>,
    #[schemars(flatten)]
    pub options: SendOptions,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SendOptions {
    /// Replace a stored conversation that has the same id and other content.
    pub replace: bool,
    /// The zone of times that have no offset.
    pub timezone: Option<Zone>,
    /// How to read a date such as 03/05/2026.
    pub date_order: Option<DateOrder>,
    /// The channel that the agent is on.
    pub agent_channel: Option<AudioChannel>,
    /// The agents' names or speaker labels, with commas between them.
    #[schemars(with = "Option<String>")]
    pub agent_name: Option<AgentNames>,
    /// Names and terms to listen for in a recording, with commas between them.
    #[schemars(with = "Option<String>")]
    pub vocabulary: Option<Glossary>,
}

/// What was said next in a live call.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct NewTurns {
    #[schemars(length(min = 1))]
    pub turns: Vec<Turn>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Appended {
    pub id: String,
    pub status: Status,
    /// How many turns the call has, these included.
    pub turns: usize,
}

/// Where a conversation stands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Progress {
    pub status: Status,
    /// The earliest stage with work left, by the name of its event.
    pub stage: Option<String>,
    /// Of every stage. A stage that ends may add more.
    pub parts_left: usize,
    /// The revision that readers see. When it changes, there is more of a live call to read.
    pub revision: u32,
    /// Why it failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

impl Client {
    /// Streams a file that holds one call.
    pub async fn send_call(
        &self,
        options: &ImportOptions,
        file: impl Stream<Item = io::Result<Bytes>> + Send + 'static,
    ) -> Result<Accepted, Problem> {
        read(self.upload(Request::post("/v1/conversations"), options, file).await?).await
    }

    pub async fn open_call(&self, details: &Details) -> Result<Accepted, Problem> {
        self.post("/v1/live", details).await
    }

    pub async fn append_turns(&self, id: &str, turns: Vec<Turn>) -> Result<Appended, Problem> {
        self.post(&format!("/v1/conversations/{}/turns", segment(id)), &NewTurns { turns }).await
    }

    pub async fn close_call(&self, id: &str) -> Result<Accepted, Problem> {
        self.post(&format!("/v1/conversations/{}/close", segment(id)), &()).await
    }

    /// Each change, until the conversation is settled and closed. If it goes, the last item is a problem.
    pub async fn progress(&self, id: &str) -> Result<impl Stream<Item = Result<Progress, Problem>> + use<>, Problem> {
        let request = Request::get(format!("/v1/conversations/{}/events", segment(id)));
        Ok(events(self.send(request, Body::empty()).await?))
    }
}
