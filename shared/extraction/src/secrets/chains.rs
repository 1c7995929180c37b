//! Numbers that only back-channels part, whatever each was taken for: one number may be read out in pieces.

use super::Evidence;
use crate::text::{Run, is_quantity};

/// How many words of substance may stand between two pieces of one number.
const MOST_WORDS_BETWEEN: usize = 1;

#[derive(Clone, Copy)]
pub(super) struct Piece<'a> {
    pub turn: usize,
    pub run: &'a Run,
}

pub(super) struct Chain<'a> {
    /// Never empty.
    pub pieces: Vec<Piece<'a>>,
    /// Too little was said after it to tell that it has ended.
    pub may_go_on: bool,
}

/// Asides and quantities are no pieces, and nor is what `is_apart` from the chain before it.
pub(super) fn find<'a>(evidence: &Evidence<'a>, is_apart: impl Fn(Piece, &[Piece]) -> bool) -> Vec<Chain<'a>> {
    let mut chains: Vec<Chain> = Vec::new();
    let mut between = usize::MAX;
    for (turn, line) in evidence.lines.iter().enumerate() {
        let mut passed = 0;
        let substance = |from: usize, to: usize| line.tokens[from..to].iter().filter(|it| it.has_substance()).count();
        for run in &line.numbers {
            let piece = Piece { turn, run };
            let is_aside = run.text.len() <= 2 && line.tokens.get(run.tokens.end).is_some_and(|it| it.has_substance());
            let before = chains.last().map_or(&[][..], |chain| &chain.pieces);
            if is_aside || is_quantity(line.cursor(run.tokens.start)) || is_apart(piece, before) {
                continue;
            }
            between = between.saturating_add(substance(passed, run.tokens.start));
            match chains.last_mut() {
                Some(chain) if between <= MOST_WORDS_BETWEEN => chain.pieces.push(piece),
                _ => chains.push(Chain { pieces: vec![piece], may_go_on: false }),
            }
            (between, passed) = (0, run.tokens.end);
        }
        between = between.saturating_add(substance(passed, line.tokens.len()));
    }
    if let Some(last) = chains.last_mut() {
        last.may_go_on = between <= MOST_WORDS_BETWEEN;
    }
    chains
}
