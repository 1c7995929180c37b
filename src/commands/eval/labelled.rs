//! Recall and precision of records, against calls whose spans are labelled.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, anyhow, ensure};
use callmem_domain::{BuiltIn, Record, RecordType, Span, Topic};
use callmem_http::Conversation;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Call;

#[derive(Deserialize)]
pub struct Labelled {
    turns: Vec<Value>,
    /// Only these types are known to be absent wherever they are not marked.
    #[serde(deserialize_with = "BuiltIn::list")]
    labelled: Vec<RecordType>,
    spans: Vec<Mark>,
    #[serde(default)]
    requests: Vec<Request>,
    #[serde(skip)]
    line: usize,
}

#[derive(Deserialize)]
struct Mark {
    /// A record type, or `ignore`.
    r#type: String,
    turn: usize,
    start: usize,
    end: usize,
}

#[derive(Deserialize)]
struct Request {
    turn: usize,
    /// A topic, `any`, or null where the turn holds no request.
    topic: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Spans {
    pub set: String,
    pub calls: usize,
    /// By record type, and `topic` for the topics of requests.
    pub types: BTreeMap<String, Figures>,
    /// All types but requests together.
    pub all_entities: Figures,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Figures {
    pub labelled: u32,
    pub r#false: u32,
    pub recall: f64,
    pub precision: f64,
    /// The share of those found whose edges are the label's.
    pub exact: f64,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    labelled: u32,
    found: u32,
    exact: u32,
    wrong: u32,
}

const IGNORE: &str = "ignore";
const ANY: &str = "any";
const REQUEST: &str = "request";
const TOPIC: &str = "topic";

impl Labelled {
    pub fn checked(self, line: usize) -> Result<Self> {
        let length = |turn: usize| Some(self.turns.get(turn)?.get("text")?.as_str()?.chars().count());
        let lengths = Vec::from_iter((0..self.turns.len()).map(length));
        let length = |turn: usize| lengths.get(turn).copied().flatten();
        for (at, Mark { r#type, turn, start, end }) in self.spans.iter().enumerate() {
            ensure!(r#type == IGNORE || r#type.parse::<BuiltIn>().is_ok(), "spans[{at}]: its type is no record type");
            let length = length(*turn).ok_or_else(|| anyhow!("spans[{at}]: there is no turn {turn} with text"))?;
            ensure!(
                start < end && *end <= length,
                "spans[{at}]: {start}..{end} is no stretch of its turn's {length} characters"
            );
        }
        for (at, Request { turn, topic }) in self.requests.iter().enumerate() {
            ensure!(length(*turn).is_some(), "requests[{at}]: there is no turn {turn} with text");
            let is_known = |topic: &String| topic == ANY || topic.parse::<Topic>().is_ok();
            ensure!(topic.as_ref().is_none_or(is_known), "requests[{at}]: its topic is not known");
        }
        Ok(Self { line, ..self })
    }

    /// Named by its place in the set, so that two calls may have one id, or the same words.
    pub fn as_input(&self, place: usize) -> Call {
        Call { line: self.line, json: json!({"id": format!("call-{}", place + 1), "turns": self.turns}) }
    }

    fn tally_spans(&self, records: &[Record], tallies: &mut BTreeMap<String, Tally>) {
        let marked = |name: &str| Vec::from_iter(self.spans.iter().filter(|it| it.r#type == name).map(Mark::span));
        let ignored = marked(IGNORE);
        for &kind in BTreeSet::from_iter(&self.labelled).into_iter().filter(|&&kind| kind != RecordType::Request) {
            let (mut unfound, tally) = (marked(&kind.to_string()), tallies.entry(kind.to_string()).or_default());
            tally.labelled += unfound.len() as u32;
            for Record { span, .. } in records.iter().filter(|record| record.kind == kind) {
                if let Some(at) = unfound.iter().position(|&label| share_half(label, *span)) {
                    tally.found += 1;
                    tally.exact += u32::from(unfound.remove(at) == *span);
                } else {
                    tally.wrong += u32::from(!ignored.iter().any(|it| it.overlaps(*span)));
                }
            }
        }
    }

    /// Requests are labelled by turn.
    fn tally_requests(&self, records: &[Record], tallies: &mut BTreeMap<String, Tally>) {
        let mut add = |name: &str, is_labelled: bool, is_found: bool, wrong: usize| {
            let (labelled, found) = (is_labelled.into(), is_found.into());
            *tallies.entry(name.into()).or_default() += Tally { labelled, found, exact: found, wrong: wrong as u32 };
        };
        for Request { turn, topic } in &self.requests {
            let topics =
                BTreeSet::from_iter(records.iter().filter(|it| it.span.turn == *turn).filter_map(|it| it.topic));
            let Some(topic) = topic else {
                add(REQUEST, false, false, topics.len().min(1));
                continue;
            };
            add(REQUEST, true, !topics.is_empty(), 0);
            if let Ok(topic) = topic.parse() {
                add(TOPIC, true, topics.contains(&topic), topics.iter().filter(|&&it| it != topic).count());
            }
        }
    }
}

pub fn score(set: String, labelled: &[Labelled], extracted: &[Conversation]) -> Spans {
    let (mut spans, mut requests) = (BTreeMap::new(), BTreeMap::new());
    for (labels, call) in labelled.iter().zip(extracted) {
        labels.tally_spans(&call.records, &mut spans);
        labels.tally_requests(&call.records, &mut requests);
    }
    let mut all = Tally::default();
    spans.values().for_each(|&tally| all += tally);
    let counted = spans.into_iter().chain(requests).filter(|(_, tally)| tally.labelled + tally.wrong > 0);
    let types = counted.map(|(name, tally)| (name, tally.into())).collect();
    Spans { set, calls: labelled.len(), types, all_entities: all.into() }
}

/// Whether they share at least half of each.
fn share_half(a: Span, b: Span) -> bool {
    a.overlaps(b) && 2 * (a.end.min(b.end) - a.start.max(b.start)) >= a.chars().len().max(b.chars().len())
}

impl Mark {
    fn span(&self) -> Span {
        Span { turn: self.turn, start: self.start, end: self.end }
    }
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.labelled += other.labelled;
        self.found += other.found;
        self.exact += other.exact;
        self.wrong += other.wrong;
    }
}

impl From<Tally> for Figures {
    fn from(Tally { labelled, found, exact, wrong }: Tally) -> Self {
        let share = |part: u32, whole: u32| f64::from(part) / f64::from(whole.max(1));
        let (recall, precision) = (share(found, labelled), share(found, found + wrong));
        Self { labelled, r#false: wrong, recall, precision, exact: share(exact, found) }
    }
}
