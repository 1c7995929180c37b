//! What one tier leaves behind it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use crate::{Gap, Record, Stage};

/// The end of one tier's work on some of a call. `E` is an errand: work for a later tier, with all that it needs.
#[derive(Clone, Debug, PartialEq)]
pub struct Handover<E> {
    /// For the writer, in place of any that this work gave before.
    pub records: Vec<Record>,
    pub onward: Vec<(Stage, E)>,
    /// What to do on a retry, and what is missing until then.
    pub unfinished: Option<(E, Vec<Gap>)>,
    pub tally: Tally,
}

/// Why a task on a chunk was handed to the frontier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, Display, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Cause {
    /// Its model failed, timed out or missed its known answers.
    ModelFailed,
    /// It has not passed its gate.
    Ungated,
    /// It is a tenant's own, and no pack serves it.
    NoPack,
    /// It had candidates, and none survived assembly.
    NoneSurvived,
    /// The budget tier's answer was invalid or missing.
    ResidueFailed,
    /// It was in doubt, and there is no budget tier to ask.
    NoBudgetTier,
}

/// What is counted each day besides spend.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Measure {
    Conversations,
    /// One for each task on each chunk, secret tasks aside.
    ChunkTasks,
    /// What the frontier would have read, had it been sent whole transcripts,
    WholeInputTokens,
    /// and what it would have written.
    WholeOutputTokens,
    /// Answers that named nothing flagged, or that their snippet did not bear out.
    RejectedAnswers,
    /// Quotes that are not in the text.
    DroppedQuotes,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub measures: BTreeMap<Measure, u64>,
    pub fell_back: BTreeMap<Cause, u64>,
}

impl<E> Default for Handover<E> {
    fn default() -> Self {
        Self { records: Vec::new(), onward: Vec::new(), unfinished: None, tally: Tally::default() }
    }
}

impl Tally {
    pub fn add(&mut self, measure: Measure, amount: usize) {
        if amount > 0 {
            *self.measures.entry(measure).or_default() += amount as u64;
        }
    }

    pub fn of(&self, measure: Measure) -> u64 {
        self.measures.get(&measure).copied().unwrap_or(0)
    }
}

impl<'a> std::iter::Sum<&'a Self> for Tally {
    fn sum<I: Iterator<Item = &'a Self>>(tallies: I) -> Self {
        let mut total = Self::default();
        for tally in tallies {
            tally.measures.iter().for_each(|(&measure, amount)| *total.measures.entry(measure).or_default() += amount);
            tally.fell_back.iter().for_each(|(&cause, amount)| *total.fell_back.entry(cause).or_default() += amount);
        }
        total
    }
}
