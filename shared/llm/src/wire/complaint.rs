//! What a server's error means. Its words are searched and then dropped, since they may quote the call.

use serde_json::Value;

use super::Dialect;
use crate::Error;

const OUT_OF_QUOTA: &[&str] =
    &["insufficient_quota", "billing_error", "billing_hard_limit", "credit balance", "api usage limits", "spend_limit"];
const TOO_LONG: &[&str] = &[
    "context_length_exceeded",
    "exceed_context_size",
    "context length",
    "context limit",
    "context size",
    "context window",
    "maximum model length",
    "prompt is too long",
    "request too large",
];
const NO_SUCH_MODEL: &[&str] = &["model_not_found", "deploymentnotfound", "invalid model"];
const FILTERED: &[&str] = &["content_filter", "content_policy_violation", "invalid_prompt"];
const BAD_SCHEMA: &[&str] = &["invalid schema", "format.schema", "schema is too complex", "union types"];
const SYSTEM_ROLE: &[&str] = &["system role", "roles must alternate", "does not support 'system'"];
const STRUCTURED_OUTPUT: &[&str] =
    &["response_format", "response format", "json_schema", "output_config", "output format", "structured output"];

/// It has no `Debug`, so that it cannot be logged.
pub(crate) struct Complaint {
    status: u16,
    words: String,
}

impl Complaint {
    /// Gateways that have already sent a 200 put the error in the body, often with its status as its code.
    pub fn of(status: u16, body: &Value) -> Option<Self> {
        let nested = [&body["error"], &body["choices"][0]["error"]];
        let nested =
            nested.into_iter().find(|error| error.is_object() || error.as_str().is_some_and(|it| !it.is_empty()));
        let succeeded = (200..300).contains(&status);
        if succeeded && nested.is_none() && body["object"] != "error" {
            return None;
        }
        let error = nested.unwrap_or(body);
        let fields = ["type", "code", "param", "message", "detail"].map(|field| &error[field]);
        let words: Vec<_> = fields.into_iter().chain([error]).filter_map(Value::as_str).collect();
        let status = if succeeded { status_within(error).unwrap_or(status) } else { status };
        Some(Self { status, words: words.join(" ").to_lowercase() })
    }

    /// A filter turned the prompt away, which is a refusal by other means.
    pub fn is_refusal(&self) -> bool {
        self.status == 400 && self.mentions(FILTERED)
    }

    /// The dialect without what the server objects to, if that is something that a request can do without.
    pub fn way_around(&self, dialect: Dialect) -> Option<Dialect> {
        let changes = match self.error() {
            // vLLM counts the whole output limit against the context.
            Error::TooLong => vec![(true, Dialect { thinks: false, ..dialect })],
            Error::Rejected(_) => vec![
                (self.mentions(&["max_completion_tokens"]), Dialect { max_completion_tokens: true, ..dialect }),
                (self.mentions(&["temperature"]), Dialect { no_temperature: true, ..dialect }),
                (self.mentions(SYSTEM_ROLE), Dialect { no_system_role: true, ..dialect }),
                (self.mentions(STRUCTURED_OUTPUT), Dialect { schema_in_prompt: true, ..dialect }),
            ],
            _ => return None,
        };
        changes.into_iter().find_map(|(called_for, changed)| (called_for && changed != dialect).then_some(changed))
    }

    pub fn error(&self) -> Error {
        match self.status {
            300..400 => Error::Redirected(self.status),
            402 => Error::OutOfQuota,
            ..500 if self.mentions(OUT_OF_QUOTA) => Error::OutOfQuota,
            401 | 403 | 407 => Error::Denied(self.status),
            404 | 405 => Error::NotFound,
            413 => Error::TooLong,
            // A request above the tokens allowed in a minute can never pass.
            429 if self.mentions(&["request too large"]) => Error::TooLong,
            429 => Error::RateLimited,
            _ if self.mentions(TOO_LONG) => Error::TooLong,
            408 | 409 | 500.. => Error::Unavailable(self.status),
            _ if self.mentions(NO_SUCH_MODEL) => Error::NotFound,
            _ if self.mentions(BAD_SCHEMA) => Error::BadSchema,
            400.. => Error::Rejected(self.status),
            _ => Error::Aborted,
        }
    }

    fn mentions(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.words.contains(phrase))
    }
}

fn status_within(error: &Value) -> Option<u16> {
    let code = &error["code"];
    let code = code.as_u64().and_then(|code| code.try_into().ok()).or_else(|| code.as_str()?.parse().ok());
    code.filter(|code| (400..600).contains(code)).or_else(|| match error["type"].as_str()? {
        "invalid_request_error" => Some(400),
        "authentication_error" => Some(401),
        "permission_error" => Some(403),
        "not_found_error" => Some(404),
        "rate_limit_error" => Some(429),
        "overloaded_error" => Some(529),
        _ => None,
    })
}
