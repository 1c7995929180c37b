//! JSON: one value, a list of them, or one after another as in JSON Lines.

mod conversation;
mod messages;
mod shapes;
mod syntax;
mod value;

use callmem_domain::{Details, Metadata, ReadOptions};
use serde_json::{Deserializer, value::RawValue};

use self::shapes::Item;
pub(crate) use self::value::Json;
use crate::{
    FormatError, Outcomes,
    error::Problem,
    inner::Context,
    limits::{MAX_ITEMS, TOO_MANY_VALUES},
    text::{Lines, is_space},
};

/// Text may begin with a bracket too: `[00:05] Agent: Hello`.
pub(crate) fn recognises(text: &str) -> bool {
    let start = after_comments(text);
    let inside = start.strip_prefix('[').map(str::trim_start);
    let is_list =
        inside.is_some_and(|it| it.is_empty() || it.starts_with(['{', '[', '"', ']']) || one_value(start).is_ok());
    start.starts_with('{') || is_list || has_call_on_a_line(text)
}

pub(crate) fn read(text: &str, context: Context) -> Outcomes {
    let mended = syntax::without_nan(text);
    let text = mended.as_deref().unwrap_or(text);
    let mut items = Vec::new();
    split(text, 1, &mut items)?;
    // Only where each line is a conversation can reading start afresh after broken JSON.
    if items.last().is_some_and(Result::is_err) && has_call_on_a_line(text) {
        items.clear();
        for (index, line) in text.lines().enumerate() {
            split(line, index + 1, &mut items)?;
        }
    }
    items.retain(|item| !item.as_ref().is_ok_and(|(json, _)| json.is_list() && json.items().next().is_none()));
    shapes::read(items, context)
}

pub(crate) fn read_details(text: &str, options: &ReadOptions) -> Result<Details, FormatError> {
    let json = one_value(text)?;
    if !json.is_object() {
        return Err(json.is_not("an object").of("details"));
    } else if conversation::has_turns(json) {
        return Err(Problem::Expected("left out, and appended once the call is open").of("turns"));
    }
    conversation::details(json, options)
}

pub(crate) fn read_metadata(text: &str) -> Result<Metadata, FormatError> {
    let json = one_value(text).map_err(|_| Problem::Expected("a JSON object").of("metadata"))?;
    conversation::metadata(json).map_err(|problem| problem.of("metadata"))
}

fn one_value(text: &str) -> Result<Json<'_>, FormatError> {
    serde_json::from_str(text).map(Json::new).map_err(|error| syntax::explain(&error, text, 1, 0))
}

/// Between values people leave commas, and JSON text sequences put a record separator.
fn is_gap(c: char) -> bool {
    is_space(c) || matches!(c, ',' | '\x1e')
}

fn after_comments(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(is_gap);
        match text.strip_prefix("//") {
            Some(comment) => text = comment.trim_start_matches(|c| c != '\n'),
            None => return text,
        }
    }
}

fn has_call_on_a_line(text: &str) -> bool {
    // An indented line is part of a larger value.
    let is_call = |line: &str| {
        let value = line.trim_matches(is_gap);
        let json = || serde_json::from_str(value).map(Json::new);
        let is_call = |json| conversation::has_turns(json) || !line.starts_with([' ', '\t']) && shapes::is_call(json);
        value.starts_with('{') && json().is_ok_and(is_call)
    };
    !text.trim_start_matches(is_gap).starts_with('[') && text.lines().any(is_call)
}

/// Adds the values in `text`, up to and including any broken one.
fn split<'a>(text: &'a str, first_line: usize, items: &mut Vec<Result<Item<'a>, FormatError>>) -> Result<(), Problem> {
    let text = text.trim_end();
    let mut lines = Lines::new(text, first_line);
    let mut rest = after_comments(text);
    while let Some(value) = Deserializer::from_str(rest).into_iter::<&RawValue>().next() {
        if items.len() == MAX_ITEMS {
            return Err(TOO_MANY_VALUES);
        }
        let json = match value {
            Ok(raw) => Json::new(raw),
            Err(error) => {
                let column = text[..text.len() - rest.len()].rsplit('\n').next().map_or(0, str::len);
                items.push(Err(syntax::explain(&error, rest, lines.of(rest), column)));
                break;
            }
        };
        items.push(Ok((json, lines.of(json.source()))));
        rest = after_comments(&rest[json.source().len()..]);
    }
    Ok(())
}
