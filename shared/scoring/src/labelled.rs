//! A call whose spans are labelled, in the format that packs are trained on.

use anyhow::{Result, anyhow, ensure};
use callmem_domain::{Record, RecordType, Span, Task, Topic};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Matching, Tally, file::shaped};

const IGNORE: &str = "ignore";
const ANY: &str = "any";

/// `T` is a turn.
#[derive(Serialize, Deserialize)]
pub struct Labelled<T = Value> {
    #[serde(default, skip_serializing)]
    pub id: Value,
    pub turns: Vec<T>,
    /// Only these types are known to be absent wherever they are not marked.
    pub labelled: Vec<RecordType>,
    spans: Vec<Mark>,
    #[serde(default)]
    requests: Vec<Request>,
    /// Of its file.
    #[serde(skip)]
    pub line: usize,
}

#[derive(Serialize, Deserialize)]
struct Mark {
    /// A record type, or `ignore`.
    r#type: String,
    turn: usize,
    start: usize,
    end: usize,
}

#[derive(Serialize, Deserialize)]
struct Request {
    turn: usize,
    /// A topic, `any`, or null where the turn holds no request.
    topic: Option<String>,
}

impl Labelled {
    pub fn read(item: Value, line: usize) -> Result<Self> {
        let call: Self = shaped(item)?;
        let lengths = Vec::from_iter(call.turns.iter().map(|turn| Some(turn.get("text")?.as_str()?.chars().count())));
        let length = |turn: usize| lengths.get(turn).copied().flatten();
        for (at, Mark { turn, start, end, .. }) in call.spans.iter().enumerate() {
            let length = length(*turn).ok_or_else(|| anyhow!("spans[{at}]: there is no turn {turn} with text"))?;
            ensure!(
                start < end && *end <= length,
                "spans[{at}]: {start}..{end} is no stretch of its turn's {length} characters"
            );
        }
        for (at, Request { turn, topic }) in call.requests.iter().enumerate() {
            ensure!(length(*turn).is_some(), "requests[{at}]: there is no turn {turn} with text");
            let is_known = |topic: &String| topic == ANY || topic.parse::<Topic>().is_ok();
            ensure!(topic.as_ref().is_none_or(is_known), "requests[{at}]: its topic is not known");
        }
        Ok(Self { line, ..call })
    }
}

impl<T> Labelled<T> {
    /// A call that has no records of the types in `labelled` but these.
    pub fn from_records(turns: Vec<T>, labelled: Vec<RecordType>, records: &[Record]) -> Self {
        let mark = |&Record { kind, span: Span { turn, start, end }, .. }: &Record| {
            labelled.contains(&kind).then(|| Mark { r#type: kind.to_string(), turn, start, end })
        };
        let spans = records.iter().filter_map(mark).collect();
        Self { id: Value::Null, turns, labelled, spans, requests: Vec::new(), line: 0 }
    }

    pub fn with_turns<U>(self, turns: Vec<U>) -> Labelled<U> {
        let Self { id, labelled, spans, requests, line, .. } = self;
        Labelled { id, turns, labelled, spans, requests, line }
    }

    /// Refuses a type that is neither built in nor among the tenant's own.
    pub fn check_types(&self, defined: &[Task]) -> Result<()> {
        let line = self.line;
        for (at, kind) in self.labelled.iter().enumerate() {
            kind.check(defined).map_err(|error| anyhow!("line {line}: labelled[{at}]: {error}"))?;
        }
        for (at, Mark { r#type, .. }) in self.spans.iter().enumerate() {
            let is_known = r#type == IGNORE || r#type.parse::<RecordType>().and_then(|it| it.check(defined)).is_ok();
            ensure!(is_known, "line {line}: spans[{at}]: its type is no record type");
        }
        Ok(())
    }

    pub fn marked(&self, kind: RecordType) -> Vec<Span> {
        self.marked_as(kind.as_str())
    }

    /// The turns that hold a label of this type, as a span or as a whole.
    pub fn turns_with(&self, kind: RecordType) -> std::collections::BTreeSet<usize> {
        let requests = self.requests.iter().filter(|it| kind == RecordType::Request && it.topic.is_some());
        self.marked(kind).iter().map(|span| span.turn).chain(requests.map(|it| it.turn)).collect()
    }

    /// Nothing, unless the type is labelled.
    fn tally_spans(&self, kind: RecordType, records: &[Record]) -> Option<Tally> {
        let found = records.iter().filter(|record| record.kind == kind).map(|record| record.span);
        let matching = || Matching::of(self.marked(kind), found, &self.marked_as(IGNORE));
        self.labelled.contains(&kind).then(|| matching().tally())
    }

    /// Of requests and of their topics, which are labelled by turn. Nothing, unless some turn is.
    pub fn tally_requests(&self, records: &[Record]) -> Option<[Tally; 2]> {
        let one = |is_labelled: bool, is_found: bool, wrong: usize| {
            let (labelled, found) = (is_labelled.into(), is_found.into());
            Tally { labelled, found, exact: found, wrong: wrong as u32 }
        };
        let [mut requests, mut of_topics] = [Tally::default(); 2];
        for Request { turn, topic } in &self.requests {
            let topics = records.iter().filter(|it| it.span.turn == *turn).filter_map(|it| it.topic);
            let topics = std::collections::BTreeSet::from_iter(topics);
            let Some(topic) = topic else {
                requests += one(false, false, topics.len().min(1));
                continue;
            };
            requests += one(true, !topics.is_empty(), 0);
            if let Ok(topic) = topic.parse() {
                of_topics += one(true, topics.contains(&topic), topics.iter().filter(|&&it| it != topic).count());
            }
        }
        (!self.requests.is_empty()).then_some([requests, of_topics])
    }

    /// By spans, but for requests that are labelled by turn.
    pub fn tally(&self, kind: RecordType, records: &[Record]) -> Tally {
        let by_turn = (kind == RecordType::Request).then(|| self.tally_requests(records)).flatten();
        by_turn.map(|[requests, _]| requests).or_else(|| self.tally_spans(kind, records)).unwrap_or_default()
    }

    fn marked_as(&self, name: &str) -> Vec<Span> {
        let marks = self.spans.iter().filter(|mark| mark.r#type == name);
        marks.map(|&Mark { turn, start, end, .. }| Span { turn, start, end }).collect()
    }
}
