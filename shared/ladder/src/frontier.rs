//! The frontier's work: some tasks on one chunk, done again. It gives quotes, and only those that align are kept.

mod lessons;
mod prompt;

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
};

use callmem_domain::{Candidate, Field, Handover, Measure, Record, RecordType, Span, Tier};
use callmem_extraction::{Extractor, SettingsError};
pub use lessons::{Lesson, Lessons};
pub(crate) use prompt::count_whole;
pub use prompt::{PROMPT, request};
use serde::Deserialize;
use serde_json::Value;

use crate::{
    Errand, Reading,
    align::Folded,
    chunk::Chunk,
    custom,
    errand::Load,
    question::{self, is_open, open_fields, topic_named},
    snippet::Snippet,
};

/// What its calls are logged as.
pub const TASK: &str = "fallback";

/// An LLM gives no score. This one is below a rule's and above the encoder's doubt.
const SCORE: f32 = 0.9;
/// For one task on one chunk. Any more are dropped.
const MOST_QUOTES: usize = 500;
const LONGEST_QUOTE_BYTES: usize = 8000;

/// A list of quotes under each task's name.
#[derive(Clone, Debug, Deserialize)]
pub struct Reply(HashMap<String, Value>);

#[derive(Deserialize)]
struct Quote {
    quote: String,
    line: Option<usize>,
    right_after: Option<String>,
    topic: Option<String>,
    value: Option<String>,
    /// Read apart, so that a malformed one does not cost the quote.
    #[serde(default)]
    fields: Value,
}

/// What came of the quotes for one task.
struct Answer {
    found: Vec<Record>,
    /// For each quote that gave no record, its line if it named one.
    missed: Vec<Option<usize>>,
}

impl Reply {
    fn quotes(&self, task: RecordType) -> Option<&[Value]> {
        self.0.get(task.as_str())?.as_array().map(Vec::as_slice)
    }
}

impl Answer {
    /// None if there are quotes, and none is in the text.
    fn of(
        task: RecordType,
        given: &[Value],
        (chunk, lines): (&Chunk, &[Folded]),
        how: (&Extractor, &Reading),
    ) -> Option<Self> {
        let (placed, mut missed) = place(given, lines);
        if placed.is_empty() && !given.is_empty() {
            return None;
        }
        let found = records(task, &placed, chunk, how);
        let is_unused = |span: &Span| !found.iter().any(|record| record.span.overlaps(chunk.in_call(*span)));
        missed.extend(placed.iter().map(|&(span, _)| span).filter(is_unused).map(|span| Some(span.turn)));
        Some(Self { found, missed })
    }
}

/// Puts what the frontier found in place of what was unsettled or provisional. A task that it failed keeps the
/// records that it had, and becomes a gap. A value that it got wrong is no gap but stays unsettled, since there is
/// nobody else to ask and a retry would only buy the same answer.
pub fn conclude(mut errand: Errand, reply: Result<Reply, String>) -> Result<Handover<Errand>, SettingsError> {
    let (rules, mut handover) = (errand.rules()?, Handover::default());
    let (reading, load) = (&errand.reading, &mut errand.loads[0]);
    let lines = folded(&load.chunk);
    for task in Vec::from_iter(load.tasks.keys().copied()) {
        let given = reply.as_ref().map_err(String::as_str);
        let given = given.and_then(|reply| reply.quotes(task).ok_or("the frontier tier's answer left it out"));
        let done = given.and_then(|given| {
            let Some(Answer { found, missed }) = Answer::of(task, given, (&load.chunk, &lines), (&rules, reading))
            else {
                handover.tally.add(Measure::DroppedQuotes, given.len());
                return Err("none of the frontier tier's quotes is in the text");
            };
            handover.tally.add(Measure::DroppedQuotes, missed.len());
            handover.tally.add(Measure::RejectedAnswers, found.iter().filter(|it| is_open(it, reading)).count());
            replace(load, task, found, &missed, reading);
            Ok(())
        });
        match done {
            Ok(()) => drop(load.tasks.remove(&task)),
            Err(reason) => load.fail(task, reason),
        }
    }
    errand.end(&mut handover);
    Ok(handover)
}

fn folded(chunk: &Chunk) -> Vec<Folded> {
    chunk.pieces.iter().map(|piece| Folded::new(&piece.chars())).collect()
}

/// The quotes that align, each with a span that counts the chunk's pieces, and the line that each of the others named.
fn place(given: &[Value], lines: &[Folded]) -> (Vec<(Span, Quote)>, Vec<Option<usize>>) {
    let (mut placed, mut missed) = (Vec::<(Span, Quote)>::new(), Vec::new());
    for (number, quote) in given.iter().enumerate() {
        let is_usable = |quote: &Quote| number < MOST_QUOTES && quote.quote.len() <= LONGEST_QUOTE_BYTES;
        let Some(quote) = Quote::deserialize(quote).ok().filter(is_usable) else {
            missed.push(None);
            continue;
        };
        let in_line = |turn: usize| {
            let places = lines.get(turn).map(|line| line.occurrences(&quote.quote)).unwrap_or_default();
            places.into_iter().map(move |place| Span { turn, start: place.start, end: place.end })
        };
        let mut places: Vec<Span> = quote.line.into_iter().flat_map(in_line).collect();
        if places.is_empty() {
            // A wrong line number is forgiven where it leaves no doubt.
            places = (0..lines.len()).flat_map(in_line).collect();
            places.truncate(usize::from(places.len() == 1));
        }
        // Failing the words before it, a phrase that is quoted again means its next occurrence.
        let lead = quote.right_after.as_deref().unwrap_or_default();
        let is_taken = |span: &Span| placed.iter().any(|(other, _)| other == span);
        let best = places.into_iter().min_by_key(|it| (Reverse(lines[it.turn].follows(it.start, lead)), is_taken(it)));
        match best {
            Some(span) => placed.push((span, quote)),
            None => missed.push(quote.line),
        }
    }
    (placed, missed)
}

/// The rules give the values. The frontier's own count only where they cannot, and are held to the words.
fn records(
    kind: RecordType,
    placed: &[(Span, Quote)],
    chunk: &Chunk,
    (rules, reading): (&Extractor, &Reading),
) -> Vec<Record> {
    let candidate = |(span, quote): &(Span, Quote)| {
        let topic = quote.topic.as_deref().and_then(topic_named).filter(|_| kind == RecordType::Request);
        Candidate { kind, span: *span, score: SCORE, topic, doubtful: false, provisional: false }
    };
    let turns: Vec<_> = chunk.pieces.iter().map(|piece| piece.as_turn()).collect();
    let mut records = rules.assemble(&turns, &Vec::from_iter(placed.iter().map(candidate)), reading.started_at);
    for record in &mut records {
        let quote = placed.iter().find(|(span, _)| span.overlaps(record.span));
        let value = quote.and_then(|(_, quote)| quote.value.as_deref()).filter(|value| !value.trim().is_empty());
        (record.span, record.tier) = (chunk.in_call(record.span), Tier::Frontier);
        for field in Vec::from_iter(open_fields(record, reading).filter(|&field| field != Field::Topic)) {
            question::settle(record, field, value, &Snippet::of(chunk, record, field), (rules, reading));
        }
        let fields = quote.and_then(|(_, quote)| BTreeMap::deserialize(&quote.fields).ok());
        custom::settle(record, &fields.unwrap_or_default(), chunk, reading);
    }
    records
}

/// In a line of which a quote was `missed`, the frontier did see something, so the encoder's records there stand.
fn replace(load: &mut Load, task: RecordType, found: Vec<Record>, missed: &[Option<usize>], reading: &Reading) {
    let is_replaced = |record: &mut Record| {
        let is_unsure = record.kind == task && (record.provisional || is_open(record, reading));
        let stands = || {
            missed.contains(&Some(load.chunk.locate(record.span).0))
                && !found.iter().any(|it| it.span.overlaps(record.span))
        };
        is_unsure && !stands()
    };
    let unsure: Vec<Record> = load.records.extract_if(.., is_replaced).collect();
    for mut record in found {
        let is_same =
            |other: &Record| (other.kind, other.topic) == (task, record.topic) && other.span.overlaps(record.span);
        if !load.records.iter().any(is_same) {
            // How the words were said is the encoder's to tell.
            record.stance = unsure.iter().find(|old| is_same(old)).and_then(|old| old.stance.clone());
            load.records.push(record);
        }
    }
}
