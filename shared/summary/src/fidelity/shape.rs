//! What tells a rewording from a ramble.

use std::collections::HashSet;

use super::{Reading, Unfaithful, negation, vocabulary};
use crate::wording::is_invisible;

/// In characters. No sentence of a summary needs more.
const LONGEST: usize = 600;
/// So many words in a row are not the same by chance.
const RUN: usize = 4;

impl Reading {
    /// Reads what a model wrote, unless it is empty, long, marked up or going round in circles.
    pub(crate) fn of_prose(text: &str) -> Result<Self, Unfaithful> {
        if text.chars().nth(LONGEST).is_some() || text.contains(|c| is_invisible(c) || "{}<>`|\\".contains(c)) {
            return Err(Unfaithful::Rambling);
        }
        let reading = Self::of(text);
        let stutters = reading.words.windows(3).any(|run| run.iter().all(|it| !it.is_number && it.text == run[0].text));
        let repeats = reading.runs().count() - reading.runs().collect::<HashSet<_>>().len();
        if reading.words.is_empty() || stutters || repeats > reading.length() / 10 {
            return Err(Unfaithful::Rambling);
        }
        Ok(reading)
    }

    pub(crate) fn length(&self) -> usize {
        self.words.len()
    }

    pub(crate) fn sentences(&self) -> usize {
        self.words.iter().filter(|word| word.opens_sentence).count()
    }

    /// The share of its words of substance that `other` has too; none if it has no such word.
    pub(crate) fn share_in(&self, other: &Self) -> f32 {
        let (own, others) = (self.substance(), other.substance());
        own.intersection(&others).count() as f32 / own.len().max(1) as f32
    }

    /// Whether it repeats words of the `instructions` that are not in the `source`.
    pub(crate) fn echoes(&self, instructions: &str, source: &Self) -> bool {
        let instructions = Self::of(instructions);
        self.runs().any(|run| instructions.runs().any(|it| it == run) && source.runs().all(|it| it != run))
    }

    pub(crate) fn has(&self, options: &str) -> bool {
        self.words.iter().any(|word| word.is(options))
    }

    pub(crate) fn opens_with(&self, options: &str) -> bool {
        self.words.iter().find(|word| !word.is("the|a|an")).is_some_and(|word| word.is(options))
    }

    pub(crate) fn denies(&self) -> bool {
        (0..self.length()).any(|at| negation::negates(&self.words, at))
    }

    fn substance(&self) -> HashSet<&str> {
        self.words.iter().filter(|word| vocabulary::is_content(word)).map(|word| word.stem.as_str()).collect()
    }

    fn runs(&self) -> impl Iterator<Item = [&str; RUN]> {
        self.words.array_windows::<RUN>().map(|run| run.each_ref().map(|word| word.text.as_str()))
    }
}
