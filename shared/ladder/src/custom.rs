//! A tenant's own tasks: how a prompt explains one, and what is believed of its fields.

use std::collections::BTreeMap;

use callmem_domain::{Example, Field, Record, Task, TaskField, object_schema};
use callmem_extraction::has_placeholder;
use serde_json::{Map, Value, json};

use crate::{
    Reading,
    align::Folded,
    chunk::{Chunk, Piece},
    snippet::one_line,
};

const LONGEST_WORDS_BYTES: usize = 300;

/// The definition, on lines that no text of it can end.
pub fn explain(task: &Task) -> String {
    let fields = task.fields.iter().map(|(name, field)| format!("\n  `fields.{name}`: {}, or empty", form(field)));
    let examples = task.examples.iter().map(|Example { text, quote, fields }| {
        let answer = match quote {
            None => "nothing".into(),
            Some(quote) if fields.is_empty() => json!({"quote": quote}).to_string(),
            Some(quote) => json!({"quote": quote, "fields": fields}).to_string(),
        };
        format!("\n  In {}: {answer}", json!(text))
    });
    [format!("\n{}: {}", task.name, meaning(task))].into_iter().chain(fields).chain(examples).collect()
}

pub fn meaning(task: &Task) -> String {
    one_line(task.description.trim())
}

/// What a field means, and what it can be.
pub fn form(TaskField { description, values }: &TaskField) -> String {
    let choices =
        if values.is_empty() { "words copied from the call".into() } else { format!("one of {}", json!(values)) };
    format!("{}; {choices}", one_line(description.trim().trim_end_matches('.')))
}

/// An empty string stands for null, since the APIs limit how many unions a schema has.
pub fn schema(task: &Task) -> Value {
    let shape = |TaskField { values, .. }: &TaskField| match values.is_empty() {
        true => json!({"type": "string"}),
        false => json!({"type": "string", "enum": Vec::from_iter(values.iter().map(String::as_str).chain([""]))}),
    };
    object_schema(Map::from_iter(task.fields.iter().map(|(name, field)| (name.clone(), shape(field)))).into())
}

/// The fields that a record's task has.
pub fn fields_of<'a>(
    record: &Record,
    reading: &'a Reading,
) -> impl Iterator<Item = (&'a String, &'a TaskField)> + use<'a> {
    reading.definition(record.kind).into_iter().flat_map(|task| &task.fields)
}

/// Gives the record the answers that hold up, and says how many did. It is unsettled unless each field has one.
/// An empty answer, or a vendor's placeholder, means that the call does not tell.
pub fn settle(
    record: &mut Record,
    answers: &BTreeMap<String, Option<String>>,
    chunk: &Chunk,
    reading: &Reading,
) -> usize {
    let (mut taken, mut is_settled) = (0, true);
    for (name, field) in fields_of(record, reading) {
        match answers.get(name).map(|answer| answer.as_deref().unwrap_or_default().trim()) {
            Some(answer) if answer.is_empty() || has_placeholder(answer) => _ = record.fields.remove(name),
            Some(answer) if let Some(value) = grounded(field, answer, record, chunk) => {
                record.fields.insert(name.clone(), value);
            }
            _ => {
                is_settled = false;
                continue;
            }
        }
        taken += 1;
    }
    record.unsettled.retain(|&field| field != Field::Fields);
    record.unsettled.extend((!is_settled).then_some(Field::Fields));
    taken
}

/// The listed value, or the call's own spelling of the words, from the line nearest to the record that has them.
fn grounded(field: &TaskField, answer: &str, record: &Record, chunk: &Chunk) -> Option<String> {
    /// In lines. A detail is often given in answer to the next question.
    const REACH: usize = 4;
    if !field.values.is_empty() {
        return field.listed(answer).cloned();
    }
    let own = chunk.locate(record.span).0;
    let near = (0..=REACH).flat_map(|away| [own.checked_sub(away), (away > 0).then_some(own + away)]).flatten();
    let words_in = |piece: &Piece| {
        let chars = piece.chars();
        Folded::new(&chars).occurrences(answer).pop().map(|place| String::from_iter(&chars[place]))
    };
    near.filter_map(|at| chunk.pieces.get(at)).filter(|_| answer.len() <= LONGEST_WORDS_BYTES).find_map(words_in)
}
