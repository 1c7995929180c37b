//! The number of a fact or of a summary's sentence says which turn it was drawn from, so that ranking can tell what
//! says the same thing without opening anything.

use std::ops::Range;

use callmem_index::{EntryId, Kind};

pub(crate) const PER_TURN: usize = 1024;

/// The number of the `ordinal`th thing drawn from a turn, or from no single turn.
pub(crate) fn number(turn: Option<usize>, ordinal: usize) -> usize {
    turn.map_or(0, |turn| turn + 1) * PER_TURN + ordinal
}

/// The numbers of everything drawn from these turns.
pub fn numbers_of_turns(turns: Range<usize>) -> Range<usize> {
    number(Some(turns.start), 0)..number(Some(turns.end), 0)
}

/// The turn that an entry is, or that it alone was drawn from.
pub fn turn_of(id: EntryId) -> Option<EntryId> {
    let number = match id.kind {
        Kind::Turn => id.number,
        Kind::Fact | Kind::Summary => (id.number / PER_TURN).checked_sub(1)?,
        Kind::Document => return None,
    };
    Some(EntryId { kind: Kind::Turn, number, ..id })
}

/// Which of its summary's sentences an entry is.
pub fn ordinal_of(id: EntryId) -> usize {
    id.number % PER_TURN
}
