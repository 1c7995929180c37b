//! What is left of a call's claims once its repeats, slips and changes of mind have cancelled out.

use std::collections::{BTreeMap, HashMap};

use callmem_domain::{Channel, Mode, Role, Span};

use super::Call;
use crate::{Claim, Key, form::Form, words::Words};

/// How many earlier values of its key a claim is compared with, besides those that are written the same.
pub(super) const REACH: usize = 16;
/// A call has many references, so a correction must follow its own within this many turns.
const SLIP_TURNS: usize = 4;
const LEAD_IN: usize = 64;
const REPAIRS: &str = "sorry|oops|i mean|i meant|or rather|make that|scratch that|no wait|wrong|mistake";

#[derive(Default)]
struct Tally {
    kept: Vec<(Claim, Form)>,
    by_form: HashMap<String, usize>,
}

pub(super) fn net(call: &Call, heard: Vec<Claim>) -> Vec<Claim> {
    let mut tallies: BTreeMap<(Key, Option<Channel>), Tally> = BTreeMap::new();
    for claim in join_addresses(call, heard).into_iter().filter(|claim| claim.mode != Mode::Supposed) {
        let tally = tallies.entry((claim.key, claim.channel())).or_default();
        if claim.key == Key::ContactBy {
            *tally = Tally::default();
        }
        tally.add(call, claim);
    }
    let mut claims: Vec<Claim> = tallies.into_values().flat_map(|tally| tally.kept).map(|(claim, _)| claim).collect();
    claims.sort_by_key(|claim| (claim.span, claim.key, claim.qualifier));
    claims
}

impl Tally {
    fn add(&mut self, call: &Call, mut claim: Claim) {
        let form = Form::of(claim.key, &claim.value);
        let recent = (0..self.kept.len()).rev().take(REACH);
        let is_same = |&at: &usize| claim.fits(self.kept[at].0.qualifier) && form.agrees_with(&self.kept[at].1);
        let written_alike = self.by_form.get(&form.to_string()).copied();
        if let Some(at) = written_alike.into_iter().chain(recent.clone()).find(is_same) {
            return repeat(&mut self.kept[at], claim, form);
        }
        let previous = recent.into_iter().find(|&at| claim.fits(self.kept[at].0.qualifier));
        if let Some((previous, previous_form)) = previous.map(|at| &mut self.kept[at]).filter(|(it, _)| it.affirms()) {
            let is_slip = match claim.key {
                Key::Detail | Key::Preference => false,
                // "Sorry. And my work number is" goes on to another value.
                _ if claim.qualifier.is_some() && previous.qualifier.is_none() => form.is_near(previous_form),
                Key::Reference => claim.span.turn <= previous.span.turn + SLIP_TURNS,
                _ => true,
            };
            if is_slip
                && (claim.mode == Mode::Correction || claim.mode == Mode::Stated && is_repair(call, previous, &claim))
            {
                (claim.mode, claim.qualifier) = (previous.mode, claim.qualifier.or(previous.qualifier));
                previous.mode = Mode::Withdrawn;
            } else if claim.mode == previous.mode
                && claim.qualifier == previous.qualifier
                && is_listed(call, previous, &claim)
            {
                claim.mode = Mode::Addition;
            }
        }
        self.by_form.insert(form.to_string(), self.kept.len());
        self.kept.push((claim, form));
    }
}

/// Takes in another mention of a value.
fn repeat((kept, kept_form): &mut (Claim, Form), again: Claim, form: Form) {
    let mode = match (kept.mode, again.mode) {
        // An agent who repeats a value does not bring it back, and nobody brings back a former one.
        (Mode::Withdrawn, mode) if again.affirms() && again.by == Role::Customer => mode,
        (Mode::Withdrawn | Mode::Former, _) => return,
        (_, mode @ (Mode::Withdrawn | Mode::Former)) | (Mode::Stated, mode @ (Mode::Update | Mode::Addition)) => mode,
        (mode, _) => mode,
    };
    let qualifier = kept.qualifier.or(again.qualifier);
    if again.affirms() && form.is_fuller_than(kept_form) {
        (*kept, *kept_form) = (again, form);
    }
    (kept.mode, kept.qualifier) = (mode, qualifier);
}

/// Whether the speaker stops between two values to take the first one back.
fn is_repair(call: &Call, first: &Claim, second: &Claim) -> bool {
    let start = if first.span.turn == second.span.turn { first.span.end } else { 0 };
    let lead_in =
        Span { start: start.max(second.span.start.saturating_sub(LEAD_IN)), end: second.span.start, ..second.span };
    let (words, is_close) = (Words::of(&call.text(lead_in)), second.span.turn <= first.span.turn + SLIP_TURNS);
    is_close && first.by == second.by && words.has(REPAIRS) && !words.has("also|too|other|another|and")
}

/// Whether the two are offered together: "on this number or that".
fn is_listed(call: &Call, first: &Claim, second: &Claim) -> bool {
    between(call, first, second).is_some_and(|words| words.starts_with("or|and") && !words.has("no|rather|sorry"))
}

/// The model may cut an address at its commas.
fn join_addresses(call: &Call, mut claims: Vec<Claim>) -> Vec<Claim> {
    claims.dedup_by(|next, kept| {
        let is_rest = (kept.key, next.key) == (Key::Address, Key::Address)
            && between(call, kept, next).is_some_and(|words| words.after_any("in").is_empty())
            && [&kept, &next].iter().any(|part| Form::of(Key::Address, &part.value).is_fragment());
        if is_rest {
            kept.span.end = next.span.end;
            kept.text = call.text(kept.span);
            kept.value = kept.text.clone();
        }
        is_rest
    });
    claims
}

/// The few words between two claims of one turn.
fn between(call: &Call, first: &Claim, second: &Claim) -> Option<Words> {
    const LONGEST: usize = 24;
    let gap = Span { turn: first.span.turn, start: first.span.end, end: second.span.start };
    (second.span.turn == gap.turn && (gap.start..gap.start + LONGEST).contains(&gap.end))
        .then(|| Words::of(&call.text(gap)))
}
