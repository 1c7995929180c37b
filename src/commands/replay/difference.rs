//! How a call came out the second time, against the first.

use std::collections::BTreeMap;

use callmem_domain::{Cost, Gap, LlmCall, LlmTier, MaskedTurn, Record, Status, slice_chars};
use callmem_http::Conversation;
use callmem_ladder::{frontier, residue};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Difference {
    pub id: String,
    /// These two are the replay's.
    pub status: Status,
    pub gaps: Vec<Gap>,
    /// The call had secrets, so a changed task read stars where it first read words, and may differ for that alone.
    pub masked: bool,
    pub added: Vec<Record>,
    pub removed: Vec<Record>,
    /// The same type on the same words, with something other than its score changed.
    pub changed: Vec<Change<Record>>,
    pub unchanged: usize,
    pub cost: Change<Cost>,
    /// The part of the new cost that the log did not have answers for, and that was therefore paid.
    pub spent: Cost,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "{T}Change")]
pub struct Change<T> {
    pub before: T,
    pub after: T,
}

#[derive(Debug, Default)]
pub struct Totals {
    pub conversations: usize,
    pub added: usize,
    pub removed: usize,
    pub changed: usize,
    pub cost: Change<Cost>,
    pub spent: Cost,
}

impl Difference {
    pub fn between((before, paid): (Conversation, &[LlmCall]), (after, due): (Conversation, &[LlmCall])) -> Self {
        // The replay saw only stars where the secrets were, so it has nothing to say of those.
        let is_comparable = |record: &Record| !(record.secret && was_masked(&before.turns, record));
        let place = |record: &Record| (record.span, record.kind);
        let masked = before.records.iter().any(|record| record.secret);
        let mut old: BTreeMap<_, Vec<Record>> = BTreeMap::new();
        for record in before.records.into_iter().filter(is_comparable) {
            old.entry(place(&record)).or_default().push(record);
        }
        let (mut added, mut changed, mut unchanged) = (Vec::new(), Vec::new(), 0);
        for record in after.records.into_iter().filter(is_comparable) {
            match old.get_mut(&place(&record)).filter(|same| !same.is_empty()).map(|same| same.remove(0)) {
                Some(before)
                    if (Record { score: record.score, pack: record.pack.clone(), ..before.clone() }) == record =>
                {
                    unchanged += 1
                }
                Some(before) => changed.push(Change { before, after: record }),
                None => added.push(record),
            }
        }
        Self {
            id: before.heading.header.id,
            status: after.heading.status,
            gaps: after.gaps,
            masked,
            added,
            removed: old.into_values().flatten().collect(),
            changed,
            unchanged,
            cost: Change {
                before: paid.iter().filter(|call| is_replayed(call)).map(LlmCall::cost).sum(),
                after: due.iter().map(LlmCall::cost).sum(),
            },
            spent: due.iter().filter(|call| call.outcome != LlmCall::FROM_LOG).map(LlmCall::cost).sum(),
        }
    }
}

impl Totals {
    pub fn add(&mut self, difference: &Difference) {
        self.conversations += 1;
        self.added += difference.added.len();
        self.removed += difference.removed.len();
        self.changed += difference.changed.len();
        self.cost.before += difference.cost.before;
        self.cost.after += difference.cost.after;
        self.spent += difference.spent;
    }
}

fn was_masked(turns: &[MaskedTurn], record: &Record) -> bool {
    let words = turns.get(record.span.turn).and_then(|turn| slice_chars(turn.text.as_str(), record.span.chars()));
    words.is_some_and(|words| !words.chars().any(char::is_alphanumeric))
}

/// What was spent on the customer's memory as a whole is no part of a replay.
fn is_replayed(call: &LlmCall) -> bool {
    call.tier == LlmTier::Small || [residue::TASK, frontier::TASK].contains(&call.task.as_str())
}
