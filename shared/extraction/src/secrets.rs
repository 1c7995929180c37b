//! Finds what must be masked. When in doubt, it is a secret.

mod cards;
mod chains;
mod formats;
mod pointed;
mod repeats;
pub(crate) mod unsettled;

use std::ops::Range;

use callmem_domain::{RecordType, Tier};

pub(crate) use repeats::Repeats;

use crate::{
    cues::{Answer, Claims, Subject},
    finding::{Finding, Marks},
    line::Line,
    settings::Policy,
    text::is_in_uuid,
};

/// What is known of a call's numbers before its secrets are decided.
pub(crate) struct Evidence<'a> {
    lines: &'a [Line],
    claims: &'a Claims,
    /// Values given straight after a cue that announces no secret.
    vouched: Marks<Subject>,
    names_bank: bool,
}

impl<'a> Evidence<'a> {
    pub fn new(lines: &'a [Line], claims: &'a Claims, answers: &[Answer]) -> Self {
        let mut vouched = Marks::new(lines);
        for answer in answers.iter().filter(|answer| answer.direct && !answer.contested && !answer.subject.is_secret())
        {
            vouched.set(answer.turn, &answer.tokens, answer.subject);
        }
        Self { lines, claims, vouched, names_bank: lines.iter().any(Line::names_bank) }
    }

    /// The secrets that cues, formats and the model point to, each in full and in call order.
    pub fn secrets(&self, answers: &[Answer], by_model: &[Finding], policy: &Policy) -> Vec<Finding> {
        let by_cue = |it: &Answer| Some(Finding::by_rule(it.subject.secret()?, it.turn, it.tokens.clone()));
        let by_form = formats::find(self).filter(|it| !self.is_in_uuid(it));
        let found = answers.iter().filter_map(by_cue).chain(pointed::find(self, by_model)).chain(by_form);
        let mut secrets = merge(found.collect(), policy);
        secrets.extend(self.cards(&secrets));
        secrets.extend(cards::codes_after(self, &secrets));
        merge(secrets, policy)
    }

    /// The cards that no cue announced, and the rest of those that `secrets` hold in part.
    pub fn cards(&self, secrets: &[Finding]) -> Vec<Finding> {
        Vec::from_iter(cards::find(self, secrets).into_iter().filter(|it| !self.is_in_uuid(it)))
    }

    fn is_in_uuid(&self, finding: &Finding) -> bool {
        is_in_uuid(&self.lines[finding.turn].tokens, &finding.tokens)
    }

    /// Whether a cue or a format says that this is no secret.
    fn is_harmless(&self, turn: usize, tokens: &Range<usize>) -> bool {
        self.vouched.over(turn, tokens).is_some() || self.claims.by_format.over(turn, tokens).is_some()
    }
}

/// Joins the secrets that overlap, in call order. The joint one has the type that is best attested.
pub(crate) fn merge(mut secrets: Vec<Finding>, policy: &Policy) -> Vec<Finding> {
    let standing = |it: &Finding| {
        let is_sure_card = it.kind == RecordType::PaymentCard && it.tokens.len() > 2 && !it.doubtful;
        (policy.masks(it.kind), it.kind.is_secret_by_default(), it.tier == Tier::Rule, is_sure_card, it.score.to_bits())
    };
    secrets.sort_by_key(Finding::place);
    secrets.dedup_by(|next, kept| {
        let overlaps = next.turn == kept.turn && next.tokens.start < kept.tokens.end;
        if overlaps {
            let tokens = kept.tokens.start..kept.tokens.end.max(next.tokens.end);
            if standing(next) > standing(kept) {
                std::mem::swap(next, kept);
            }
            kept.tokens = tokens;
        }
        overlaps
    });
    secrets
}
