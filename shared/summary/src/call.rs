//! The summary of one call.

mod quote;
mod short;
mod talk;

use std::{cmp::Reverse, collections::HashSet};

use callmem_domain::{Field, MaskedTurn, Record, RecordType, Role, Span, Topic, slice_chars};
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use self::quote::{Reach, quote};
pub use self::talk::Talk;
use crate::{Sentence, fidelity::Reading};

const MAX_OTHER_REQUESTS: usize = 3;
const CONDITIONS: &str = "if|unless|once|when|after|provided|soon";
/// In characters: how far before an event its "if" may stand.
const LEAD_IN: usize = 16;
const RESOLUTIONS_WEIGHED: usize = 16;
const MAX_ACTION_ITEMS: usize = 50;

/// A part that nothing in the call shows is null.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CallSummary {
    /// Why they called.
    pub reason: Option<Sentence<Span>>,
    pub other_requests: Vec<Sentence<Span>>,
    pub topics: Vec<Topic>,
    pub complaint: Option<Sentence<Span>>,
    pub outcome: Option<Outcome>,
    pub action_items: Vec<ActionItem>,
    /// How many more commitments the call's records hold than a summary lists.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub more_action_items: usize,
    /// Null unless every turn has its times.
    pub talk: Option<Talk>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Outcome {
    pub status: Ending,
    #[serde(flatten)]
    pub sentence: Sentence<Span>,
}

/// How a call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[derive(Serialize, Deserialize, JsonSchema, strum::Display, strum::EnumString, strum::VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Ending {
    Resolved,
    /// Nothing was settled, but the agent promised something.
    FollowUp,
    Escalated,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ActionItem {
    /// Who promised it.
    pub by: Role,
    pub due: Option<Date>,
    #[serde(flatten)]
    pub sentence: Sentence<Span>,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Ending {
    pub fn label(self) -> &'static str {
        match self {
            Self::Resolved => "resolved",
            Self::FollowUp => "follow-up promised",
            Self::Escalated => "escalated",
        }
    }
}

impl CallSummary {
    /// The summary that needs no LLM: each sentence is exactly the span that it cites.
    pub fn extractive(turns: &[MaskedTurn], records: &[Record]) -> Self {
        let call = Call::new(turns, records);
        let requests = call.requests();
        let mut topics: Vec<Topic> = requests.iter().filter_map(|request| request.topic).collect();
        topics.retain(|&topic| topic != Topic::Other);
        let mut asked =
            distinct(requests.iter().filter_map(|request| call.quote(request, Reach::Sentence))).into_iter();
        let (action_items, more_action_items) = call.action_items();
        Self {
            reason: asked.next(),
            other_requests: asked.take(MAX_OTHER_REQUESTS).collect(),
            topics,
            complaint: call.complaint().and_then(|complaint| call.quote(complaint, Reach::Sentence)),
            outcome: call.outcome(),
            action_items,
            more_action_items,
            talk: Talk::of(turns),
        }
    }

    /// Its sentences in order, each labelled so that it reads alone. Search numbers them from 0.
    pub fn sentences(&self) -> Vec<Sentence<Span>> {
        let labelled = |label: &str, sentence: &Sentence<Span>| Sentence {
            text: format!("{label}: {}", sentence.text),
            ..sentence.clone()
        };
        let reason = self.reason.iter().map(|it| labelled("Reason for calling", it));
        let requests = self.other_requests.iter().map(|it| labelled("Also asked", it));
        let complaint = self.complaint.iter().map(|it| labelled("Complaint", it));
        let outcome = self.outcome.iter().map(|it| labelled(&format!("Outcome, {}", it.status.label()), &it.sentence));
        let actions = self.action_items.iter().map(|it| labelled("Action item", &it.sentence));
        reason.chain(requests).chain(complaint).chain(outcome).chain(actions).collect()
    }
}

/// A call's events, in the order that they were said.
pub(crate) struct Call<'a> {
    turns: &'a [MaskedTurn],
    events: Vec<&'a Record>,
}

impl<'a> Call<'a> {
    pub fn new(turns: &'a [MaskedTurn], records: &'a [Record]) -> Self {
        let mut events: Vec<_> = records.iter().filter(|it| it.kind.is_event() && it.span.turn < turns.len()).collect();
        events.sort_by_key(|event| event.span);
        Self { turns, events }
    }

    /// The first request of each topic. A doubtful one counts only if there is no other.
    pub fn requests(&self) -> Vec<&'a Record> {
        let is_request = |it: &&Record| matches!(it.kind, RecordType::Request | RecordType::ErasureRequest);
        let mut requests: Vec<_> = self.events.iter().copied().filter(is_request).collect();
        requests.retain(|request| !self.is_the_agents(request));
        if requests.iter().any(|request| is_sure(request)) {
            requests.retain(|request| is_sure(request));
        } else {
            requests.truncate(1);
        }
        let mut topics = HashSet::new();
        requests.retain(|request| topics.insert(request.topic));
        requests
    }

    pub fn complaint(&self) -> Option<&'a Record> {
        self.sure(RecordType::Complaint).find(|complaint| !self.is_the_agents(complaint))
    }

    pub fn ending(&self) -> Option<(Ending, &'a Record)> {
        let resolutions = || self.sure(RecordType::Resolution);
        let last_resolution = resolutions().next_back().map(|it| it.span);
        let escalation = self.sure(RecordType::Escalation).find(|it| Some(it.span) > last_resolution);
        // The agent says what was done, and the customer mostly only that it was. Some of it is beside the point.
        let asked = Reading::of(&self.requests().iter().map(|it| it.text.as_str()).collect::<Vec<_>>().join(". "));
        let weight = |it: &&Record| (self.is_the_agents(it), (asked.share_in(&Reading::of(&it.text)) * 100.0) as u8);
        let resolution = resolutions().rev().take(RESOLUTIONS_WEIGHED).min_by_key(|it| Reverse(weight(it)));
        let promise = self.sure(RecordType::Commitment).find(|it| self.role(it) != Role::Customer);
        let endings = [(Ending::Escalated, escalation), (Ending::Resolved, resolution), (Ending::FollowUp, promise)];
        endings.into_iter().find_map(|(ending, record)| Some((ending, record?)))
    }

    fn outcome(&self) -> Option<Outcome> {
        let (status, record) = self.ending()?;
        Some(Outcome { status, sentence: self.quote(record, Reach::Clause)? })
    }

    fn action_items(&self) -> (Vec<ActionItem>, usize) {
        let mut said = HashSet::new();
        let mut promises: Vec<_> = self.events.iter().filter(|it| it.kind == RecordType::Commitment).collect();
        promises.retain(|promise| said.insert((self.role(promise), promise.text.to_lowercase())));
        let more = promises.len().saturating_sub(MAX_ACTION_ITEMS);
        let mut items: Vec<ActionItem> = Vec::new();
        for promise in promises.into_iter().take(MAX_ACTION_ITEMS) {
            let Some(sentence) = self.quote(promise, Reach::Clause) else { continue };
            let due = promise.due.flatten();
            match items.last_mut().filter(|last| last.sentence == sentence) {
                // Two promises in one breath are first due when either is.
                Some(last) => last.due = last.due.into_iter().chain(due).min(),
                None => items.push(ActionItem { by: self.role(promise), due, sentence }),
            }
        }
        (items, more)
    }

    fn quote(&self, event: &Record, reach: Reach) -> Option<Sentence<Span>> {
        self.words_around(event, reach).map(|(text, span)| Sentence::extractive(text, [span]))
    }

    pub fn words_around(&self, event: &Record, reach: Reach) -> Option<(String, Span)> {
        let turn = self.turns[event.span.turn].text.as_str();
        // Without punctuation, one sentence ends where an event gives way to one of another type. What leads up to
        // a promise, though, may be its condition.
        let widest_gap = if reach == Reach::Clause { " and ".len() } else { 1 };
        let seam = |before: &Record, after: &Record| {
            let is_close = (before.span.end + 1..=before.span.end + widest_gap).contains(&after.span.start);
            let is_run_on = is_close && before.span.turn == after.span.turn && before.kind != after.kind;
            let may_be_conditional = || {
                let lead = slice_chars(turn, before.span.start.saturating_sub(LEAD_IN)..after.span.start);
                after.kind == RecordType::Commitment && Reading::of(lead.unwrap_or_default()).has(CONDITIONS)
            };
            (is_run_on && !may_be_conditional()).then_some([before.span.end + 1, after.span.start])
        };
        let seams = self.events.iter().filter_map(|other| seam(other, event).or(seam(event, other)));
        quote(turn, event.span, reach, &seams.flatten().collect::<Vec<_>>())
    }

    fn sure(&self, kind: RecordType) -> impl DoubleEndedIterator<Item = &'a Record> {
        self.events.iter().copied().filter(move |event| event.kind == kind && is_sure(event))
    }

    fn role(&self, record: &Record) -> Role {
        self.turns[record.span.turn].role
    }

    fn is_the_agents(&self, record: &Record) -> bool {
        self.role(record) == Role::Agent
    }
}

fn is_sure(record: &Record) -> bool {
    !record.unsettled.contains(&Field::Type)
}

fn distinct(sentences: impl Iterator<Item = Sentence<Span>>) -> Vec<Sentence<Span>> {
    let mut said = HashSet::new();
    sentences.filter(|sentence| said.insert(sentence.text.clone())).collect()
}
