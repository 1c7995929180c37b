//! What an LLM may be asked of a record, and what is done with its answer.

use callmem_domain::{Field, Record, RecordType, Topic};
use callmem_extraction::{Extractor, Proposed};

use crate::{Reading, custom, snippet::Snippet};

/// The unsettled fields that some tier could settle. In an undated call, none can tell which day "Friday" is.
pub fn open_fields<'a>(record: &'a Record, reading: &'a Reading) -> impl Iterator<Item = Field> + 'a {
    record.unsettled.iter().copied().filter(|&field| match (field, value_type(record.kind)) {
        (Field::Type | Field::Topic | Field::Fields, _) => true,
        (Field::Value | Field::Due, Some(RecordType::Date)) => reading.started_at.is_some(),
        (Field::Value | Field::Due, kind) => kind.is_some(),
    })
}

/// The questions about a record: one for each open field, and for each field of a tenant's own task by its name.
pub fn asked_of<'a>(record: &'a Record, reading: &'a Reading) -> impl Iterator<Item = (Field, Option<&'a String>)> {
    let named = custom::fields_of(record, reading).filter(|_| record.unsettled.contains(&Field::Fields));
    let built_in = open_fields(record, reading).filter(|&field| field != Field::Fields);
    built_in.map(|field| (field, None)).chain(named.map(|(name, _)| (Field::Fields, Some(name))))
}

pub fn is_open(record: &Record, reading: &Reading) -> bool {
    open_fields(record, reading).next().is_some()
}

/// The type of the value that an LLM may give a record: for a commitment, the date that it is due.
pub fn value_type(kind: RecordType) -> Option<RecordType> {
    use RecordType::*;
    match kind {
        Phone | Email | Money | Date | Time => Some(kind),
        Commitment => Some(Date),
        _ => None,
    }
}

/// Settles a value, a due date or a topic, and says whether it did. No `answer` means that the words do not tell.
pub fn settle(
    record: &mut Record,
    field: Field,
    answer: Option<&str>,
    snippet: &Snippet,
    (rules, reading): (&Extractor, &Reading),
) -> bool {
    let ground = |value| {
        // A promise's date is often in the rest of its sentence.
        let said = if field == Field::Due { snippet.own() } else { record.text.clone() };
        let (kind, started_at) = (record.kind, reading.started_at);
        rules.ground(Proposed { kind, value, said: &said, snippet: &snippet.whole(), started_at })
    };
    match (field, answer, answer.map(ground)) {
        (Field::Value | Field::Due | Field::Topic, None, _) => {}
        (Field::Value, _, Some(Some(value))) => record.value = Some(value),
        (Field::Due, _, Some(Some(due))) => record.due = Some(due.parse().ok()),
        (Field::Topic, Some(topic), _) if let Some(topic) = topic_named(topic) => record.topic = Some(topic),
        _ => return false,
    }
    record.unsettled.retain(|&other| other != field);
    true
}

pub fn topic_named(name: &str) -> Option<Topic> {
    name.trim().to_lowercase().parse().ok()
}
