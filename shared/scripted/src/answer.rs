//! What a script can answer, and how each API would put it.

use std::time::Duration;

use serde_json::{Value, json};

use crate::{Api, Seen};

#[derive(Clone, Debug)]
pub struct Answer {
    kind: Kind,
    usage: Usage,
    pub(crate) headers: Vec<(String, String)>,
    pub(crate) delay: Duration,
}

#[derive(Clone, Debug)]
enum Kind {
    Message(String, Ending),
    Error(u16, String),
    Raw(u16, String),
    Hang,
    HangUp,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Ending {
    Finished,
    CutOff,
    Refused,
}

#[derive(Clone, Copy, Debug)]
enum Usage {
    Estimated,
    Given(u64, u64),
    Absent,
}

pub(crate) enum Delivery {
    Respond(u16, String),
    Hang,
    HangUp,
}

impl Answer {
    pub fn json(value: Value) -> Self {
        Self::text(&value.to_string())
    }

    pub fn text(text: &str) -> Self {
        Self::of(Kind::Message(text.into(), Ending::Finished))
    }

    /// This much, and then the length limit.
    pub fn cut_off(text: &str) -> Self {
        Self::of(Kind::Message(text.into(), Ending::CutOff))
    }

    pub fn refusal() -> Self {
        Self::of(Kind::Message(String::new(), Ending::Refused))
    }

    pub fn empty() -> Self {
        Self::text("")
    }

    pub fn status(status: u16) -> Self {
        Self::error(status, "The script says so.")
    }

    /// The API's error document, with this message.
    pub fn error(status: u16, message: &str) -> Self {
        Self::of(Kind::Error(status, message.into()))
    }

    /// A 429.
    pub fn retry_after(seconds: u64) -> Self {
        Self::status(429).header("retry-after", seconds)
    }

    /// Exactly this body, whichever API was called.
    pub fn raw(status: u16, body: impl ToString) -> Self {
        Self::of(Kind::Raw(status, body.to_string()))
    }

    /// Never answers.
    pub fn hang() -> Self {
        Self::of(Kind::Hang)
    }

    /// Closes the connection without a word.
    pub fn hang_up() -> Self {
        Self::of(Kind::HangUp)
    }

    pub fn header(mut self, name: &str, value: impl ToString) -> Self {
        self.headers.push((name.into(), value.to_string()));
        self
    }

    /// Other requests are served meanwhile.
    pub fn after(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    /// Instead of a token for every four bytes of the prompts and the schema, and of the answer.
    pub fn usage(self, input_tokens: u64, output_tokens: u64) -> Self {
        Self { usage: Usage::Given(input_tokens, output_tokens), ..self }
    }

    pub fn without_usage(self) -> Self {
        Self { usage: Usage::Absent, ..self }
    }

    fn of(kind: Kind) -> Self {
        Self { kind, usage: Usage::Estimated, headers: Vec::new(), delay: Duration::ZERO }
    }

    pub(crate) fn delivery(&self, api: Api, seen: Option<&Seen>) -> Delivery {
        match &self.kind {
            Kind::Message(text, ending) => {
                let tokens = |bytes: usize| bytes.div_ceil(4) as u64;
                let sent = |seen: &Seen| seen.instructions.len() + seen.data.len() + seen.schema.to_string().len();
                let usage = match self.usage {
                    Usage::Estimated => Some((tokens(seen.map_or(0, sent)), tokens(text.len()))),
                    Usage::Given(input, output) => Some((input, output)),
                    Usage::Absent => None,
                };
                let mut body = match api {
                    Api::OpenAi => completion(text, *ending, usage),
                    Api::Anthropic => message(text, *ending, usage),
                };
                body["model"] = json!(seen.map(|seen| &seen.model));
                Delivery::Respond(200, body.to_string())
            }
            Kind::Error(status, message) => Delivery::Respond(*status, error(api, *status, message).to_string()),
            Kind::Raw(status, body) => Delivery::Respond(*status, body.clone()),
            Kind::Hang => Delivery::Hang,
            Kind::HangUp => Delivery::HangUp,
        }
    }
}

fn completion(text: &str, ending: Ending, usage: Option<(u64, u64)>) -> Value {
    let refused = ending == Ending::Refused;
    json!({
        "id": "chatcmpl-scripted",
        "object": "chat.completion",
        "choices": [{
            "index": 0,
            "message": {
                "role": "assistant",
                "content": (!refused).then_some(text),
                "refusal": refused.then_some("I can't help with that."),
            },
            "finish_reason": if ending == Ending::CutOff { "length" } else { "stop" },
        }],
        "usage": usage.map(|(input, output)| json!({"prompt_tokens": input, "completion_tokens": output})),
    })
}

fn message(text: &str, ending: Ending, usage: Option<(u64, u64)>) -> Value {
    json!({
        "id": "msg_scripted",
        "type": "message",
        "role": "assistant",
        "content": if text.is_empty() { json!([]) } else { json!([{"type": "text", "text": text}]) },
        "stop_reason": match ending {
            Ending::Finished => "end_turn",
            Ending::CutOff => "max_tokens",
            Ending::Refused => "refusal",
        },
        "usage": usage.map(|(input, output)| json!({"input_tokens": input, "output_tokens": output})),
    })
}

fn error(api: Api, status: u16, message: &str) -> Value {
    let kind = match (api, status) {
        (_, 429) => "rate_limit_error",
        (Api::Anthropic, 401) => "authentication_error",
        (Api::Anthropic, 402) => "billing_error",
        (Api::Anthropic, 403) => "permission_error",
        (Api::Anthropic, 404) => "not_found_error",
        (Api::Anthropic, 529) => "overloaded_error",
        (_, 400..500) => "invalid_request_error",
        (Api::Anthropic, _) => "api_error",
        (Api::OpenAi, _) => "server_error",
    };
    match api {
        Api::OpenAi => json!({"error": {"message": message, "type": kind, "param": null, "code": null}}),
        Api::Anthropic => json!({"type": "error", "error": {"type": kind, "message": message}}),
    }
}
