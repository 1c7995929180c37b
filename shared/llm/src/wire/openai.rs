//! Chat completions, as OpenAI, Azure, vLLM, llama.cpp and Ollama serve them.

use serde_json::{Value, json};

use super::{Completion, Question, count, has_block, text_of};
use crate::{Ending, Error, Reply, Usage};

pub fn body(question: &Question) -> Value {
    let Question { request, model, dialect, .. } = question;
    let limit = if dialect.max_completion_tokens { "max_completion_tokens" } else { "max_tokens" };
    let (instructions, data) = (question.instructions(), request.data.as_str());
    let messages = if dialect.no_system_role {
        json!([{"role": "user", "content": format!("{instructions}\n\n{data}")}])
    } else {
        json!([{"role": "system", "content": instructions}, {"role": "user", "content": data}])
    };
    let mut body = json!({"model": model, "messages": messages, limit: question.output_limit()});
    if !dialect.schema_in_prompt {
        body["response_format"] =
            json!({"type": "json_schema", "json_schema": {"name": "answer", "strict": true, "schema": request.schema}});
    }
    body
}

pub fn read(body: &Value) -> Result<Completion, Error> {
    let (choice, usage) = (&body["choices"][0], &body["usage"]);
    let (message, content) = (&choice["message"], &choice["message"]["content"]);
    let says = |field: &str| message[field].as_str().is_some_and(|text| !text.trim().is_empty());
    let ending = match choice["finish_reason"].as_str() {
        _ if says("refusal") || has_block(content, "refusal") => Ending::Refused,
        Some("content_filter") => Ending::Refused,
        Some("length" | "model_length") => Ending::CutOff,
        Some("error" | "abort") => Ending::Abandoned,
        _ if message.is_object() => Ending::Finished,
        _ => return Err(Error::Malformed),
    };
    let thought = count(&usage["completion_tokens_details"]["reasoning_tokens"]) > Some(0)
        || says("reasoning_content")
        || says("reasoning")
        || has_block(content, "thinking");
    Ok(Completion { reply: Reply { text: text_of(content), ending, usage: read_usage(usage) }, thought })
}

/// Cached tokens are among the prompt's. Thinking is among the completion's, but some servers put it only in the total.
fn read_usage(usage: &Value) -> Option<Usage> {
    let input_tokens = count(&usage["prompt_tokens"])?;
    let beyond_input = count(&usage["total_tokens"]).unwrap_or(0).saturating_sub(input_tokens);
    Some(Usage { input_tokens, output_tokens: count(&usage["completion_tokens"])?.max(beyond_input) })
}
