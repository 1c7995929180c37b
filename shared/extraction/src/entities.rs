//! Finds the entities that a format or a cue decides, and settles what they and the model's disagree on.

use std::ops::Range;

use callmem_domain::{
    RecordType::{self, *},
    Tier,
};

use crate::{
    cues::{Answer, Subject},
    finding::{Finding, Marks},
    line::Line,
    region::Region,
    settings::Policy,
    text::{Token, Weight, Words},
    values::{date, email, money, phone, time},
};

/// A score from which the model is more often right than not, by a margin.
const LIKELY: f32 = 0.6;
/// Two readings of the same words whose scores are this close both stay, the lesser as doubtful.
const CLOSE_CALL: f32 = 0.2;

/// What can be nothing else by its form. Of two that overlap, the kind found first stays.
pub(crate) fn by_format(lines: &[Line], region: Region) -> Vec<Finding> {
    let mut taken = Marks::new(lines);
    let mut found = Vec::new();
    let mut spoke_of_email = false;
    for (turn, line) in lines.iter().enumerate() {
        let speaks_of_email = line.tokens.iter().any(|token| token.is("email|mail|emailed"));
        let all = (email::find(line, speaks_of_email || spoke_of_email).map(|tokens| (Email, tokens)))
            .chain(money::find(line).map(|tokens| (Money, tokens)))
            .chain(phone::find(line).map(|tokens| (Phone, tokens)))
            .chain(time::find(line).map(|tokens| (Time, tokens)))
            .chain(date::find(line, region).map(|tokens| (Date, tokens)));
        for (kind, tokens) in all {
            if taken.on(turn, &tokens).next().is_none() {
                taken.set(turn, &tokens, ());
                found.push(Finding::by_rule(kind, turn, tokens));
            }
        }
        spoke_of_email = speaks_of_email;
    }
    found
}

/// The references and phone numbers that were announced as such.
pub(crate) fn by_cue<'a>(lines: &'a [Line], answers: &'a [Answer]) -> impl Iterator<Item = Finding> + 'a {
    answers.iter().filter(|answer| answer.direct).filter_map(|Answer { subject, turn, tokens, .. }| match subject {
        Subject::Reference | Subject::Account => Some(Finding::by_rule(Reference, *turn, tokens.clone())),
        Subject::Phone => Some(Finding::by_rule(Phone, *turn, phone::with_lead(&lines[*turn], tokens))),
        _ => None,
    })
}

/// The entities of rules (of which the first prevails) and of the model, with those that agree made one.
pub(crate) fn join(lines: &[Line], by_rule: Vec<Finding>, by_model: impl Iterator<Item = Finding>) -> Vec<Finding> {
    let mut entities = by_rule;
    let mut rule_at = Marks::new(lines);
    for (index, rule) in entities.iter().enumerate().rev() {
        rule_at.set(rule.turn, &rule.tokens, index);
    }
    let by_model = by_model.filter_map(|entity| trimmed(&lines[entity.turn], entity));
    for entity in by_model.filter(|entity| is_plausible(&lines[entity.turn], entity)) {
        let mut agreeing: Vec<usize> = rule_at.on(entity.turn, &entity.tokens).collect();
        agreeing.retain(|&index| entities[index].kind == entity.kind);
        agreeing.dedup();
        let adds =
            |at: usize| rule_at.at(entity.turn, at).is_none() && extends(&lines[entity.turn].tokens[at], &entity);
        match agreeing[..] {
            [] => entities.push(entity),
            [only] if entity.score >= LIKELY && entity.tokens.clone().any(adds) => {
                let rule = &mut entities[only];
                let tokens = rule.tokens.start.min(entity.tokens.start)..rule.tokens.end.max(entity.tokens.end);
                (rule.tokens, rule.score) = (tokens, rule.score.max(entity.score));
            }
            _ => agreeing.into_iter().for_each(|index| entities[index].score = entities[index].score.max(entity.score)),
        }
    }

    entities
}

/// Leaves one entity on each stretch that no secret has.
pub(crate) fn settle(mut entities: Vec<Finding>, lines: &[Line], secrets: &[Finding], policy: &Policy) -> Vec<Finding> {
    let standing = |entity: &Finding| (policy.masks(entity.kind), rank(entity));
    entities.sort_by(|a, b| standing(b).cmp(&standing(a)).then(b.score.total_cmp(&a.score)));
    let mut taken = Marks::new(lines);
    for secret in secrets {
        taken.set(secret.turn, &secret.tokens, Holder { kind: secret.kind, score: None });
    }
    entities.retain_mut(|entity| {
        let is_decided = entity.tier == Tier::Rule || policy.masks(entity.kind);
        // "9:45 tonight" is a time, and part of it a date.
        let is_rival = |holder: &Holder| {
            !matches!((holder.kind, entity.kind), (Date, Time) | (Time, Date)) || entity.score < LIKELY
        };
        let is_close = |holder: Holder| {
            holder.kind != entity.kind && holder.score.is_some_and(|score| score - entity.score < CLOSE_CALL)
        };
        let rivals = || taken.on(entity.turn, &entity.tokens).filter(is_rival);
        if rivals().next().is_some() {
            if let Some(rest) = remainder(&lines[entity.turn], &taken, entity, policy) {
                entity.tokens = rest;
            } else {
                let stays = !is_decided && rivals().all(is_close);
                entity.doubtful = true;
                return stays;
            }
        }
        taken.set(
            entity.turn,
            &entity.tokens,
            Holder { kind: entity.kind, score: (!is_decided).then_some(entity.score) },
        );
        true
    });
    entities
}

/// What a token has been given to.
#[derive(Clone, Copy)]
struct Holder {
    kind: RecordType,
    /// None if that is beyond dispute.
    score: Option<f32>,
}

static UNITS: Words = Words::new(
    "seconds minute minutes mins hour hours day days week weeks month months year years times percent % people miles \
     points items gb gigabytes",
);

/// They stand beside dates and times, and name none.
static BESIDE_MOMENTS: Words =
    Words::new("the a of in to and just about around early earlier earliest late later latest before after long ago");

/// Whether the words can be of the type that the model gave them: "40 minutes" is no amount, and "at" no address.
fn is_plausible(line: &Line, entity: &Finding) -> bool {
    let tokens = &line.tokens[entity.tokens.clone()];
    match (entity.kind, entity.tokens.clone().rfind(|&at| line.tokens[at].is_number())) {
        (Money, Some(number)) => !line.tokens.get(number + 1).is_some_and(|next| UNITS.has(&next.text)),
        (Phone, number) => number.is_some(),
        (Date | Time, None) => tokens.iter().any(|token| !BESIDE_MOMENTS.has(&token.text)),
        (Money | Email | Reference | Address, _) => tokens.iter().any(|token| token.weight == Weight::Content),
        _ => true,
    }
}

/// Higher prevails; within a rank, the higher score.
fn rank(entity: &Finding) -> u8 {
    match (entity.tier, entity.kind) {
        (Tier::Rule, Email | Money | Phone | Reference) => 3,
        // "8 March Road" and "Ruby Tuesday" hold no dates, and an address holds its town.
        (_, Address | Organization | Product | PersonName) if entity.tokens.len() > 1 && entity.score >= LIKELY => 2,
        (Tier::Rule, _) => 1,
        _ => 0,
    }
}

/// What is left of an entity that runs into another at one end, if that is the greater part.
fn remainder(line: &Line, taken: &Marks<Holder>, entity: &Finding, policy: &Policy) -> Option<Range<usize>> {
    let Range { start, end } = entity.tokens;
    let is_free = |&at: &usize| taken.at(entity.turn, at).is_none();
    let (head, tail) = ((start..end).take_while(is_free).count(), (start..end).rev().take_while(is_free).count());
    let tokens = if head >= tail { start..start + head } else { end - tail..end };
    let is_enough = tokens.len() > 2 || 2 * tokens.len() >= end - start;
    let rest = trimmed(line, Finding { tokens, ..entity.clone() })?;
    (is_enough && is_plausible(line, &rest) || policy.masks(entity.kind)).then_some(rest.tokens)
}

/// Whether a word that the model added to a rule's span says more of the same value.
fn extends(token: &Token, entity: &Finding) -> bool {
    match entity.kind {
        Money => token.is_number(),
        _ => token.weight == Weight::Content || token.is("next|last|this"),
    }
}

/// Without the punctuation and prepositions at its edges.
fn trimmed(line: &Line, mut entity: Finding) -> Option<Finding> {
    let Range { mut start, mut end } = entity.tokens;
    let is_moment = matches!(entity.kind, Date | Time);
    let is_stray = |token: &Token| token.is_symbol() && !token.is("$|£|€|¥|₹|¢|+|(|)");
    let is_loose = |token: &Token| is_stray(token) || is_moment && token.is("on|at|by|from|since|until|till|starting");
    while start < end && is_loose(&line.tokens[start]) {
        start += 1;
    }
    while start < end && is_loose(&line.tokens[end - 1]) {
        end -= 1;
    }
    entity.tokens = start..end;
    line.tokens[start..end].iter().any(|token| !token.is_symbol()).then_some(entity)
}
