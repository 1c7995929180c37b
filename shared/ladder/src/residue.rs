//! The budget tier's work: one question for each unsettled field, each with its snippet.

mod prompt;

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    ops::Range,
};

use callmem_domain::{Candidate, Cause, Field, Handover, Measure, Record, RecordType, Span, Tier};
use callmem_extraction::{Extractor, SettingsError};
pub use prompt::{PROMPT, request};
use serde::Deserialize;
use serde_json::Value;

use crate::{
    Errand, Reading,
    align::Folded,
    chunk::Chunk,
    custom,
    errand::Load,
    question::{self, asked_of, is_open},
    snippet::Snippet,
};

/// What its calls are logged as.
pub const TASK: &str = "residue";

/// A quote that adds more to a name or a value is the sentence around it.
const MOST_ADDED_WORDS: usize = 5;

/// Each answer is read by itself, so that a malformed one spoils no other.
#[derive(Clone, Debug, Deserialize)]
pub struct Reply {
    answers: Vec<Value>,
}

#[derive(Deserialize)]
struct Answer {
    id: usize,
    /// Null is an answer, and to leave it out is none.
    #[serde(deserialize_with = "Option::deserialize")]
    is: Option<String>,
}

/// One field of one record. Its id is its place among the errand's questions, from 1.
struct Question {
    load: usize,
    record: usize,
    /// Later records that look like pieces of the same event. They are asked about with it, and end in it.
    fragments: Vec<usize>,
    kind: RecordType,
    field: Field,
    /// Which of its fields, for a tenant's own task.
    name: Option<String>,
    snippet: Snippet,
}

enum Verdict {
    Settled,
    /// The record is not of its type.
    Struck,
    Rejected,
}

fn questions(errand: &Errand) -> Vec<Question> {
    let mut questions: Vec<Question> = Vec::new();
    for (load, work) in errand.loads.iter().enumerate() {
        let first = questions.len();
        for (number, record) in work.records.iter().enumerate() {
            let is_fragment = record.kind.is_event() && record.unsettled.contains(&Field::Type);
            let (piece, marked) = work.chunk.locate(record.span);
            let same_clause =
                questions[first..].iter_mut().rev().take_while(|it| it.snippet.piece == piece).find(|it| {
                    (it.kind, it.field, work.records[it.record].topic) == (record.kind, Field::Type, record.topic)
                        && marked.start < it.snippet.shown.end
                });
            if let Some(question) = same_clause.filter(|_| is_fragment) {
                question.fragments.push(number);
                question.snippet.mark_up_to(marked.end);
                continue;
            }
            questions.extend(asked_of(record, &errand.reading).map(|(field, name)| {
                let (snippet, name) = (Snippet::of(&work.chunk, record, field), name.cloned());
                Question { load, record: number, fragments: Vec::new(), kind: record.kind, field, name, snippet }
            }));
        }
    }
    // Those that are asked alike stand together, under one heading.
    questions.sort_by_key(|question| (question.kind, question.field, question.name.clone(), question.snippet.speaker));
    questions
}

/// Applies the answers that hold up. A task that is still in doubt goes to the frontier or, if `frontier` says why
/// there is none, becomes a gap.
pub fn conclude(
    mut errand: Errand,
    reply: Result<Reply, String>,
    frontier: Result<(), String>,
) -> Result<Handover<Errand>, SettingsError> {
    let mut handover = Handover::default();
    let failure = match reply {
        Ok(reply) => {
            handover.tally.add(Measure::RejectedAnswers, apply(&mut errand, reply)?);
            "the budget tier's answer was missing or not grounded".into()
        }
        Err(failure) => failure,
    };
    let why = frontier.as_ref().err().map_or(failure.clone(), |absent| format!("{failure}, and {absent}"));
    for load in &mut errand.loads {
        let open = load.records.iter().filter(|record| is_open(record, &errand.reading));
        load.tasks = open.map(|record| (record.kind, why.clone())).collect();
    }
    if frontier.is_ok() {
        for load in errand.loads {
            load.fall_back(&errand.reading, |_| Cause::ResidueFailed, &mut handover);
        }
    } else {
        errand.end(&mut handover);
    }
    Ok(handover)
}

/// Gives how many answers were rejected.
fn apply(errand: &mut Errand, reply: Reply) -> Result<usize, SettingsError> {
    let (rules, questions, given) = (errand.rules()?, questions(errand), reply.answers.len());
    let mut by_id: HashMap<usize, Vec<Option<String>>> = HashMap::new();
    for answer in reply.answers.into_iter().filter_map(|answer| Answer::deserialize(answer).ok()) {
        by_id.entry(answer.id).or_default().push(answer.is);
    }

    let (mut taken, mut struck) = (0, BTreeSet::new());
    let mut fields: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
    for (id, question) in (1..).zip(&questions) {
        // Two answers that differ are no answer.
        let Some(answers) = by_id.get(&id).filter(|all| all.iter().all(|answer| *answer == all[0])) else { continue };
        if let Some(name) = &question.name {
            fields.entry((question.load, question.record)).or_default().insert(name.clone(), answers[0].clone());
            continue;
        }
        let load = &mut errand.loads[question.load];
        let record = &mut load.records[question.record];
        match judge(record, question, answers[0].as_deref(), &load.chunk, (&rules, &errand.reading)) {
            Verdict::Settled => record.tier = Tier::Residue,
            Verdict::Struck => _ = struck.insert((question.load, question.record)),
            Verdict::Rejected => continue,
        }
        struck.extend(question.fragments.iter().map(|&fragment| (question.load, fragment)));
        taken += answers.len();
    }
    for ((load, record), answers) in fields {
        let Load { chunk, records, .. } = &mut errand.loads[load];
        taken += custom::settle(&mut records[record], &answers, chunk, &errand.reading);
        records[record].tier = Tier::Residue;
    }
    for (load, record) in struck.into_iter().rev() {
        errand.loads[load].records.remove(record);
    }
    errand.loads.iter_mut().for_each(|load| drop_repeats(&mut load.records));
    Ok(given - taken)
}

fn judge(
    record: &mut Record,
    Question { field, snippet, fragments, .. }: &Question,
    answer: Option<&str>,
    chunk: &Chunk,
    (rules, reading): (&Extractor, &Reading),
) -> Verdict {
    if !record.unsettled.contains(field) {
        // Its words have grown, and the rules could read them after all.
        return Verdict::Settled;
    }
    if *field != Field::Type {
        let is_settled = question::settle(record, *field, answer, snippet, (rules, reading));
        return if is_settled { Verdict::Settled } else { Verdict::Rejected };
    }
    let Some(quote) = answer else { return Verdict::Struck };
    let Snippet { piece, chars, shown, marked, .. } = snippet;
    let mut places = Folded::new(&chars[shown.clone()]).occurrences(quote).into_iter().map(|place| Span {
        turn: 0,
        start: shown.start + place.start,
        end: shown.start + place.end,
    });
    let Some(span) = places.find(|span| span.start < marked.end && marked.start < span.end) else {
        return Verdict::Rejected;
    };
    if span.chars() == *marked && fragments.is_empty() {
        record.unsettled.retain(|&field| field != Field::Type);
        return Verdict::Settled;
    }

    // A record in doubt is often a fragment, and the quote the whole of it.
    let Record { kind, score, provisional, .. } = *record;
    let words = |range: Range<usize>| chars[range].split(|c| c.is_whitespace()).count();
    if !kind.is_event() && !kind.is_custom() && words(span.chars()) > words(marked.clone()) + MOST_ADDED_WORDS {
        return Verdict::Rejected;
    }
    let topic = record.topic.filter(|_| !record.unsettled.contains(&Field::Topic));
    let quoted = Candidate { kind, span, score, topic, doubtful: false, provisional };
    let Some(whole) = rules.assemble(&[chunk.pieces[*piece].as_turn()], &[quoted], reading.started_at).pop() else {
        return Verdict::Rejected;
    };
    let span = chunk.in_call(Span { turn: *piece, ..whole.span });
    let lacks_fields = record.unsettled.contains(&Field::Fields);
    *record = Record { span, stance: record.stance.take(), pack: record.pack.take(), ..whole };
    record.unsettled.extend(lacks_fields.then_some(Field::Fields));
    Verdict::Settled
}

/// Two fragments of one clause may have grown into the same record. The longer stays.
fn drop_repeats(records: &mut Vec<Record>) {
    records.sort_by_key(|record| (record.kind, record.topic, record.span));
    records.dedup_by(|next, kept| {
        let is_repeat = (next.kind, next.topic) == (kept.kind, kept.topic)
            && next.span.overlaps(kept.span)
            && [next.tier, kept.tier].contains(&Tier::Residue);
        if is_repeat && next.text.len() > kept.text.len() {
            std::mem::swap(next, kept);
        }
        is_repeat
    });
    records.sort_by_key(|record| (record.span, record.kind));
}
