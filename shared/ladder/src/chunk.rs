//! A call in stretches that the frontier reads at one go.

use std::ops::Range;

use callmem_domain::{MaskedText, MaskedTurn, Role, Span, Turn, estimate_tokens, first_cut};
use serde::{Deserialize, Serialize};

const CHUNK_TOKENS: usize = 2000;
/// What a line's number and speaker add to it.
const LINE_TOKENS: usize = 4;
const LONGEST_PIECE_CHARS: usize = 1500;

/// A turn, or some sentences of a long one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Piece {
    pub turn: usize,
    /// Where it starts in its turn, in code points.
    pub start: usize,
    pub role: Role,
    pub text: MaskedText,
}

/// Never empty.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chunk {
    pub pieces: Vec<Piece>,
}

/// Every turn that has any text, in order.
pub fn chunks(turns: &[MaskedTurn]) -> Vec<Chunk> {
    let (mut chunks, mut room) = (Vec::<Chunk>::new(), 0);
    for piece in turns.iter().enumerate().flat_map(|(number, turn)| pieces(number, turn)) {
        let tokens = piece.tokens();
        match chunks.last_mut() {
            Some(chunk) if tokens <= room => chunk.pieces.push(piece),
            _ => {
                chunks.push(Chunk { pieces: vec![piece] });
                room = CHUNK_TOKENS;
            }
        }
        room = room.saturating_sub(tokens);
    }
    chunks
}

/// The chunk in which a span starts, or the nearest to one that lies outside them all.
pub fn chunk_of(chunks: &[Chunk], span: Span) -> usize {
    chunks.partition_point(|chunk| chunk.pieces[0].starts_by(span)).saturating_sub(1)
}

fn pieces(number: usize, turn: &MaskedTurn) -> Vec<Piece> {
    let chars: Vec<char> = turn.text.as_str().chars().collect();
    let (mut pieces, mut start) = (Vec::new(), 0);
    while start < chars.len() {
        let end = start + first_cut(&chars[start..], LONGEST_PIECE_CHARS);
        let text = MaskedText::derived(chars[start..end].iter().collect());
        pieces.push(Piece { turn: number, start, role: turn.role, text });
        start = end;
    }
    pieces
}

impl Piece {
    pub fn tokens(&self) -> usize {
        estimate_tokens(self.text.as_str()) + LINE_TOKENS
    }

    pub fn chars(&self) -> Vec<char> {
        self.text.as_str().chars().collect()
    }

    pub fn span(&self) -> Span {
        Span { turn: self.turn, start: self.start, end: self.start + self.text.as_str().chars().count() }
    }

    pub fn as_turn(&self) -> MaskedTurn {
        Turn::new(self.role, "").map_text(|_| self.text.clone())
    }

    /// How a prompt names its speaker.
    pub fn speaker(&self) -> &'static str {
        match self.role {
            Role::Agent => "A",
            Role::Customer => "C",
            Role::Unknown => "?",
        }
    }

    fn starts_by(&self, span: Span) -> bool {
        (self.turn, self.start) <= (span.turn, span.start)
    }
}

impl Chunk {
    /// The piece in which a span of the call starts, and as much of the span as lies in it.
    pub fn locate(&self, span: Span) -> (usize, Range<usize>) {
        let at = self.pieces.partition_point(|piece| piece.starts_by(span)).saturating_sub(1);
        let (piece, length) = (&self.pieces[at], self.pieces[at].text.as_str().chars().count());
        let within = |offset: usize| offset.saturating_sub(piece.start).min(length);
        (at, within(span.start)..within(span.end))
    }

    /// From a span that counts pieces to one of the call.
    pub fn in_call(&self, Span { turn: piece, start, end }: Span) -> Span {
        let piece = &self.pieces[piece];
        Span { turn: piece.turn, start: piece.start + start, end: piece.start + end }
    }

    pub fn turn_numbers(&self) -> Vec<usize> {
        let mut turns: Vec<usize> = self.pieces.iter().map(|piece| piece.turn).collect();
        turns.dedup();
        turns
    }
}
