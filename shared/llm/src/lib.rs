//! The LLM port, and its adapters.

use std::sync::Arc;

use async_trait::async_trait;
use callmem_domain::MaskedText;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// One question, to be answered in JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    /// The system prompt. It never holds a word of a call.
    pub instructions: String,
    pub data: MaskedText,
    /// A JSON Schema in the subset that both APIs enforce: an object at the root, every property required,
    /// `additionalProperties` false, and no bounds on lengths or numbers.
    pub schema: Value,
    pub max_output_tokens: u32,
}

/// Whatever a model answered, and what that cost.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub text: String,
    pub ending: Ending,
    /// Unless the server did not say.
    pub usage: Option<Usage>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Finished,
    CutOff,
    Refused,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    pub input_tokens: u64,
    pub output_tokens: u64,
}

/// Why a reply is of no use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Fault {
    #[error("its reply was cut off at the length limit")]
    CutOff,
    #[error("it refused")]
    Refused,
    #[error("its reply was empty")]
    Empty,
    #[error("its reply held no JSON")]
    NotJson,
}

/// Why there is no reply. It never quotes the server, which may be quoting the call.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Error {
    #[error("it did not answer in time")]
    TimedOut,
}

#[async_trait]
pub trait Llm: Send + Sync {
    async fn complete(&self, request: &Request) -> Result<Reply, Error>;
}

impl Reply {
    /// The JSON object that it holds.
    pub fn json(&self) -> Result<Value, Fault> {
        serde_json::from_str(&self.text).map_err(|_| Fault::NotJson)
    }
}

/// Where one tier's model is.
#[derive(Clone, Debug, Deserialize)]
pub struct Endpoint {
    pub url: String,
    pub model: String,
    pub concurrency: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SettingsError(String);

/// Checks the settings; sends nothing.
pub fn connect(_endpoint: &Endpoint) -> Result<Arc<dyn Llm>, SettingsError> {
    Err(SettingsError("no adapter".into()))
}
