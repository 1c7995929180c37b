//! Joins a model's candidates with rules, and yields masked turns and records. Nothing here does I/O.
//!
//! Each turn is read once into a `Line` of tokens, cues and runs of digits. `analysis` decides what stands where,
//! `values` says what it means, and `records` writes it down from the masked text.

mod agent;
mod analysis;
mod cues;
mod entities;
mod events;
mod finding;
mod grounding;
mod language;
mod line;
mod mentions;
mod metadata;
mod placeholders;
mod records;
mod region;
mod roles;
mod secrets;
mod settings;
mod text;
mod values;

use std::collections::HashMap;

use callmem_domain::{CallTime, Candidate, MaskedText, MaskedTurn, Record, RecordType, Turn};

pub use agent::apply_hints;
pub use grounding::Proposed;
pub use language::foreign_turns;
pub use mentions::{Period, exact_forms_of};
pub use placeholders::has_placeholder;
pub use roles::infer_roles;
pub use settings::{ExtractionSettings, SettingsError};

use crate::{
    analysis::{Analysis, Scope},
    finding::{Finding, Marks},
    line::Line,
    region::Region,
    settings::Policy,
    values::{email, phone},
};

#[derive(Clone, Debug)]
pub struct Extractor {
    region: Region,
    policy: Policy,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Extraction {
    /// One for each turn given, and as long.
    pub turns: Vec<MaskedTurn>,
    /// In the order of their spans.
    pub records: Vec<Record>,
    /// The candidates that pointed at no word, so that no rule could accept or reject them.
    pub lost: Vec<Candidate>,
}

impl Extractor {
    pub fn new(settings: &ExtractionSettings) -> Result<Self, SettingsError> {
        Ok(Self { region: Region::new(&settings.region)?, policy: Policy::new(settings)? })
    }

    /// Masks a call, speaker labels included, and makes its records.
    pub fn extract(&self, turns: Vec<Turn>, candidates: &[Candidate], started_at: Option<CallTime>) -> Extraction {
        self.extract_in(Scope::Whole, turns, candidates, started_at)
    }

    /// The same for a call that is going on. What later turns could show to be a secret is masked too, with no record.
    pub fn extract_so_far(
        &self,
        turns: Vec<Turn>,
        candidates: &[Candidate],
        started_at: Option<CallTime>,
    ) -> Extraction {
        self.extract_in(Scope::SoFar, turns, candidates, started_at)
    }

    /// The records of these candidates alone, in turns that are already masked. Implausible ones are left out.
    pub fn assemble(
        &self,
        turns: &[MaskedTurn],
        candidates: &[Candidate],
        started_at: Option<CallTime>,
    ) -> Vec<Record> {
        let lines: Vec<Line> = turns.iter().map(Line::of).collect();
        let open = candidates.iter().filter(|it| !self.is_secret(it.kind));
        let pointed: Vec<Finding> = open.filter_map(|it| Finding::by_model(it, &lines)).collect();
        let mut findings = entities::join(&lines, Vec::new(), pointed.iter().filter(|it| it.is_entity()).cloned());
        // One star may be part of a name; more are a mask.
        findings.retain(|it| lines[it.turn].tokens[it.tokens.clone()].iter().filter(|token| token.is("*")).count() < 2);
        findings.extend(events::settle(pointed, &lines));
        findings.sort_by_key(|it| (it.place(), it.kind));
        self.records(&findings, Marks::new(&lines), &lines, turns, started_at)
    }

    /// The records of spans that a person pointed at, which no rule may move or refuse.
    pub fn vouched_for(&self, turns: &[MaskedTurn], spans: &[Candidate], started_at: Option<CallTime>) -> Vec<Record> {
        if spans.is_empty() {
            return Vec::new();
        }
        let lines: Vec<Line> = turns.iter().map(Line::of).collect();
        let mut findings: Vec<Finding> = spans.iter().filter_map(|it| Finding::by_model(it, &lines)).collect();
        findings.sort_by_key(|it| (it.place(), it.kind));
        self.records(&findings, Marks::new(&lines), &lines, turns, started_at)
    }

    pub fn masks(&self, kind: RecordType) -> bool {
        self.policy.masks(kind)
    }

    /// Whether the type is masked, or a secret that a setting has released. No LLM is ever asked to find one.
    pub fn is_secret(&self, kind: RecordType) -> bool {
        kind.is_secret_by_default() || self.policy.masks(kind)
    }

    /// Masks text that is no part of a call, such as a question or a document, by the rules alone.
    pub fn mask_text(&self, text: &str) -> MaskedText {
        MaskedText::derived(self.mask_alone(text, Scope::Whole))
    }

    /// A caller's number in E.164, unless it is withheld or cannot be one.
    pub fn phone(&self, said: &str) -> Option<String> {
        // Switches give "sip:+14155550132@host;user=phone".
        let line = Line::new(said.split(['@', ';']).next()?);
        let run = line.numbers.first()?;
        let dialled = phone::dialled(&line, &run.tokens);
        phone::value(&dialled, self.region).filter(|_| !phone::is_withheld(&dialled))
    }

    /// An address in lower case, unless it is anonymous or cannot be one.
    pub fn email(&self, said: &str) -> Option<String> {
        let line = Line::new(said);
        let tokens = email::find(&line, true).next()?;
        let address =
            email::value(&line.tokens[tokens.clone()], callmem_domain::slice_chars(said, line.chars(&tokens))?)?;
        (!address.starts_with("anonymous@") && !address.ends_with(".invalid")).then_some(address)
    }

    fn extract_in(&self, scope: Scope, turns: Vec<Turn>, candidates: &[Candidate], at: Option<CallTime>) -> Extraction {
        let lines: Vec<Line> = turns.iter().map(Line::of).collect();
        let Analysis { findings, repeats, held_back } = self.analyse(&lines, candidates, scope);
        let mut hidden = held_back;
        hidden.extend(findings.iter().filter(|it| self.policy.masks(it.kind)).cloned());
        hidden.sort_by_key(Finding::place);

        let mut labels = HashMap::new();
        let mut rest = hidden.as_slice();
        let mask_turn = |(at, mut turn): (usize, Turn)| {
            let own;
            (own, rest) = rest.split_at(rest.partition_point(|finding| finding.turn == at));
            turn.speaker = turn.speaker.map(|label| {
                labels.entry(label).or_insert_with_key(|label| self.mask_alone(label, Scope::Beside(&repeats))).clone()
            });
            turn.map_text(|text| self.mask(&text, &lines[at], own))
        };
        let turns: Vec<MaskedTurn> = turns.into_iter().enumerate().map(mask_turn).collect();
        let records = self.records(&findings, Marks::of(&lines, &hidden), &lines, &turns, at);
        let lost = candidates.iter().filter(|it| Finding::by_model(it, &lines).is_none()).copied().collect();
        Extraction { turns, records, lost }
    }

    fn mask(&self, text: &str, line: &Line, findings: &[Finding]) -> MaskedText {
        let secrets = findings.iter().filter(|finding| self.policy.masks(finding.kind));
        MaskedText::mask(text, secrets.map(|secret| line.chars(&secret.tokens)))
    }

    /// Masks a label, which is not part of the conversation but may repeat its secrets.
    fn mask_alone(&self, text: &str, scope: Scope) -> String {
        let lines = [Line::new(text)];
        self.mask(text, &lines[0], &self.analyse(&lines, &[], scope).findings).as_str().to_owned()
    }
}
