//! A request, and what each API demands of it.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::{http::Request, schema};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    OpenAi,
    Anthropic,
}

#[derive(Clone, Debug)]
pub struct Seen {
    pub api: Api,
    pub model: String,
    /// The system prompt.
    pub instructions: String,
    /// The user's message.
    pub data: String,
    /// Null if no structured output was asked for.
    pub schema: Value,
    pub max_output_tokens: Option<u64>,
    /// The path and the query.
    pub target: String,
    /// By their names in lower case.
    pub headers: BTreeMap<String, String>,
    pub body: Value,
}

impl Api {
    pub const ALL: [Self; 2] = [Self::OpenAi, Self::Anthropic];

    /// As the `api` setting has it.
    pub fn name(self) -> &'static str {
        match self {
            Self::OpenAi => "openai",
            Self::Anthropic => "anthropic",
        }
    }

    pub(crate) fn served_at(request: &Request) -> Option<Self> {
        let path = request.target.split('?').next().filter(|_| request.method == "POST")?;
        let on_azure = path.starts_with("/openai/") && path.ends_with("/chat/completions");
        match path {
            "/v1/chat/completions" => Some(Self::OpenAi),
            "/v1/messages" => Some(Self::Anthropic),
            _ => on_azure.then_some(Self::OpenAi),
        }
    }

    fn parameters(self) -> &'static [&'static str] {
        match self {
            Self::OpenAi => &["max_completion_tokens", "reasoning_effort", "response_format", "seed", "store"],
            Self::Anthropic => &["output_config", "system", "thinking"],
        }
    }
}

impl Seen {
    /// Otherwise the status and the message that the API would answer with.
    pub(crate) fn check(api: Api, request: Request) -> Result<Self, (u16, String)> {
        if api == Api::Anthropic && !request.headers.contains_key("x-api-key") {
            return Err((401, "x-api-key header is required".into()));
        }
        Self::read(api, request).map_err(|why| (400, why))
    }

    fn read(api: Api, Request { target, headers, body, .. }: Request) -> Result<Self, String> {
        let header = |name: &str| headers.get(name).map_or("", String::as_str);
        require(header("content-type").starts_with("application/json"), "the content type must be application/json")?;
        let body: Value = serde_json::from_slice(&body).map_err(|_| "the body is not valid JSON")?;
        for name in body.as_object().ok_or("the body must be an object")?.keys() {
            let mut known = ["model", "messages", "max_tokens", "temperature", "stream"].iter().chain(api.parameters());
            require(known.any(|known| known == name), &format!("Unrecognized request argument supplied: {name}"))?;
        }
        let model = body["model"].as_str().filter(|model| !model.is_empty()).ok_or("model: Field required")?;
        let limits = ["max_tokens", "max_completion_tokens"].map(|name| body.get(name));
        require(limits.contains(&None), "only one limit on the output may be set")?;
        let limit = limits.into_iter().flatten().next();
        let limit = limit.map(|limit| limit.as_u64().filter(|&n| n > 0).ok_or("the output limit must be 1 or more"));
        let max_output_tokens = limit.transpose()?;

        let messages = body["messages"].as_array().ok_or("messages: Field required")?;
        let said = |role: &str| -> String {
            let of_role = messages.iter().filter(|message| message["role"] == role);
            of_role.filter_map(|message| message["content"].as_str()).collect()
        };
        let data = said("user");
        let (instructions, schema) = match api {
            Api::OpenAi => (said("system"), openai_schema(&body["response_format"])?),
            Api::Anthropic => {
                require(header("anthropic-version") == "2023-06-01", "anthropic-version: header is required")?;
                require(max_output_tokens.is_some(), "max_tokens: Field required")?;
                require(said("system").is_empty(), "messages: Unexpected role \"system\"")?;
                require(!data.trim().is_empty(), "messages: text content blocks must contain non-whitespace text")?;
                let system = body["system"].as_str().unwrap_or_default();
                (system.to_owned(), anthropic_schema(&body["output_config"]["format"])?)
            }
        };
        Ok(Self { api, model: model.into(), instructions, data, schema, max_output_tokens, target, headers, body })
    }
}

fn openai_schema(format: &Value) -> Result<Value, String> {
    let named = &format["json_schema"];
    if !format.is_null() {
        let is_name = |name: &str| {
            (1..=64).contains(&name.len()) && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
        };
        require(format["type"] == "json_schema", "Invalid schema: its type must be json_schema")?;
        require(named["name"].as_str().is_some_and(is_name), "Invalid schema: it needs a name")?;
        schema::check(Api::OpenAi, &named["schema"])
            .map_err(|why| format!("Invalid schema for response_format {}: {why}", named["name"]))?;
    }
    Ok(named["schema"].clone())
}

fn anthropic_schema(format: &Value) -> Result<Value, String> {
    if !format.is_null() {
        require(format["type"] == "json_schema", "output_config.format.schema: its type must be json_schema")?;
        schema::check(Api::Anthropic, &format["schema"])
            .map_err(|why| format!("output_config.format.schema: {why}"))?;
    }
    Ok(format["schema"].clone())
}

pub(crate) fn require(holds: bool, otherwise: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

/// The questions of a residue request, in the order of their ids: each as `place?` or `time=`, with its marked words.
pub fn residue_questions(data: &str) -> Vec<(String, String)> {
    let (mut heading, mut questions) = ("", Vec::new());
    for line in data.lines() {
        match line.split(['[', ']']).nth(1) {
            Some(words) => questions.push((heading.into(), words.into())),
            None => heading = line.split(' ').next().unwrap_or_default(),
        }
    }
    questions
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn status(api: Api, without_header: &str, body: &Value) -> u16 {
        let all = [("content-type", "application/json"), ("x-api-key", "key"), ("anthropic-version", "2023-06-01")];
        let kept = all.into_iter().filter(|&(name, _)| name != without_header);
        let headers = kept.map(|(name, value)| (name.into(), value.into())).collect();
        let request = Request { method: "POST".into(), target: String::new(), headers, body: body.to_string().into() };
        Seen::check(api, request).map_or_else(|(status, _)| status, |_| 200)
    }

    #[test]
    fn turns_away_what_the_apis_would() {
        let good = json!({"model": "small", "max_tokens": 9, "messages": [{"role": "user", "content": "Hello"}]});
        for (header, statuses) in
            [("content-type", [400; 2]), ("anthropic-version", [200, 400]), ("x-api-key", [200, 401])]
        {
            assert_eq!(Api::ALL.map(|api| status(api, header, &good)), statuses, "{header}");
        }
        for (name, value, statuses) in [
            ("temperature", json!(0), [200; 2]),
            ("system", json!("Be brief."), [400, 200]),
            ("messages", json!([{"role": "system", "content": "Be brief."}, good["messages"][0]]), [200, 400]),
            ("max_tokens", json!(0), [400; 2]),
            ("max_completion_tokens", json!(9), [400; 2]),
            ("model", json!(""), [400; 2]),
        ] {
            let mut body = good.clone();
            body[name] = value;
            assert_eq!(Api::ALL.map(|api| status(api, "", &body)), statuses, "{name}");
        }
    }
}
