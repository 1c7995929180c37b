//! Whatever fails, every task on every chunk ends settled or in a gap.

use std::collections::VecDeque;

use callmem_domain::{Gap, RecordType::*, Stage};
use callmem_ladder::{frontier, residue};
use proptest::{
    prelude::*,
    sample::{select, subsequence},
    test_runner::RngSeed,
};
use serde_json::{Value, json};

use crate::*;

const TURNS: [&str; 10] = [
    "I live in {place Leeds}.",
    "It may be {place? Leeds}, or not.",
    "Come at {time 7}.",
    "{commitment I'll ring you next week} about {product Gold}.",
    "Please {request? do something} for {person_name Zoë}.",
    "My PIN is {password 4821}, and {product? Gold} is my plan.",
    "It cost {money? two fifty}.",
    "Odd {address \u{200b}} marks.",
    "",
    "LONG",
];
const TASKS: [RecordType; 7] = [Place, Time, Commitment, Product, Request, PersonName, Money];
/// What each task's records quote, where the call has any.
const WORDS: [&str; 7] = ["Leeds", "7", "I'll ring you next week", "Gold", "do something", "Zoë", "two fifty"];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Conduct {
    Sound,
    Down,
    /// Answers every other question, or task.
    Patchy,
    Inventive,
}

fn conduct() -> impl Strategy<Value = Conduct> {
    select(&[Conduct::Sound, Conduct::Down, Conduct::Patchy, Conduct::Inventive][..])
}

fn budget_reply(errand: &Errand, conduct: Conduct) -> Result<residue::Reply, String> {
    let answer = |(id, (question, words)): (usize, (String, String))| {
        let is = match conduct {
            Conduct::Inventive => json!("Atlantis"),
            _ if question.ends_with('?') => json!(words),
            _ => Value::Null,
        };
        (conduct != Conduct::Patchy || id % 2 == 0).then(|| json!({"id": id, "is": is}))
    };
    let questions = callmem_scripted::residue_questions(residue::request(errand, "").data.as_str());
    let reply = json!({"answers": Vec::from_iter((1..).zip(questions).filter_map(answer))});
    (conduct != Conduct::Down).then(|| serde_json::from_value(reply).unwrap()).ok_or("it is down".into())
}

fn frontier_reply(errand: &Errand, conduct: Conduct) -> Result<frontier::Reply, String> {
    let request = frontier::request(errand, "");
    let lines = || request.data.as_str().lines().filter_map(|line| line.split_once(' '));
    let quotes = |task: &Value| -> Vec<Value> {
        let words = TASKS.iter().zip(WORDS).find(|(known, _)| *task == known.to_string()).map(|(_, words)| words);
        let places = lines().filter(|(_, text)| words.is_some_and(|words| text.contains(words)));
        let places = places.filter_map(|(line, _)| line.parse::<usize>().ok());
        match conduct {
            Conduct::Inventive => vec![json!({"line": 0, "quote": "Atlantis"})],
            _ => places.map(|line| json!({"line": line, "quote": words, "topic": "other"})).collect(),
        }
    };
    let tasks =
        request.schema["required"].as_array().unwrap().iter().step_by(1 + usize::from(conduct == Conduct::Patchy));
    let reply = Value::from_iter(tasks.map(|task| (task.as_str().unwrap(), quotes(task))));
    (conduct != Conduct::Down).then(|| serde_json::from_value(reply).unwrap()).ok_or("it is down".into())
}

/// What the services do with handovers, without their stores.
struct Pipeline {
    tiers: Tiers,
    records: Vec<Record>,
    /// With the records that they gave, which a retry replaces.
    unfinished: Vec<(Stage, Errand, Vec<Gap>, Vec<Record>)>,
}

impl Pipeline {
    fn run(&mut self, errands: Vec<(Stage, Errand)>, mut conducts: impl Iterator<Item = Conduct>) {
        let mut errands = VecDeque::from(errands);
        while let Some((stage, errand)) = errands.pop_front() {
            let frontier = self.tiers.frontier.then_some(()).ok_or("there is no frontier".to_owned());
            let conduct = conducts.next().unwrap();
            let handover = if stage == Stage::Residue {
                let reply = budget_reply(&errand, conduct);
                residue::conclude(errand, reply, frontier).unwrap()
            } else {
                let reply = frontier.and_then(|()| frontier_reply(&errand, conduct));
                frontier::conclude(errand, reply).unwrap()
            };
            errands.extend(handover.onward);
            match handover.unfinished {
                Some((errand, gaps)) => self.unfinished.push((stage, errand, gaps, handover.records)),
                None => self.records.extend(handover.records),
            }
        }
    }

    fn all_records(&self) -> Vec<&Record> {
        self.records.iter().chain(self.unfinished.iter().flat_map(|(.., records)| records)).collect()
    }

    fn has_gap(&self, turn: usize, task: RecordType) -> bool {
        let mut gaps = self.unfinished.iter().flat_map(|(_, _, gaps, _)| gaps);
        gaps.any(|gap| gap.turns.contains(&turn) && gap.tasks.contains(&task) && !gap.reason.is_empty())
    }

    /// `truth` is what a faultless encoder would have pointed at, and no stand-in ever denies any of it.
    fn check(&self, truth: &[Candidate], turns: &[MaskedTurn]) -> Result<(), TestCaseError> {
        let (records, Tiers { budget, frontier }) = (self.all_records(), self.tiers);
        for record in &records {
            let is_settled = (record.unsettled.is_empty() || !budget && !frontier) && !(record.provisional && frontier);
            prop_assert!(is_grounded(turns, record), "{record:?}");
            prop_assert!(is_settled || self.has_gap(record.span.turn, record.kind), "{record:?}");
        }
        for Candidate { kind, span, .. } in truth {
            let times = records.iter().filter(|record| record.kind == *kind && record.span.overlaps(*span)).count();
            let is_accounted_for = times == 1 || times == 0 && self.has_gap(span.turn, *kind);
            // The address points at nothing, so only a frontier can say that there is none.
            prop_assert!(is_accounted_for || *kind == Address && frontier, "{times} of {kind} at {span:?}");
        }
        Ok(())
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn whatever_fails_every_task_on_every_chunk_is_settled_or_a_gap(
        turns in prop::collection::vec(select(&TURNS[..]), 1..24),
        failed in subsequence(&TASKS[..], 0..3),
        ungated in subsequence(&TASKS[..], 0..4),
        tiers in select(&[NONE, BUDGET, FRONTIER, BOTH][..]),
        conducts in prop::collection::vec(conduct(), 1..8),
    ) {
        // Long in tokens, and quick to read.
        let sound = Call::new(&turns.join(" / ").replace("LONG", &format!("{} ", "ж".repeat(99)).repeat(11)));
        let call = failed.into_iter().fold(ungated.into_iter().fold(sound.clone(), Call::ungated), Call::failed);
        let (handover, masked) = (call.route(tiers), call.extract().turns);
        let mut pipeline = Pipeline { tiers, records: handover.records, unfinished: Vec::new() };
        pipeline.run(handover.onward, conducts.into_iter().cycle());
        pipeline.check(&sound.candidates, &masked)?;

        // With both tiers back, one retry closes every gap.
        let again = pipeline.unfinished.drain(..).map(|(stage, errand, ..)| (stage, errand)).collect();
        pipeline.tiers = BOTH;
        pipeline.run(again, std::iter::repeat(Conduct::Sound));
        prop_assert!(pipeline.unfinished.is_empty());
        pipeline.tiers = tiers;
        let truth: Vec<Candidate> = sound.candidates.iter().copied().filter(|it| it.kind != Address).collect();
        pipeline.check(&truth, &masked)?;
    }
}
