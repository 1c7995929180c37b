//! For each kind of value, how it is recognised and how it is written down.

mod calendar;
pub(crate) mod date;
mod day;
mod due;
pub(crate) mod email;
pub(crate) mod money;
pub(crate) mod phone;
mod tense;
pub(crate) mod time;

use std::ops::Range;

pub(crate) use calendar::{month, weekday, year};
pub(crate) use day::Day;
pub(crate) use due::Due;
pub(crate) use tense::Tense;

use crate::text::{Cursor, Token};

/// Reads what stands in `tokens`, skipping any lead-in. It may read on past them: "40" learns that it is "40 dollars".
///
/// Gives nothing if a number in `tokens` is left unread, as the value would then be of something else.
fn read_within<T>(turn: &[Token], tokens: &Range<usize>, read: impl Fn(&mut Cursor) -> Option<T>) -> Option<T> {
    const LONGEST_LEAD_IN: usize = 6;
    tokens.clone().take(LONGEST_LEAD_IN).find_map(|start| {
        let mut cursor = Cursor::new(turn, start);
        let value = read(&mut cursor)?;
        let mut unread = (tokens.start..start).chain(cursor.at..tokens.end);
        unread.all(|at| !turn[at].is_number()).then_some(value)
    })
}
