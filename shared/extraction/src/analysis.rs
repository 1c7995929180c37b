//! The order in which rules and candidates are brought together.

use callmem_domain::Candidate;

use crate::{
    Extractor,
    cues::{Claims, listen},
    entities, events,
    finding::{Finding, Marks},
    line::Line,
    secrets::{Evidence, Repeats, merge, unsettled},
};

/// Everything found in a call.
pub(crate) struct Analysis {
    /// In call order. Those of a masked type are what is masked, and nothing but an event overlaps them.
    pub findings: Vec<Finding>,
    pub repeats: Repeats,
    /// In call order: what is masked for now, and makes no record. No entity overlaps it.
    pub held_back: Vec<Finding>,
}

/// How the lines stand to the call that they are of.
#[derive(Clone, Copy)]
pub(crate) enum Scope<'a> {
    Whole,
    /// More may follow.
    SoFar,
    /// They are no part of it, but may repeat these secrets.
    Beside(&'a Repeats),
}

impl Extractor {
    pub(crate) fn analyse(&self, lines: &[Line], candidates: &[Candidate], scope: Scope) -> Analysis {
        let elsewhere = if let Scope::Beside(repeats) = scope { Some(repeats) } else { None };
        let masks = |kind| self.policy.masks(kind);
        let by_model: Vec<Finding> = candidates.iter().filter_map(|it| Finding::by_model(it, lines)).collect();
        let by_format = entities::by_format(lines, self.region);
        let claims = Claims {
            by_format: Marks::of(lines, &by_format),
            by_model: Marks::of(lines, by_model.iter().filter(|it| it.is_entity() && !it.doubtful)),
        };
        let answers = listen(lines, &claims);
        let evidence = Evidence::new(lines, &claims, &answers);
        let mut secrets = evidence.secrets(&answers, &by_model, &self.policy);

        let by_rule = entities::by_cue(lines, &answers).chain(by_format).collect();
        let entities = by_model.iter().filter(|it| it.is_entity()).cloned();
        let mut findings = entities::settle(entities::join(lines, by_rule, entities), lines, &secrets, &self.policy);
        secrets.extend(findings.extract_if(.., |it| masks(it.kind)));

        let repeats = Repeats::of(secrets.iter().filter(|it| masks(it.kind)), lines, self.region);
        let mut said_again: Vec<Finding> =
            elsewhere.into_iter().chain([&repeats]).flat_map(|it| it.find(&evidence)).collect();
        // A piece of a card that is read back may be put right.
        said_again.extend(evidence.cards(&[secrets.as_slice(), &said_again].concat()));
        // A secret's own place is among its repeats, and keeps the type and tier that it was found with.
        let found = Marks::of(lines, secrets.iter().filter(|it| masks(it.kind)));
        secrets.extend(said_again.into_iter().filter(|it| found.on(it.turn, &it.tokens).count() < it.tokens.len()));
        let secrets = merge(secrets, &self.policy);

        let mut held_back = Vec::new();
        if let Scope::SoFar = scope {
            held_back = unsettled::find(&evidence, &findings, self.region);
            held_back.sort_by_key(Finding::place);
        }

        let events = events::settle(by_model, lines);
        let hidden = secrets.iter().chain(&held_back).chain(events.iter().filter(|it| masks(it.kind)));
        let hidden = Marks::of(lines, hidden);
        findings.retain(|it| hidden.on(it.turn, &it.tokens).next().is_none());
        findings.extend(secrets.into_iter().chain(events));
        findings.sort_by_key(|it| (it.place(), it.kind));
        Analysis { findings, repeats, held_back }
    }
}
