//! What is still owed, by either side.

use std::cmp::Reverse;

use callmem_domain::{CallTime, Role};
use callmem_memory::{Commitment, CommitmentStatus};

use super::{
    Known,
    line::{Line, Part, Rank, Section},
};
use crate::wording::{count, day, party};

/// What the company owes comes before what the customer does, and the overdue before the open.
pub(super) fn lines(known: &Known) -> Vec<Line<'_>> {
    let mut promises: Vec<&Commitment> = known.commitments.iter().collect();
    promises.sort_by_key(|it| (it.by == Role::Customer, it.status, Reverse(it.made_at.map(CallTime::instant))));
    promises.into_iter().filter_map(|promise| line(known, promise)).collect()
}

fn line<'a>(known: &Known, promise: &'a Commitment) -> Option<Line<'a>> {
    let due = |words| promise.due.map(|due| format!("{words} {}", day(due)));
    let (rank, state) = match promise.status {
        CommitmentStatus::Overdue => (Rank::Owed, due("overdue since").unwrap_or("overdue".into())),
        CommitmentStatus::Open => (Rank::Owed, due("due").unwrap_or("open".into())),
        CommitmentStatus::Lapsed if known.is_from_the_last_call(&promise.evidence) => {
            (Rank::Lapsed, "long lapsed".into())
        }
        CommitmentStatus::Lapsed | CommitmentStatus::Kept => return None,
    };
    let when = promise.made_at.map(|time| format!(", {}", day(time.date()))).unwrap_or_default();
    let label = format!("{state} (from {}{when})", party(promise.by));
    let cited = promise.evidence.last().into_iter().cloned().collect();
    Some(Line::new(rank, Section::Owed, Part::Promise(promise), cited).quoting(label, Some(&promise.text)))
}

/// Counts what is owed and has no line, so that nothing is dropped in silence.
pub(super) fn untold(known: &Known, lines: &[Line]) -> Option<String> {
    let owed = known.commitments.iter().filter(|promise| promise.is_owed()).count();
    let untold = owed - lines.iter().filter(|line| line.rank == Rank::Owed).count();
    (untold > 0).then(|| format!("And {} still owed", count(untold as u64, "more commitment")))
}
