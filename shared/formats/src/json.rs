//! callmem's own form: one conversation, a list of them, or one after another as in JSON Lines.

mod conversation;
mod syntax;
mod value;

use callmem_domain::{Details, Metadata, ReadOptions};
use serde_json::{Deserializer, value::RawValue};

use self::value::Json;
use crate::{
    Format, FormatError, Reading,
    error::Problem,
    limits::MAX_ITEMS,
    text::{Lines, is_space},
};

/// What stands where a conversation should, and its line.
type Item<'a> = Result<(Json<'a>, usize), FormatError>;

const TOO_MANY: Problem = Problem::TooLarge(MAX_ITEMS, "conversations in a file");

pub(crate) fn recognises(text: &str) -> bool {
    text.trim_start_matches(is_gap).starts_with(['{', '[']) || is_line_by_line(text)
}

pub(crate) fn read(text: &str, options: &ReadOptions) -> Result<Vec<Result<Reading, FormatError>>, FormatError> {
    let mut items = Vec::new();
    split(text, 1, &mut items)?;
    // Only where each line is a conversation can reading start afresh after broken JSON.
    if items.last().is_some_and(Result::is_err) && is_line_by_line(text) {
        items.clear();
        for (index, line) in text.lines().enumerate() {
            split(line, index + 1, &mut items)?;
        }
    }
    let read = |(json, line)| {
        Ok(Reading { format: Format::Callmem, transcript: conversation::read(json, line, options)?, undated: None })
    };
    Ok(items.into_iter().map(|item| item.and_then(read)).collect())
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

fn is_line_by_line(text: &str) -> bool {
    let is_conversation = |line: &str| {
        let line = line.trim_matches(is_gap);
        line.starts_with('{') && serde_json::from_str(line).is_ok_and(|raw| conversation::has_turns(Json::new(raw)))
    };
    !text.trim_start_matches(is_gap).starts_with('[') && text.lines().any(is_conversation)
}

/// Adds the values in `text`, and the members of those that are lists, up to and including any broken one.
fn split<'a>(text: &'a str, first_line: usize, items: &mut Vec<Item<'a>>) -> Result<(), FormatError> {
    let text = text.trim_end();
    let mut lines = Lines::new(text, first_line);
    let mut rest = text.trim_start_matches(is_gap);
    while let Some(value) = Deserializer::from_str(rest).into_iter::<&RawValue>().next() {
        let room = MAX_ITEMS.checked_sub(items.len()).filter(|&room| room > 0).ok_or(TOO_MANY)?;
        let json = match value {
            Ok(raw) => Json::new(raw),
            Err(error) => {
                let column = text[..text.len() - rest.len()].rsplit('\n').next().map_or(0, str::len);
                items.push(Err(syntax::explain(&error, rest, lines.of(rest), column)));
                break;
            }
        };
        let members = if json.is_list() { json.members(room).ok_or(TOO_MANY)? } else { vec![json] };
        items.extend(members.into_iter().map(|json| Ok((json, lines.of(json.source())))));
        rest = rest[json.source().len()..].trim_start_matches(is_gap);
    }
    Ok(())
}
