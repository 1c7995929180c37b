//! The LLM port, and its adapters.
//!
//! A call passes through three layers. `guard` decides when to try, and how often. `client` makes one attempt over
//! HTTP, in the dialect that the server has shown it speaks. `wire` turns requests into JSON and JSON into replies.

mod client;
mod endpoint;
mod error;
mod guard;
mod json;
mod wire;

use std::sync::Arc;

use async_trait::async_trait;
use callmem_domain::MaskedText;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{client::Client, guard::Guarded};
pub use crate::{
    endpoint::{Api, Endpoint, Key},
    error::{Error, Fault, SettingsError},
};

#[async_trait]
pub trait Llm: Send + Sync {
    async fn complete(&self, request: &Request) -> Result<Reply, Error>;
}

/// Checks the settings; sends nothing. The limits and the breaker are those of the value returned, so share it.
pub fn connect(endpoint: &Endpoint) -> Result<Arc<dyn Llm>, SettingsError> {
    endpoint.check()?;
    Ok(Arc::new(Guarded::new(Client::new(endpoint)?, endpoint.concurrency, endpoint.retries)))
}

/// One question, to be answered in JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    /// The system prompt. It never holds a word of a call. It should say what the answer's fields mean, since local
    /// servers enforce the schema without showing it to the model.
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
    /// The provider stopped it for a reason of its own, and says not to use it.
    Abandoned,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    pub input_tokens: u64,
    pub output_tokens: u64,
}

impl Reply {
    /// The JSON object that it holds, be it inside prose or fences. Nothing has checked it against the schema.
    pub fn json(&self) -> Result<Value, Fault> {
        match self.ending {
            Ending::Finished => json::find(&self.text),
            Ending::CutOff => Err(Fault::CutOff),
            Ending::Refused => Err(Fault::Refused),
            Ending::Abandoned => Err(Fault::Abandoned),
        }
    }
}
