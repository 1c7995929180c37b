//! The two wire formats, as plain functions.

mod anthropic;
mod complaint;
mod openai;

use std::borrow::Cow;

use serde_json::Value;

pub(crate) use self::complaint::Complaint;
use crate::{Api, Error, Reply, Request, json};

/// How a model departs from the request that suits most. Model names cannot tell, so it is learnt from the server.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Dialect {
    /// OpenAI's reasoning models and Anthropic's newer ones refuse any.
    pub no_temperature: bool,
    /// OpenAI's reasoning models refuse `max_tokens`, while Ollama silently ignores this newer name.
    pub max_completion_tokens: bool,
    /// For a model without structured output.
    pub schema_in_prompt: bool,
    /// Some chat templates have none, and vLLM then rejects the request.
    pub no_system_role: bool,
    /// Thinking counts against the output limit, which is therefore raised.
    pub thinks: bool,
}

/// A request, as it is put to one model.
pub(crate) struct Question<'a> {
    pub request: &'a Request,
    pub model: &'a str,
    pub dialect: Dialect,
    pub thinking_tokens: u32,
}

pub(crate) struct Completion {
    pub reply: Reply,
    /// Whether some of the output went on thinking.
    pub thought: bool,
}

impl Question<'_> {
    pub fn body(&self, api: Api) -> Value {
        let mut body = match api {
            Api::OpenAi => openai::body(self),
            Api::Anthropic => anthropic::body(self),
        };
        if !self.dialect.no_temperature {
            body["temperature"] = 0.into();
        }
        body
    }

    fn instructions(&self) -> Cow<'_, str> {
        let Request { instructions, schema, .. } = self.request;
        if self.dialect.schema_in_prompt {
            format!("{instructions}\n\nAnswer with one JSON object that fits this JSON Schema:\n{schema}").into()
        } else {
            instructions.into()
        }
    }

    fn output_limit(&self) -> u32 {
        self.request.max_output_tokens.saturating_add(if self.dialect.thinks { self.thinking_tokens } else { 0 })
    }
}

impl Completion {
    pub fn read(api: Api, body: &Value) -> Result<Self, Error> {
        let mut completion = match api {
            Api::OpenAi => openai::read(body),
            Api::Anthropic => anthropic::read(body),
        }?;
        completion.thought |= json::opens_with_thinking(&completion.reply.text);
        Ok(completion)
    }
}

/// In both formats, content is a string or a list of typed blocks.
fn text_of(content: &Value) -> String {
    let of_blocks = || blocks(content, "text").filter_map(|block| block["text"].as_str()).collect();
    content.as_str().map_or_else(of_blocks, str::to_owned)
}

fn blocks<'a>(content: &'a Value, kind: &'a str) -> impl Iterator<Item = &'a Value> {
    content.as_array().into_iter().flatten().filter(move |block| block["type"] == kind)
}

fn has_block(content: &Value, kind: &str) -> bool {
    blocks(content, kind).next().is_some()
}

/// A count of tokens that is too large to be one is as good as none, and would overflow a sum.
fn count(tokens: &Value) -> Option<u64> {
    tokens.as_u64().filter(|&count| count <= u32::MAX.into())
}
