//! The secrets that the model pointed at: trimmed, checked against the call, and grown to their full length.

use std::ops::Range;

use callmem_domain::RecordType::*;

use super::Evidence;
use crate::{
    cues::{Subject, birth_date_around, is_remark},
    finding::{Finding, Marks},
    line::Line,
    text::unbroken,
};

/// By how much another type must outscore a doubtful secret.
const CLEAR_LEAD: f32 = 0.2;
/// How far a tag's brackets are looked for.
const TAG_TOKENS: usize = 24;

pub(super) fn find(evidence: &Evidence, by_model: &[Finding]) -> Vec<Finding> {
    let lines = evidence.lines;
    let mut rivals = Marks::new(lines);
    for entity in by_model.iter().filter(|it| it.is_entity()) {
        rivals.raise(entity.turn, &entity.tokens, entity.score);
    }
    // With no word of any secret nearby, the model's own preference for another type decides.
    let is_outvoted = |it: &Finding| {
        let is_cued = lines[it.turn.saturating_sub(1)..=it.turn].iter().any(|line| line.speaks_of_secret);
        let has_rival = || rivals.over(it.turn, &it.tokens).is_some_and(|rival| rival > it.score + CLEAR_LEAD);
        it.doubtful && !is_cued && (has_rival() || is_markup(it, &lines[it.turn]))
    };
    by_model
        .iter()
        .filter(|it| it.kind.is_secret_by_default())
        .filter_map(|it| trimmed(it, &lines[it.turn]))
        .filter(|it| !is_contradicted(it, evidence) && !is_outvoted(it))
        .map(|it| Finding { tokens: grown(&it, &lines[it.turn]), ..it })
        .collect()
}

/// Among tags, whose jumble of signs the model takes for a password.
fn is_markup(secret: &Finding, line: &Line) -> bool {
    let Range { start, end } = secret.tokens;
    let before = &line.tokens[start.saturating_sub(TAG_TOKENS)..end];
    let opens_tag = before.windows(2).any(|pair| pair[0].is("<") && pair[1].glued && !pair[1].is_number());
    secret.kind == Password && opens_tag && line.tokens[start..].iter().take(TAG_TOKENS).any(|token| token.is(">"))
}

/// Without what cannot be part of the secret at its edges: punctuation, fillers, cues.
fn trimmed(secret: &Finding, line: &Line) -> Option<Finding> {
    let can_be_part = |&at: &usize| {
        let token = &line.tokens[at];
        let is_telling = match (line.cue_at(at), secret.doubtful) {
            (None, true) => !is_remark(token),
            (None, false) => token.has_substance(),
            (Some(cue), doubtful) => cue.weak && !doubtful,
        };
        match secret.kind {
            _ if token.is_symbol() => false,
            PaymentCard | SecurityCode => line.number_at(at).is_some(),
            _ => is_telling || line.code_at(at).is_some(),
        }
    };
    let mut parts = secret.tokens.clone().filter(can_be_part);
    let first = parts.next()?;
    Some(Finding { tokens: first..parts.next_back().unwrap_or(first) + 1, ..secret.clone() })
}

/// Whether the call says outright that this is something else.
fn is_contradicted(secret: &Finding, evidence: &Evidence) -> bool {
    let (turn, tokens) = (secret.turn, &secret.tokens);
    match (evidence.vouched.over(turn, tokens), evidence.claims.by_format.over(turn, tokens)) {
        (Some(Subject::LastFour), _) => secret.kind == PaymentCard,
        // With no word of a bank in the whole call, an account number is a reference.
        (Some(Subject::Account), _) if secret.kind == BankAccount => !evidence.names_bank,
        (Some(Subject::Reference | Subject::Phone | Subject::Expiry | Subject::Other), _) | (_, Some(Money)) => true,
        (None, None) => secret.doubtful && evidence.lines[turn].cursor(tokens.start).follows("since|error|flight|room"),
        _ => secret.doubtful,
    }
}

fn grown(secret: &Finding, line: &Line) -> Range<usize> {
    let around = |at: usize| match secret.kind {
        BirthDate => birth_date_around(line, at),
        PaymentCard | SecurityCode => line.number_at(at).map(|run| run.tokens.clone()),
        _ => line.code_at(at).map(|run| run.tokens.clone()),
    };
    let Range { start, end } = match secret.kind {
        Password => unbroken(&line.tokens, secret.tokens.clone()),
        _ => secret.tokens.clone(),
    };
    around(start).map_or(start, |it| it.start.min(start))..around(end - 1).map_or(end, |it| it.end.max(end))
}
