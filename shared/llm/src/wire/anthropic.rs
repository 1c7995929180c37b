//! Anthropic's messages.

use serde_json::{Value, json};

use super::{Completion, Question, count, has_block, text_of};
use crate::{Ending, Error, Reply, Usage};

pub fn body(question: &Question) -> Value {
    let Question { request, model, dialect, .. } = question;
    let mut body = json!({
        "model": model,
        "system": question.instructions(),
        "messages": [{"role": "user", "content": request.data}],
        "max_tokens": question.output_limit(),
    });
    if !dialect.schema_in_prompt {
        let mut schema = request.schema.clone();
        untype_nullable_enums(&mut schema);
        body["output_config"] = json!({"format": {"type": "json_schema", "schema": schema}});
    }
    body
}

/// OpenAI wants a list of types beside an enum that may be null. Anthropic rejects one, and its SDK drops it.
fn untype_nullable_enums(schema: &mut Value) {
    match schema {
        Value::Object(keywords) => {
            if ["enum", "type"].iter().all(|&keyword| keywords.get(keyword).is_some_and(Value::is_array)) {
                keywords.remove("type");
            }
            keywords.values_mut().for_each(untype_nullable_enums);
        }
        Value::Array(schemas) => schemas.iter_mut().for_each(untype_nullable_enums),
        _ => {}
    }
}

pub fn read(body: &Value) -> Result<Completion, Error> {
    let (content, usage) = (&body["content"], &body["usage"]);
    let ending = match body["stop_reason"].as_str() {
        Some("refusal") => Ending::Refused,
        Some("max_tokens" | "model_context_window_exceeded") => Ending::CutOff,
        Some("schema_enforcement_failed" | "server_timeout" | "pause_turn") => Ending::Abandoned,
        _ if content.is_array() => Ending::Finished,
        _ => return Err(Error::Malformed),
    };
    let thought = has_block(content, "thinking") || has_block(content, "redacted_thinking");
    Ok(Completion { reply: Reply { text: text_of(content), ending, usage: read_usage(usage) }, thought })
}

/// `input_tokens` leaves out those that were written to the cache or read from it.
fn read_usage(usage: &Value) -> Option<Usage> {
    let cached = ["cache_creation_input_tokens", "cache_read_input_tokens"].iter().filter_map(|&it| count(&usage[it]));
    let input_tokens = count(&usage["input_tokens"])? + cached.sum::<u64>();
    Some(Usage { input_tokens, output_tokens: count(&usage["output_tokens"])? })
}
