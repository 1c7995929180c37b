//! What a vendor leaves where it took words out: `[PII]`, `<PERSON_1>`, `####`, `XXXX`, `REDACTED`.

use std::ops::Range;

use callmem_domain::{MaskedTurn, Record};

/// The most characters between a placeholder's brackets.
const LONGEST: usize = 40;

/// Whether some of the text stands for words that are gone.
pub fn has_placeholder(text: &str) -> bool {
    let text = Vec::from_iter(text.chars());
    touches_placeholder(&text, 0..text.len())
}

/// `records` are in the order of their turns.
pub(crate) fn without_placeholders(records: Vec<Record>, turns: &[MaskedTurn]) -> Vec<Record> {
    let (mut at, mut chars) = (None, Vec::new());
    let sift = |record: Record| {
        if at.replace(record.span.turn) != at {
            chars = turns[record.span.turn].text.as_str().chars().collect();
        }
        sifted(record, &chars)
    };
    records.into_iter().filter_map(sift).collect()
}

/// A detail with a hole in it is no record. An event still happened, but its words are no value to remember.
fn sifted(record: Record, turn: &[char]) -> Option<Record> {
    let span = record.span.chars();
    // Notes such as `[inaudible]`, and the stars of other masks.
    let is_nothing = bracketed(turn, &span).any(|pair| pair.start <= span.start && span.end <= pair.end)
        && record.text.chars().all(|c| c.is_lowercase() || "[]<>_ ".contains(c))
        || !record.kind.is_event() && record.text.contains("***");
    match touches_placeholder(turn, span) {
        _ if record.secret => Some(record),
        true if record.kind.is_event() && has_other_words(&record.text) => Some(Record { value: None, ..record }),
        touches => (!touches && !is_nothing).then_some(record),
    }
}

fn touches_placeholder(text: &[char], span: Range<usize>) -> bool {
    let is_label = |inside: &[char]| {
        let is_shouted = inside.iter().all(|&c| c.is_ascii_uppercase() || c.is_ascii_digit() || " _-".contains(c));
        let word = String::from_iter(inside).to_lowercase();
        is_shouted && inside.iter().take(3).filter(|c| c.is_ascii_uppercase()).count() == 3
            || ["redact", "pii", "removed", "masked"].iter().any(|start| word.starts_with(start))
    };
    // A record of `AB-####` has been trimmed to `AB`, so whole words are looked at.
    let before = text[..span.start].iter().rev().take(LONGEST).take_while(|c| !c.is_whitespace()).count();
    let after = text[span.end..].iter().take(LONGEST).take_while(|c| !c.is_whitespace()).count();
    let said = String::from_iter(&text[span.start - before..span.end + after]);
    bracketed(text, &span).any(|pair| is_label(&text[pair.start + 1..pair.end - 1]))
        || ["##", "XXXX", "xxxx", "REDACTED"].iter().any(|mark| said.contains(mark))
}

/// The short stretches in brackets that overlap `span`, brackets included.
fn bracketed(text: &[char], span: &Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let pairs = (span.start.saturating_sub(LONGEST)..span.end).filter_map(|open| {
        let close = [('[', ']'), ('<', '>'), ('{', '}')].into_iter().find(|pair| pair.0 == text[open])?.1;
        Some(open..open + text[open..].iter().take(LONGEST).position(|&c| c == close)? + 1)
    });
    pairs.filter(|pair| pair.end > span.start)
}

fn has_other_words(text: &str) -> bool {
    text.split_whitespace().filter(|word| word.contains(char::is_alphabetic)).count() > 1
}
