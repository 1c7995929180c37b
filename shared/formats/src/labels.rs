//! Tells a speaker's label, in `Name: words`, from a colon in speech.

use std::collections::HashMap;

use callmem_domain::Role;

use crate::{
    details::{Names, rank},
    limits::MAX_SPEAKERS,
    roles,
};

const MAX_BYTES: usize = 80;
const MAX_WORDS: usize = 5;
/// A label that ends in one of these heads a value, not a speaker's words.
#[rustfmt::skip]
const FIELDS: Names = &[
    "account", "address", "amount", "ani", "attendees", "call", "campaign", "card", "channel", "code", "conversation",
    "created", "date", "debug", "department", "direction", "disposition", "duration", "email", "end", "ended",
    "error", "example", "exported", "file", "first", "generated", "id", "important", "info", "language", "length",
    "log", "name", "no", "note", "notes", "number", "one", "option", "order", "outcome", "participants", "password",
    "phone", "pin", "postcode", "ps", "queue", "re", "reason", "recorded", "recording", "ref", "reference",
    "remember", "second", "source", "speakers", "start", "started", "status", "step", "subject", "summary", "third",
    "three", "ticket", "time", "timestamp", "title", "topic", "total", "transcript", "two", "type", "url", "warn",
    "warning", "zip",
];
/// Words of sentences and not of names.
#[rustfmt::skip]
const PROSE: Names = &[
    "a", "and", "are", "as", "debug", "error", "for", "i", "info", "is", "it", "like", "my", "of", "said", "so",
    "the", "this", "to", "warn", "was", "you",
];
const PARTICLES: Names = &["al", "bin", "da", "de", "del", "der", "di", "du", "la", "le", "van", "von"];

/// What may be a label, and what follows it: `Maria: …`, `**Maria:** …`, `[SPEAKER_00]: …`, `[Agent] …`.
pub(crate) fn split(line: &str) -> Option<(&str, &str)> {
    let head = &line[..line.floor_char_boundary(MAX_BYTES)];
    let by_colon = head.match_indices([':', '：']).find_map(|(at, colon)| {
        let rest = &line[at + colon.len()..];
        let is_spaced = colon != ":" || rest.is_empty() || rest.starts_with(|c: char| c.is_whitespace() || c == '*');
        (is_spaced || is_explicit(&line[..at]) && !rest.starts_with(char::is_numeric)).then_some((&line[..at], rest))
    });
    let by_brackets = || line.strip_prefix('[')?.split_once(']').filter(|(label, _)| is_explicit(label));
    let (label, rest) = by_brackets().filter(|(_, rest)| !rest.starts_with(':')).or(by_colon)?;
    let rest = if label.starts_with('*') { rest.trim_start_matches('*') } else { rest };
    Some((label.trim_matches(|c: char| c == '*' || c.is_whitespace()), rest.trim_start()))
}

/// The label without any brackets round it, if it has the shape of one.
pub(crate) fn candidate(label: &str) -> Option<&str> {
    let inside = |open, close| label.strip_prefix(open)?.strip_suffix(close);
    let label = inside('[', ']').or_else(|| inside('<', '>')).unwrap_or(label).trim();
    let is_short = label.len() <= MAX_BYTES && label.split_whitespace().count() <= MAX_WORDS;
    // `Dr.` and `Prof.` end no sentence.
    let has_sentence = label.split(' ').rev().skip(1).any(|word| word.len() > 5 && word.ends_with('.'));
    let begins_well = label.starts_with(|c: char| c.is_alphanumeric() || c == '+');
    (is_short && !has_sentence && begins_well && !label.contains(|c: char| "?!\":;={".contains(c) || c.is_control()))
        .then_some(label)
}

/// `Agent`, `Caller 2`, `SPEAKER_00`: nothing but a speaker is called so.
pub(crate) fn is_explicit(label: &str) -> bool {
    let word = label.trim_end_matches(|c: char| c.is_ascii_digit() || " _-#".contains(c));
    let is_numbered = word.len() < label.len() && rank(&["speaker", "spk", "participant", "channel"], word).is_some();
    label.len() <= MAX_BYTES && (is_numbered || roles::named(word).is_some_and(|role| role != Role::Unknown))
}

pub(crate) fn is_field(label: &str) -> bool {
    label
        .rsplit([' ', '_', '/'])
        .find(|word| word.contains(char::is_alphabetic))
        .is_some_and(|word| rank(FIELDS, word).is_some() && !is_explicit(label))
}

/// `Maria`, `Dr. de la Cruz`, `Smith, Jo (Billing)`, `田中`, or a caller's number.
pub(crate) fn is_name(label: &str) -> bool {
    let name = label.split('(').next().unwrap_or(label);
    let is_capital = |word: &str| !word.starts_with(char::is_lowercase);
    let words = || name.split_whitespace();
    is_capital(name)
        && (name.contains(char::is_alphabetic) || name.matches(char::is_numeric).count() >= 7)
        && words().all(|word| is_capital(word) || rank(PARTICLES, word).is_some())
}

/// The labels that begin a file's lines, and how often each does.
#[derive(Default)]
pub(crate) struct Cast<'a> {
    counts: HashMap<&'a str, usize>,
    /// Some speaker's name is in lower case, so others may be.
    is_lower_case: bool,
}

impl<'a> Cast<'a> {
    pub fn count(&mut self, label: &'a str) {
        if self.counts.len() <= MAX_SPEAKERS || self.has(label) {
            let count = self.counts.entry(label).or_default();
            *count += 1;
            self.is_lower_case |= *count == 2 && label.starts_with(char::is_lowercase) && self.is_sure_of(label);
        }
    }

    pub fn has(&self, label: &str) -> bool {
        self.counts.contains_key(label)
    }

    /// A speaker beyond doubt.
    pub fn is_sure_of(&self, label: &str) -> bool {
        let count = self.counts.get(label).copied().unwrap_or(0);
        match is_field(label) {
            // People join meetings as `Jo's Phone`.
            true => count > 2 && label.contains(['\'', '’']),
            false => is_explicit(label) || count > 1 && (is_name(label) || !is_prose(label)),
        }
    }

    pub fn admits(&self, label: &str) -> bool {
        let is_like_the_others = || self.is_lower_case && label.split_whitespace().count() <= 2 && !is_prose(label);
        self.is_sure_of(label) || !is_field(label) && (is_name(label) || is_like_the_others())
    }
}

fn is_prose(label: &str) -> bool {
    label.split_whitespace().any(|word| rank(PROSE, word).is_some())
}
