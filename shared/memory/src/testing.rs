//! Calls written as scripts, with their records marked in the text.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use callmem_domain::{
    CallTime, ContactWish, Field, Header, MaskedText, MaskedTurn, Mode, Owner, Record, RecordType, Role, Span, Stance,
    Tier, Turn,
};
use jiff::Timestamp;

use crate::{Dossier, Entry, Fact, entries};

pub struct Script {
    pub header: Header,
    pub turns: Vec<MaskedTurn>,
    pub records: Vec<Record>,
}

pub fn day(date: &str) -> Timestamp {
    format!("{date}T12:00:00Z").parse().unwrap()
}

/// After every call in the tests.
pub fn today() -> Timestamp {
    day("2027-01-01")
}

impl Script {
    /// `[date ]turn / turn`. An agent's turn starts with `A: `. A record is `[type label…|words]`, whose labels give
    /// its stance (`update`, `billing`, `other`, `+text`, `-call`), a due date, or `unread`, `doubtful` or `secret`.
    pub fn of(id: &str, script: &str) -> Self {
        let date = script.split_once(' ').filter(|(date, _)| date.starts_with("20"));
        let mut header = Header::of_note([0; 8], "customer".into(), CallTime::utc(today()));
        (header.id, header.note, header.started_at) = (id.into(), false, date.map(|it| CallTime::utc(day(it.0))));
        let (mut turns, mut records) = (Vec::new(), Vec::new());
        for (turn, line) in date.map_or(script, |(_, rest)| rest).split(" / ").enumerate() {
            let (role, line) = line.strip_prefix("A: ").map_or((Role::Customer, line), |line| (Role::Agent, line));
            let mut text = String::new();
            for piece in line.split(['[', ']']) {
                let start = text.chars().count();
                let (labels, words) = piece.split_once('|').unwrap_or(("", piece));
                text += words;
                if !labels.is_empty() {
                    records.push(record(labels, words, Span { turn, start, end: text.chars().count() }));
                }
            }
            turns.push(Turn::new(role, text).map_text(MaskedText::derived));
        }
        Self { header, turns, records }
    }

    pub fn entries(&self) -> Vec<Entry> {
        let hash = |text: &str| BuildHasherDefault::<DefaultHasher>::default().hash_one(text);
        entries(&self.header, &self.turns, &self.records, today(), hash)
    }
}

fn record(labels: &str, words: &str, span: Span) -> Record {
    let labels: Vec<&str> = labels.split(' ').collect();
    let (kind, has) = (labels[0].parse::<RecordType>().unwrap(), |label| labels.contains(&label));
    let wish = |label: &&str| Some(ContactWish { channel: label[1..].parse().ok()?, allowed: label.starts_with('+') });
    let stance = Stance {
        owner: if has("other") { Owner::Other } else { Owner::Customer },
        mode: labels.iter().find_map(|label| label.parse().ok()).unwrap_or(Mode::Stated),
        qualifier: labels.iter().find_map(|label| label.parse().ok()),
        contact: labels.iter().filter_map(wish).collect(),
    };
    Record {
        kind,
        span,
        text: words.into(),
        value: (!has("secret")).then(|| words.into()),
        topic: None,
        due: Some(labels.iter().find_map(|label| label.parse().ok())),
        fields: Default::default(),
        score: 0.9,
        tier: Tier::Span,
        pack: None,
        unsettled: has("doubtful").then_some(Field::Type).into_iter().collect(),
        provisional: false,
        secret: has("secret"),
        stance: (!has("unread")).then_some(stance),
    }
}

/// The calls are named `c0`, `c1` and so on.
pub fn dossier(scripts: &[impl AsRef<str>]) -> Dossier {
    let calls = scripts.iter().enumerate().map(|(number, it)| Script::of(&format!("c{number}"), it.as_ref()));
    Dossier { entries: calls.flat_map(|call| call.entries()).collect(), ..Dossier::default() }
}

/// `value (qualifier): status`, sorted and joined by commas.
pub fn told(facts: &[Fact]) -> String {
    let tell = |fact: &Fact| {
        let qualifier = fact.qualifier.map(|qualifier| format!(" ({qualifier})")).unwrap_or_default();
        format!("{}{qualifier}: {}", fact.value, fact.status)
    };
    let mut told: Vec<String> = facts.iter().map(tell).collect();
    told.sort();
    told.join(", ")
}
