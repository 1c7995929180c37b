//! Finding a person in what is stored, and giving them all of it.

use axum::{body::Body, http::Request};
use callmem_domain::LlmCall;
use callmem_memory::{Commitment, Fact};
use callmem_summary::{Brief, PeriodSummary};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Client, Conversation, Problem,
    client::{query, segment},
    erasure::Quote,
    memory::Find,
};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Leads {
    /// Customers first, then unassigned calls, then mentions.
    pub leads: Vec<Lead>,
    /// There are others, which a fuller name would narrow down.
    pub more: bool,
}

/// A place where a person may be, for somebody to judge.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Lead {
    pub kind: LeadKind,
    pub customer: String,
    /// For an unassigned call or a mention.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub conversation: Option<String>,
    /// Which of `phone`, `email` and `name` fit.
    pub matched: Vec<String>,
    /// Some of the words that do.
    pub evidence: Vec<Quote>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum LeadKind {
    /// It is theirs, or once was.
    Customer,
    /// The same, in a call that belongs to no customer yet.
    Unassigned,
    /// It was said in somebody else's call.
    Mention,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ExportOptions {
    pub format: ExportFormat,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ExportFormat {
    #[default]
    Json,
    /// One page, which loads nothing else.
    Html,
}

/// Everything that is held about a customer.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Export {
    pub customer: String,
    /// Their other ids.
    pub merged: Vec<String>,
    pub exported_at: Timestamp,
    /// Superseded and retracted ones too.
    pub facts: Vec<Fact>,
    pub commitments: Vec<Commitment>,
    pub brief: Brief,
    /// By month.
    pub summaries: Vec<PeriodSummary>,
    /// Calls and notes, oldest first.
    pub conversations: Vec<Exported>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Exported {
    #[serde(flatten)]
    pub conversation: Conversation,
    /// Where it was sent from.
    pub originals: Vec<String>,
    pub llm_log: Vec<LoggedCall>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LoggedCall {
    #[serde(flatten)]
    pub call: LlmCall,
    /// What was asked and answered. Null if it also holds somebody else's words.
    pub exchange: Option<serde_json::Value>,
}

impl Client {
    pub async fn locate(&self, find: &Find) -> Result<Leads, Problem> {
        self.post("/v1/customers/locate", find).await
    }

    /// The bytes of an export, as they are made.
    pub async fn export(&self, customer: &str, format: ExportFormat) -> Result<Body, Problem> {
        let path = format!("/v1/customers/{}/export?{}", segment(customer), query(&ExportOptions { format })?);
        self.send(Request::get(path), Body::empty()).await
    }
}
