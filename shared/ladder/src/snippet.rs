//! The few words around a record that a question about it needs.

use std::ops::Range;

use callmem_domain::{Field, Record};

use crate::chunk::Chunk;

/// How far a snippet reaches on either side of its record, in code points.
const NEAR: usize = 20;
/// An event in doubt is often a fragment, and its snippet should hold the clause.
const CLAUSE: usize = 26;
/// A value may hang on what was said a little earlier or later: "in the evening", "the area code is".
const FAR: usize = 56;
/// A turn as short as this is an answer, and means little without its question.
const SHORT_TURN: usize = 18;

pub struct Snippet {
    /// The end of the piece before.
    lead: Option<String>,
    /// Only for an event or a tenant's own task, whose meaning may hang on who says it.
    pub speaker: Option<&'static str>,
    /// Which of the chunk's pieces the record is in, and that piece's text.
    pub piece: usize,
    pub chars: Vec<char>,
    /// Where the snippet and its record are in the piece.
    pub shown: Range<usize>,
    pub marked: Range<usize>,
}

impl Snippet {
    pub fn of(chunk: &Chunk, record: &Record, field: Field) -> Self {
        let (piece, marked) = chunk.locate(record.span);
        let chars = chunk.pieces[piece].chars();
        let is_clause = record.kind.is_event() || record.kind.is_custom();
        let shown = match field {
            Field::Value => around(&chars, &marked, FAR, false),
            Field::Due => around(&chars, &marked, 3 * FAR, true),
            Field::Fields => around(&chars, &marked, 2 * FAR, false),
            Field::Type | Field::Topic if is_clause => around(&chars, &marked, CLAUSE, true),
            Field::Type | Field::Topic => around(&chars, &marked, NEAR, true),
        };
        let needs_lead =
            shown.start == 0 && (matches!(field, Field::Value | Field::Fields) || chars.len() <= SHORT_TURN);
        let lead = piece.checked_sub(1).filter(|_| needs_lead).map(|before| {
            let chars = chunk.pieces[before].chars();
            let last = chars.len() - 1..chars.len();
            chars[around(&chars, &last, FAR, field != Field::Value)].iter().collect()
        });
        Self { lead, speaker: is_clause.then(|| chunk.pieces[piece].speaker()), piece, chars, shown, marked }
    }

    pub fn mark_up_to(&mut self, end: usize) {
        self.marked.end = self.marked.end.max(end);
        self.shown.end = self.shown.end.max(end);
    }

    /// What its record's speaker said.
    pub fn own(&self) -> String {
        self.chars[self.shown.clone()].iter().collect()
    }

    pub fn whole(&self) -> String {
        self.lead.iter().map(|lead| format!("{lead} . ")).chain([self.own()]).collect()
    }

    /// On one line, with the record's words, and no others, in brackets.
    pub fn line(&self) -> String {
        let unbracketed = |text: String| one_line(&text).replace('[', "(").replace(']', ")");
        let [before, marked, after] =
            [self.shown.start..self.marked.start, self.marked.clone(), self.marked.end..self.shown.end]
                .map(|chars| unbracketed(self.chars[chars].iter().collect()));
        let lead = self.lead.as_ref().map(|lead| format!("{} / ", unbracketed(lead.clone())));
        format!("{}{before}[{marked}]{}", lead.unwrap_or_default(), after.trim_end_matches(['.', ' ']))
    }
}

/// The text with nothing that could end a line, so that a caller cannot start one of a prompt's.
pub fn one_line(text: &str) -> String {
    text.chars().map(|c| if c.is_control() || c.is_whitespace() { ' ' } else { c }).collect()
}

/// `middle`, with the whole words within `reach` of it.
fn around(chars: &[char], middle: &Range<usize>, reach: usize, within_sentence: bool) -> Range<usize> {
    let is_gap = |&at: &usize| chars[at].is_whitespace();
    let ends_sentence = |at: &usize| within_sentence && *at > 0 && is_gap(at) && ".?!".contains(chars[at - 1]);
    let before = middle.start.saturating_sub(reach)..middle.start;
    let start = match before.clone().rfind(ends_sentence) {
        None if before.start == 0 => 0,
        end => end.or_else(|| before.clone().find(is_gap)).map_or(middle.start, |gap| gap + 1),
    };
    let after = middle.end..(middle.end + reach).min(chars.len());
    let end = match after.clone().find(ends_sentence) {
        None if after.end == chars.len() => after.end,
        end => end.or_else(|| after.clone().rfind(is_gap)).unwrap_or(middle.end),
    };
    start..end
}
