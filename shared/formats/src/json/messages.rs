//! Chat messages, as OpenAI's and Anthropic's APIs take them, and other objects that each say who said what.

use super::{Json, shapes::Item};
use crate::{
    Format, FormatError, Outcomes, dates,
    details::{Names, rank},
    draft::{END, START, Voice},
    error::Problem,
    fields::Fields,
    inner::Context,
    rows::{CALL_ID, Calls, TEXT, WHOLE},
};

/// Roles and types of messages that nobody in the call said.
const UNSPOKEN: Names = &[
    "system",
    "developer",
    "tool",
    "function",
    "function_call",
    "function_call_output",
    "reasoning",
    "thinking",
    "tool_call",
    "tool_call_result",
    "tool_result",
    "tool_use",
];

pub(super) fn recognises(message: &Fields) -> bool {
    let message = message.inside("message");
    let is_text = |names| message.json(names).is_some_and(Json::is_string);
    let has_parts = message.has(["content", "parts", "tool_calls"]) && message.has(["role", "author"]);
    has_parts || is_text(WHOLE) || is_text(&["text"]) || is_text(TEXT) && (has_voice(&message) || is_timed(&message))
}

pub(super) fn read(items: &[Item], context: Context) -> Outcomes {
    let times = items.iter().filter_map(|item| Fields::of(item.0).time(START)?.0.text().ok());
    let options = dates::informed_by(context.options, times);
    // Alone, `{"text": …}` is what Whisper's API answers with by default.
    let is_alone = matches!(items, [(only, _)] if !has_voice(&Fields::of(*only)));
    let mut calls = Calls::new(if is_alone { Format::Whisper } else { Format::Chat }, &options);
    for &(json, line) in items {
        let outer = Fields::of(json);
        let message = outer.inside("message");
        let Voice { speaker, role, .. } = Voice::of(&message);
        if [role.or(speaker), message.label("type")].iter().flatten().any(|kind| rank(UNSPOKEN, kind).is_some()) {
            continue;
        }
        let text = text(&message);
        let may_be_whole = !is_timed(&message) && (message.has(WHOLE) || !has_voice(&message) && is_alone);
        let inner = text.as_ref().ok().filter(|_| may_be_whole).map_or(Ok(None), |text| context.read_inner(text));
        if may_be_whole && (!has_voice(&message) || !matches!(inner, Ok(None))) {
            let id = message.label(CALL_ID).or_else(|| message.label("id"));
            calls.add_whole(id, line, &message, text.and_then(|text| Ok((text, inner?))))?;
        } else {
            calls.add(outer.label(CALL_ID), line, |draft| draft.add_row(&message, &text?))?;
        }
    }
    Ok(calls.finish())
}

fn has_voice(message: &Fields) -> bool {
    Voice::of(message) != Voice::default()
}

fn is_timed(message: &Fields) -> bool {
    message.time(END).is_some() && message.time(START).is_some()
}

/// Of a list of parts, those that are words: not images, thoughts, or calls to tools.
fn text(message: &Fields) -> Result<String, FormatError> {
    let Some(content) = message.json(TEXT).or_else(|| message.json("parts")) else {
        let is_event = message.has(["tool_calls", "function_call", "type", "attachments"]);
        let said = message.label("refusal").or_else(|| message.object("audio").label("transcript"));
        return said.or(is_event.then(String::new)).ok_or(Problem::Missing.of("text"));
    };
    if !content.is_list() && !content.is_object() {
        return Ok(message.text(TEXT)?.unwrap_or_default().into());
    }
    let list = Fields::of(content).json("parts").unwrap_or(content);
    let mut text = String::new();
    for part in list.items().chain(list.is_object().then_some(list)) {
        let fields = Fields::of(part);
        let is_unspoken = fields.label("type").is_some_and(|kind| rank(UNSPOKEN, &kind).is_some());
        let words = fields.inside("text").json(["text", "value", "transcript", "refusal"]).unwrap_or(part);
        if words.is_string() && !is_unspoken && !fields.is("thought", "true") {
            text.extend([&words.string().map_err(|problem| problem.of("text"))?, "\n"]);
        }
    }
    Ok(text)
}
