//! What to hold back of a call that is going on, since turns yet to come could show it to be a secret.
//!
//! A cue may come any time later ("that was my PIN"), so a number that nothing explains waits for the end of the call.
//! One that is explained waits only while it may be the first piece of a card.

use std::ops::Range;

use callmem_domain::RecordType::{Date, PaymentCard};

use super::{
    Evidence,
    cards::{may_begin_card, spoken_chains},
    chains::Piece,
};
use crate::{
    cues::Subject,
    finding::Finding,
    region::Region,
    text::Run,
    values::{Day, date},
};

/// No secret has fewer digits.
const FEWEST_DIGITS: usize = 3;

/// Each is given as a card, which no setting releases. `entities` are the call's.
pub(crate) fn find(evidence: &Evidence, entities: &[Finding], region: Region) -> Vec<Finding> {
    let mut held: Vec<(usize, Range<usize>)> = Vec::new();
    for chain in spoken_chains(evidence) {
        let digits: usize = chain.pieces.iter().map(|piece| piece.run.text.len()).sum();
        let may_be_card = chain.may_go_on && may_begin_card(&chain.pieces[0].run.text);
        let may_be_secret = chain.may_go_on || digits >= FEWEST_DIGITS;
        let is_held = |it: &&Piece| may_be_card || may_be_secret && !is_explained(evidence, it.turn, it.run);
        held.extend(chain.pieces.iter().filter(is_held).map(|piece| (piece.turn, piece.run.tokens.clone())));
    }
    for (turn, line) in evidence.lines.iter().enumerate() {
        let is_held = |code: &&Run| {
            let is_mixed = (1..code.text.len()).contains(&code.digits());
            let is_told = |run: &Run| code.tokens.contains(&run.tokens.start) && is_explained(evidence, turn, run);
            let numbers = &line.numbers[line.numbers.partition_point(|run| run.tokens.start < code.tokens.start)..];
            is_mixed
                && code.text.len() >= FEWEST_DIGITS
                && !is_explained(evidence, turn, code)
                && !numbers.first().is_some_and(is_told)
        };
        held.extend(line.codes.iter().filter(is_held).map(|code| (turn, code.tokens.clone())));
    }
    let may_be_birth_date = |it: &&Finding| {
        let day = || date::day(&evidence.lines[it.turn].tokens, &it.tokens, region);
        it.kind == Date && matches!(day(), Some(Day::Calendar { year: Some(_), .. }))
    };
    held.extend(entities.iter().filter(may_be_birth_date).map(|it| (it.turn, it.tokens.clone())));
    held.into_iter().map(|(turn, tokens)| Finding::by_rule(PaymentCard, turn, tokens)).collect()
}

/// By a cue or its format, or as part of a name or an address. The model's word on a bare number is not enough.
fn is_explained(evidence: &Evidence, turn: usize, run: &Run) -> bool {
    let (line, by_model) = (&evidence.lines[turn], &evidence.claims.by_model);
    // A sort code would make it a bank account.
    if evidence.vouched.over(turn, &run.tokens) == Some(Subject::Account) {
        return line.code_at(run.tokens.start).is_some_and(|code| code.digits() < code.text.len());
    }
    let is_named = by_model.over(turn, &run.tokens).is_some_and(|kind| {
        let beside = [run.tokens.start.checked_sub(1), Some(run.tokens.end)].into_iter().flatten();
        beside.filter(|&at| at < line.tokens.len()).any(|at| {
            by_model.at(turn, at) == Some(kind) && line.tokens[at].has_substance() && line.code_at(at).is_none()
        })
    });
    is_named || evidence.is_harmless(turn, &run.tokens)
}
