//! Entries go through the drafter and questions through their reader, so these tests hold the two together.

use callmem_domain::{ConversationKey, MaskedText, Metadata, Record, Revision, Role, Turn};
use callmem_extraction::{ExtractionSettings, Extractor};
use callmem_index::Statistics;
use callmem_seal::{DataKey, HashKey};
use jiff::{Timestamp, civil::date};

use super::*;
use crate::{Draft, Drafter, Hop, Place, route};

struct Memory {
    hashes: HashKey,
    rules: Extractor,
    candidates: Vec<Candidate>,
}

impl Memory {
    fn new() -> Self {
        let rules = Extractor::new(&ExtractionSettings::default()).unwrap();
        Self { hashes: DataKey::generate().into(), rules, candidates: Vec::new() }
    }

    fn drafter(&self) -> Drafter {
        Drafter::new(self.hashes.clone(), self.rules.clone(), &Metadata::new())
    }

    fn add(&mut self, kind: Kind, call: u8, draft: Draft) -> &mut Candidate {
        let entry = draft.embedded(&[]);
        let revision = Revision { conversation: ConversationKey([call; 16]), number: 1 };
        let id = EntryId { kind, revision, number: entry.number };
        self.candidates.push_mut(Candidate { id, customer: None, at: 0, entry, similarity: 0.0, is_admitted: true })
    }

    /// `line` is "speaker: text".
    fn say(&mut self, call: u8, at: usize, line: &str) -> &mut Candidate {
        let (speaker, text) = line.split_once(": ").unwrap();
        let turn = Turn { speaker: Some(speaker.into()), ..Turn::new(Role::Customer, text) };
        let [mut drafts, _] = self.drafter().page(at, &[turn.map_text(MaskedText::derived)], &[], &[]);
        self.add(Kind::Turn, call, drafts.remove(0))
    }

    fn find(&self, query: &str, wanted: impl Fn(Kind) -> bool) -> (Question, Found) {
        let question = Question::read(query, &self.hashes, &self.rules, date(2026, 5, 13));
        let candidates = Vec::from_iter(self.candidates.iter().filter(|it| wanted(it.id.kind)).cloned());
        let with = |term| candidates.iter().filter(|it| it.entry.terms.contains(term)).count() as u64;
        let statistics = Statistics {
            entries: candidates.len() as u64,
            terms: candidates.iter().map(|it| it.entry.terms.len() as u64).sum(),
            entries_with_term: question.terms.iter().map(with).collect(),
        };
        (question, Found { candidates, statistics })
    }

    fn ranked(&self, query: &str) -> Vec<EntryId> {
        let (question, found) = self.find(query, |_| true);
        rank(&question, found).iter().map(|it| it.candidate.id).collect()
    }

    /// Calls and turns, best first.
    fn order(&self, query: &str) -> Vec<(u8, usize)> {
        self.ranked(query).iter().map(|id| (id.revision.conversation.0[0], id.number)).collect()
    }
}

#[test]
fn words_and_meaning_both_count() {
    let mut memory = Memory::new();
    memory.say(1, 0, "Ann: hello");
    memory.say(2, 0, "Ann: repayment").similarity = 1.0;
    memory.say(3, 0, "Ann: refund").similarity = 1.0;
    assert_eq!(memory.order("refund"), [(3, 0), (2, 0), (1, 0)]);
}

#[test]
fn a_match_lifts_its_neighbour_and_then_its_call_even_if_it_is_filtered_out() {
    let mut memory = Memory::new();
    for (call, turn) in [(1, 0), (2, 0), (2, 6)] {
        memory.say(call, turn, "Ann: hello");
    }
    memory.say(2, 5, "Ann: refund");
    assert_eq!(memory.order("refund"), [(2, 5), (2, 6), (2, 0), (1, 0)]);
    memory.candidates[3].is_admitted = false;
    assert_eq!(memory.order("refund"), [(2, 6), (2, 0), (1, 0)]);
}

#[test]
fn what_a_person_said_comes_before_what_was_said_to_them() {
    let mut memory = Memory::new();
    memory.say(1, 0, "Bob: Ann, the boiler");
    memory.say(2, 0, "Ann: Bob, the boiler");
    assert_eq!([memory.order("Ann's boiler")[0], memory.order("Bob's boiler")[0]], [(2, 0), (1, 0)]);
}

#[test]
fn a_date_lifts_its_calls_and_leaves_out_none() {
    let mut memory = Memory::new();
    for (call, day) in (1..).zip(["2024-01-02", "2025-03-20", "2026-03-10", "2026-05-06"]) {
        let at: Timestamp = format!("{day}T12:00:00Z").parse().unwrap();
        memory.say(call, 0, "Ann: the boiler").at = at.as_microsecond();
    }
    let calls = |query| Vec::from_iter(memory.order(query).into_iter().map(|(call, _)| call));
    assert_eq!(calls("boiler in March 2026"), [3, 1, 2, 4]);
    assert_eq!(calls("boiler in March"), [2, 3, 1, 4]);
    assert_eq!([calls("boiler last week")[0], calls("boiler on 4 May")[0]], [4, 4]);
}

#[test]
fn a_reference_spelled_aloud_comes_before_any_likeness() {
    let mut memory = Memory::new();
    memory.say(1, 0, "Ann: where is order KX-48214").similarity = 1.0;
    memory.say(2, 0, "Ann: K X four eight two one three");
    assert_eq!(memory.order("where is order kx 482 13")[0], (2, 0));
}

#[test]
fn a_sentence_drawn_from_one_turn_gives_way_to_it() {
    let mut memory = Memory::new();
    memory.say(1, 0, "Ann: hello");
    memory.say(1, 7, "Ann: money back");
    let sentences = [("Wants a refund.", vec![7]), ("Was greeted.", vec![0, 7])];
    for draft in memory.drafter().summary(sentences.into_iter(), &[]) {
        memory.add(Kind::Summary, 1, draft);
    }
    let ranked = Vec::from_iter(memory.ranked("refund").iter().map(|id| (id.kind, id.number)));
    assert_eq!(ranked, [(Kind::Turn, 7), (Kind::Summary, 1), (Kind::Turn, 0)]);
}

#[test]
fn the_router_leaves_out_a_place_only_on_a_clear_lead() {
    let place = |query, in_call, in_document| {
        let mut memory = Memory::new();
        memory.say(1, 0, "Ann: the refund").similarity = in_call;
        let section = memory.drafter().section(0, &[], 0..10, "the refund fee");
        memory.add(Kind::Document, 2, section).similarity = in_document;
        let (question, calls) = memory.find(query, |kind| kind != Kind::Document);
        route(&question, &calls, &memory.find(query, |kind| kind == Kind::Document).1)
    };
    assert_eq!([place("refund", 0.6, 0.3), place("refund", 0.3, 0.6)], [Place::Calls, Place::Knowledge]);
    assert_eq!([place("refund", 0.5, 0.4), place("when was the refund", 0.5, 0.4)], [Place::All, Place::Calls]);
    assert_eq!(place("refund fee", 0.9, 0.1), Place::All);
    assert_eq!([place("refund policy", 0.4, 0.5), place("refund policy", 0.6, 0.3)], [Place::Knowledge, Place::All]);
}

#[test]
fn a_hop_reaches_each_other_call_once_by_a_rare_name_or_a_link() {
    let mut memory = Memory::new();
    for (call, turn, line) in
        [(1, 0, "A: Vortex"), (2, 0, "A: Vortex"), (2, 9, "A: Vortex"), (3, 0, "A: hi"), (4, 0, "A: hi")]
    {
        memory.say(call, turn, line);
    }
    for turn in 0..9 {
        memory.say(5, turn, "A: Acme");
    }
    let product = |name| {
        let record = serde_json::json!({"type": "product", "turn": 0, "start": 0, "end": 1, "text": name, "value": name,
            "score": 1, "tier": "span", "unsettled": []});
        serde_json::from_value::<Record>(record).unwrap()
    };
    let (question, found) = memory.find("what broke", |_| true);
    let [from, linked] = [0, 3].map(|at| memory.candidates[at].id.revision);
    let hop = Hop::new(&question, &memory.hashes, from, &["Vortex", "Acme"].map(product), vec![linked]);
    let reached = hop.reach(rank(&question, found));
    assert_eq!(Vec::from_iter(reached.iter().map(|it| it.candidate.id.revision.conversation.0[0])), [2, 3]);
}
