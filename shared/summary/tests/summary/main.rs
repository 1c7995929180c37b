//! The pure parts, on calls and facts that are written out here.

mod brief;
mod call;
mod context;
mod fidelity;
mod history;

use callmem_domain::{CallTime, Citation, Header, MaskedText, MaskedTurn, Record, Role, Span, Turn};
use callmem_memory::{Commitment, Fact};
use callmem_summary::{CallSummary, Digest, Known};
use proptest::{prelude::ProptestConfig, test_runner::RngSeed};
use serde_json::{Value, json};

fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 96, ..ProptestConfig::default() }
}

struct Call {
    turns: Vec<MaskedTurn>,
    records: Vec<Record>,
}

/// A turn a line, after `a: ` or `c: `. `{type|words}` and `{type topic|words}` mark records.
fn call(script: &str) -> Call {
    let mut call = Call { turns: Vec::new(), records: Vec::new() };
    for (turn, line) in script.lines().map(str::trim).enumerate() {
        let (who, line) = line.split_once(": ").unwrap();
        let (mut text, mut open) = (String::new(), Vec::new());
        let mut chars = line.chars();
        while let Some(c) = chars.next() {
            match c {
                '{' => open.push((chars.by_ref().take_while(|&c| c != '|').collect::<String>(), text.len())),
                '}' => {
                    let (label, from) = open.pop().unwrap();
                    let (kind, topic) = label.split_once(' ').map_or((&*label, None), |(kind, it)| (kind, Some(it)));
                    call.records.push(typed(json!({
                        "type": kind, "topic": topic, "turn": turn, "start": text[..from].chars().count(),
                        "end": text.chars().count(), "text": text[from..], "score": 0.9, "tier": "span", "unsettled": [],
                    })));
                }
                _ => text.push(c),
            }
        }
        call.turns.push(said(if who == "a" { Role::Agent } else { Role::Customer }, &text));
    }
    call
}

impl Call {
    fn summary(&self) -> CallSummary {
        CallSummary::extractive(&self.turns, &self.records)
    }

    fn digest(&self, id: &str, day: &str) -> Digest {
        let header: Header = typed(json!({"id": id, "customer": "c", "started_at": at(day), "metadata": {}}));
        Digest::of(&header, &self.turns, &self.records).unwrap()
    }
}

fn said(role: Role, text: &str) -> MaskedTurn {
    Turn::new(role, text).map_text(MaskedText::derived)
}

fn typed<T: serde::de::DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}

fn at(day: &str) -> CallTime {
    format!("{day}T12:00:00Z").parse().unwrap()
}

fn cite(conversation: &str, turn: usize, chars: std::ops::Range<usize>) -> Citation {
    Citation { conversation: conversation.into(), span: Span { turn, start: chars.start, end: chars.end } }
}

/// A current fact from a call that is named for its day. `key` may be followed by a qualifier.
fn fact(key: &str, value: &str, day: &str) -> Fact {
    let (key, qualifier) = key.split_once(' ').map_or((key, None), |(key, qualifier)| (key, Some(qualifier)));
    typed(json!({
        "id": value, "key": key, "qualifier": qualifier, "value": value, "status": "current", "valid_from": at(day),
        "last_said": at(day), "learnt_at": at(day), "tier": "span", "evidence": [cite(day, 1, 0..value.len())],
    }))
}

/// An agent's promise in a call that is named for its day.
fn promise(text: &str, status: &str, day: &str) -> Commitment {
    let evidence = [cite(day, 2, 0..text.len())];
    typed(json!({"id": text, "by": "agent", "text": text, "status": status, "made_at": at(day), "evidence": evidence}))
}

/// On 20 June 2026.
fn known(facts: Vec<Fact>, commitments: Vec<Commitment>, recent: Vec<Digest>) -> Known {
    let (now, calls) = (at("2026-06-20").instant(), recent.len() as u64);
    Known { customer: "c-7".into(), now, calls, facts, commitments, recent, narrative: Vec::new() }
}
