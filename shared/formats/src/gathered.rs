//! The calls of a file, as they are read.

use crate::{
    FormatError, Reading,
    error::Problem,
    limits::{MAX_FILE_TURNS, MAX_ITEMS, TOO_MANY_CALLS},
};

/// A short turn takes far more room in memory than in its file, so the file's size is not limit enough.
#[derive(Default)]
pub(crate) struct Gathered {
    pub calls: Vec<Result<Reading, FormatError>>,
    turns: usize,
}

impl Gathered {
    pub fn add(&mut self, calls: impl IntoIterator<Item = Result<Reading, FormatError>>) -> Result<(), Problem> {
        for call in calls {
            self.turns += call.as_ref().map_or(0, |call| call.transcript.turns.len());
            if self.calls.len() == MAX_ITEMS {
                return Err(TOO_MANY_CALLS);
            } else if self.turns > MAX_FILE_TURNS {
                return Err(Problem::TooLarge(MAX_FILE_TURNS, "turns in a file"));
            }
            self.calls.push(call);
        }
        Ok(())
    }
}
