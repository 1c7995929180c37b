mod custom;
mod frontier;
mod properties;
mod residue;
mod routing;

use std::collections::{BTreeMap, BTreeSet};

use callmem_domain::{Candidate, Handover, MaskedTurn, Record, RecordType, Role, Span, Stage, Task, Topic, Turn};
use callmem_extraction::{Extraction, ExtractionSettings, Extractor};
use callmem_ladder::{Encoded, Errand, Reading, Tiers, route};

const NONE: Tiers = Tiers { budget: false, frontier: false };
const BUDGET: Tiers = Tiers { budget: true, frontier: false };
const FRONTIER: Tiers = Tiers { budget: false, frontier: true };
const BOTH: Tiers = Tiers { budget: true, frontier: true };

/// A call on Wednesday 10 June 2026, written as turns parted by ` / `. The agent speaks first.
///
/// `{type words}` is a candidate of the encoder's, and `{type? words}` a doubtful one.
#[derive(Clone)]
struct Call {
    turns: Vec<Turn>,
    candidates: Vec<Candidate>,
    reading: Reading,
    failed: BTreeMap<RecordType, String>,
    ungated: BTreeSet<RecordType>,
}

impl Call {
    fn new(script: &str) -> Self {
        let (mut turns, mut candidates) = (Vec::new(), Vec::new());
        for ((turn, line), role) in script.split(" / ").enumerate().zip([Role::Agent, Role::Customer].iter().cycle()) {
            let mut pieces = line.split(['{', '}']);
            let mut text = pieces.next().unwrap().to_owned();
            while let Some(((kind, words), after)) = pieces.next().and_then(|it| it.split_once(' ')).zip(pieces.next())
            {
                let start = text.chars().count();
                let (span, doubtful) = (Span { turn, start, end: start + words.chars().count() }, kind.ends_with('?'));
                let kind = kind.trim_end_matches('?').parse().unwrap();
                let topic = (kind == RecordType::Request && !words.contains("something")).then_some(Topic::Refund);
                candidates.push(Candidate { kind, span, score: 0.6, topic, doubtful, provisional: false });
                text = text + words + after;
            }
            turns.push(Turn::new(*role, text));
        }
        let started_at = Some("2026-06-10T15:00:00-04:00".parse().unwrap());
        let reading = Reading { started_at, settings: ExtractionSettings::default(), defined: Vec::new() };
        Self { turns, candidates, reading, failed: BTreeMap::new(), ungated: BTreeSet::new() }
    }

    fn ungated(mut self, task: RecordType) -> Self {
        self.candidates.iter_mut().for_each(|candidate| candidate.provisional |= candidate.kind == task);
        self.ungated.insert(task);
        self
    }

    fn failed(mut self, task: RecordType) -> Self {
        self.candidates.retain(|candidate| candidate.kind != task);
        self.failed.insert(task, "it timed out".into());
        self
    }

    fn extract(&self) -> Extraction {
        let rules = Extractor::new(&self.reading.settings).unwrap();
        rules.extract(self.turns.clone(), &self.candidates, self.reading.started_at)
    }

    fn route(&self, tiers: Tiers) -> Handover<Errand> {
        let Extraction { turns, records, lost } = self.extract();
        let Self { reading, failed, ungated, .. } = self.clone();
        let is_served = |task: &RecordType| self.candidates.iter().any(|candidate| candidate.kind == *task);
        let unserved = reading.defined.iter().map(Task::kind).filter(|task| !is_served(task)).collect();
        let encoded = Encoded { is_call: true, turns: &turns, records, lost, failed, ungated, unserved };
        route(encoded, reading, tiers).unwrap()
    }

    /// The one errand that the call gives rise to.
    #[track_caller]
    fn errand(&self, tiers: Tiers, stage: Stage) -> Errand {
        let [(found, errand)] = self.route(tiers).onward.try_into().unwrap();
        assert_eq!(found, stage);
        errand
    }
}

/// Each record as `type text = value (tier, unsettled fields)`.
fn described(records: &[Record]) -> Vec<String> {
    let describe = |record: &Record| {
        let due = record.due.flatten().map(|due| due.to_string());
        let value = due.or(record.topic.map(|topic| topic.to_string())).or(record.value.clone());
        let value = value.filter(|value| *value != record.text).map(|value| format!(" = {value}"));
        let unsettled: String = record.unsettled.iter().map(|field| format!(", {field}")).collect();
        let fields: String = record.fields.iter().map(|(name, value)| format!(" {name}={value}")).collect();
        format!("{} {}{}{fields} ({}{unsettled})", record.kind, record.text, value.unwrap_or_default(), record.tier)
    };
    records.iter().map(describe).collect()
}

/// Each gap as `tasks: reason`.
fn gaps(handover: &Handover<Errand>) -> Vec<String> {
    let gaps = handover.unfinished.iter().flat_map(|(_, gaps)| gaps);
    gaps.map(|gap| format!("{:?}: {}", gap.tasks, gap.reason)).collect()
}

fn is_grounded(turns: &[MaskedTurn], record: &Record) -> bool {
    callmem_domain::slice_chars(turns[record.span.turn].text.as_str(), record.span.chars()) == Some(&record.text)
}
