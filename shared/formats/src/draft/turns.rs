//! Puts pieces in the order they were said, and joins them into turns.

use callmem_domain::Turn;

use super::{Grain, Span, voices::Identity};
use crate::{
    error::Problem,
    limits::{MAX_TURNS, TOO_MANY_TURNS},
};

/// After this many seconds of silence, the same speaker begins a new turn.
const LONG_PAUSE: f64 = 5.0;
/// Within this, a sentence goes on, whoever else has spoken.
const BREATH: f64 = 1.0;
const TITLES: [&str; 7] = ["mr", "mrs", "ms", "dr", "st", "prof", "vs"];

pub(super) struct Piece {
    pub grain: Grain,
    pub voice: usize,
    pub text: String,
    pub span: Span,
}

pub(super) fn join(pieces: Vec<Piece>, identities: &[Identity]) -> Result<Vec<Turn>, Problem> {
    let is_punctuated = pieces.iter().any(|piece| ends_sentence(&piece.text));
    let mut joined: Vec<Piece> = Vec::new();
    for piece in in_order(pieces, identities.len()) {
        let identity = &identities[piece.voice];
        let follows = |turn: &Piece, within: f64| {
            let pause = piece.span.start.zip(turn.span.end).map_or(0.0, |(start, end)| start - end);
            piece.grain != Grain::Turn
                && turn.grain != Grain::Turn
                && identities[turn.voice] == *identity
                && pause <= within
        };
        let goes_on = |turn: &Piece| follows(turn, BREATH) && !ends_sentence(&turn.text);
        let is_full = joined.len() == MAX_TURNS;
        let earlier = match &mut joined[..] {
            // Nobody is named, so only a sentence is known to be one speaker's.
            [.., last] if *identity == Identity::default() => {
                (goes_on(last) && (is_punctuated || piece.grain == Grain::Word)).then_some(last)
            }
            [.., last] if follows(last, LONG_PAUSE) => Some(last),
            [.., before, last] if goes_on(before) && talks_over(last.span, before.span, piece.span) => Some(before),
            _ => None,
        };
        match earlier {
            Some(turn) => turn.append(piece),
            None if is_full => return Err(TOO_MANY_TURNS),
            None => joined.push(piece),
        }
    }
    let turn = |Piece { voice, text, span: Span { start, end }, .. }| {
        let Identity { speaker, role } = identities[voice].clone();
        let end_s = end.map(|end| end.max(start.unwrap_or(0.0)));
        Turn { speaker, start_s: start, end_s, ..Turn::new(role, text) }
    };
    Ok(joined.into_iter().map(turn).collect())
}

impl Piece {
    fn append(&mut self, next: Self) {
        // Chinese and Japanese put no spaces between words.
        let is_unspaced =
            |c: char| matches!(c, '\u{3000}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ff00}'..='\u{ff60}');
        if !(self.text.ends_with(is_unspaced) && next.text.starts_with(is_unspaced)) {
            self.text.push(' ');
        }
        self.text += &next.text;
        self.span.start = self.span.start.or(next.span.start);
        self.span.end = [self.span.end, next.span.end].into_iter().flatten().reduce(f64::max);
    }
}

/// Whether `other` does not fit in the pause between `before` and `after`.
fn talks_over(other: Span, before: Span, after: Span) -> bool {
    let is_earlier = |a: Option<f64>, b: Option<f64>| a.zip(b).is_some_and(|(a, b)| a < b);
    is_earlier(other.start, before.end) || is_earlier(after.start, other.end)
}

/// Files list one channel after another, or the newest message first. No speaker's own words are reordered otherwise.
fn in_order(mut pieces: Vec<Piece>, voices: usize) -> Vec<Piece> {
    let starts = || pieces.iter().map(|piece| piece.span.start);
    let are_turns = pieces.iter().all(|piece| piece.grain == Grain::Turn);
    if are_turns && starts().all(|start| start.is_some()) && !starts().is_sorted() && starts().rev().is_sorted() {
        pieces.reverse();
    }
    let (mut reached, mut before, mut is_sure) = (vec![None::<f64>; voices], 0.0, true);
    let mut place = |piece: &Piece| {
        let reached = &mut reached[piece.voice];
        is_sure &= piece.span.start.is_some() && piece.span.start >= *reached;
        before = piece.span.start.or(piece.span.end).unwrap_or(before).max(reached.unwrap_or(0.0));
        *reached = Some(before);
        before
    };
    let places = Vec::from_iter(pieces.iter().map(&mut place));
    // A file of whole turns has an order of its own, which doubtful times do not outrank.
    if places.is_sorted() || are_turns && !is_sure {
        return pieces;
    }
    let mut placed = Vec::from_iter(places.into_iter().zip(pieces));
    placed.sort_by(|a, b| a.0.total_cmp(&b.0));
    placed.into_iter().map(|(_, piece)| piece).collect()
}

pub(crate) fn ends_sentence(text: &str) -> bool {
    // Only the end is looked at, however long the turn has grown.
    let text = text[text.floor_char_boundary(text.len().saturating_sub(16))..].trim_end_matches(['"', '”', '’', ')']);
    let is_title = |text: &str| {
        let word = text.rsplit(' ').next().unwrap_or(text);
        TITLES.iter().any(|title| word.eq_ignore_ascii_case(title))
    };
    text.ends_with(['?', '!', '。', '？', '！']) || text.strip_suffix('.').is_some_and(|text| !is_title(text))
}
