//! What people have said of a call's records. It outranks every model, now and when the call is read again.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Field, MaskedTurn, Record, RecordType, Tier, slice_chars};

/// What people have decided about a conversation's records.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Review {
    /// The records that they accepted or added, in the order of their spans.
    pub confirmed: Vec<Record>,
    /// The records that they rejected, likewise.
    pub rejected: Vec<Record>,
    /// The types that they checked throughout the call, so that it has no records of them but the confirmed.
    pub complete: BTreeSet<RecordType>,
    /// The call is for reference sets, and never for training.
    pub reference: bool,
}

impl Record {
    /// Whether a person's word on it would tell something.
    pub fn is_in_doubt(&self) -> bool {
        let is_unsure = self.unsettled.iter().any(|field| matches!(field, Field::Type | Field::Topic));
        !self.secret && (is_unsure || self.provisional)
    }

    fn rivals(&self, other: &Self) -> bool {
        (self.kind, self.topic) == (other.kind, other.topic) && self.span.overlaps(other.span)
    }
}

impl Review {
    /// Takes the place of any earlier word on the same words.
    pub fn confirm(&mut self, mut record: Record) {
        record.unsettled.retain(|field| !matches!(field, Field::Type | Field::Topic));
        (record.tier, record.score, record.provisional) = (Tier::Human, 1.0, false);
        remove(&mut self.rejected, &record, |it| it.span == record.span && it.rivals(&record));
        insert(&mut self.confirmed, record);
    }

    pub fn reject(&mut self, record: Record) {
        remove(&mut self.confirmed, &record, |it| it.span == record.span && it.rivals(&record));
        insert(&mut self.rejected, record);
    }

    /// Whether people have had their say on what a model's record is about.
    pub fn overrules(&self, record: &Record) -> bool {
        let has_rival = |ruled: &[Record]| ruled[of_turn(ruled, record)].iter().any(|it| it.rivals(record));
        self.complete.contains(&record.kind) || has_rival(&self.confirmed) || has_rival(&self.rejected)
    }

    /// What still holds of a review of `before`, now that the call reads `after`.
    pub fn carried(mut self, before: &[MaskedTurn], after: &[MaskedTurn]) -> Self {
        let is_still_said = |record: &Record| {
            let turn = after.get(record.span.turn).map(|turn| turn.text.as_str());
            turn.and_then(|turn| slice_chars(turn, record.span.chars())) == Some(&record.text)
        };
        self.confirmed.retain(is_still_said);
        self.rejected.retain(is_still_said);
        if !before.iter().map(|turn| &turn.text).eq(after.iter().map(|turn| &turn.text)) {
            self.complete.clear();
        }
        self
    }
}

fn of_turn(sorted: &[Record], record: &Record) -> std::ops::Range<usize> {
    let turn = record.span.turn;
    sorted.partition_point(|it| it.span.turn < turn)..sorted.partition_point(|it| it.span.turn <= turn)
}

fn remove(sorted: &mut Vec<Record>, near: &Record, goes: impl Fn(&Record) -> bool) {
    sorted.extract_if(of_turn(sorted, near), |it| goes(it)).for_each(drop);
}

fn insert(sorted: &mut Vec<Record>, record: Record) {
    remove(sorted, &record, |it| it.rivals(&record));
    sorted.insert(sorted.partition_point(|it| it.span <= record.span), record);
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::{MaskedText, Role, Turn};

    const SAID: &str = "Call Ann Lee on Friday";

    fn record(kind: &str, start: usize, end: usize) -> Record {
        let record = json!({"type": kind, "turn": 0, "start": start, "end": end, "text": SAID[start..end],
                            "value": null, "score": 0.5, "tier": "span", "unsettled": ["type", "value"]});
        serde_json::from_value(record).unwrap()
    }

    fn call(text: &str) -> Vec<MaskedTurn> {
        vec![Turn::new(Role::Customer, text).map_text(MaskedText::derived)]
    }

    #[test]
    fn a_word_covers_what_overlaps_it_of_the_same_type() {
        let mut review = Review::default();
        review.reject(record("person_name", 5, 8));
        assert!(review.overrules(&record("person_name", 5, 12)));
        assert!(!review.overrules(&record("person_name", 9, 12)) && !review.overrules(&record("place", 5, 8)));
        review.complete.insert(RecordType::Date);
        assert!(review.overrules(&record("date", 16, 22)));
    }

    #[test]
    fn the_last_word_stands_and_settles_all_but_the_value() {
        let mut review = Review::default();
        review.reject(record("person_name", 5, 12));
        review.confirm(record("person_name", 5, 8));
        review.confirm(record("person_name", 5, 12));
        let [only] = &review.confirmed[..] else { panic!("{review:?}") };
        assert_eq!((&*only.text, only.tier, &only.unsettled[..]), ("Ann Lee", Tier::Human, &[Field::Value][..]));
        assert!(review.rejected.is_empty() && !only.is_in_doubt());
        review.reject(record("person_name", 5, 12));
        assert!(review.confirmed.is_empty());
    }

    #[test]
    fn only_what_is_still_said_is_carried() {
        let mut review = Review { complete: [RecordType::Date].into(), reference: true, ..Review::default() };
        review.confirm(record("person_name", 5, 12));
        review.confirm(record("date", 16, 22));
        assert_eq!(review.clone().carried(&call(SAID), &call(SAID)), review);

        let masked = review.carried(&call(SAID), &call("Call Ann Lee on ******"));
        assert_eq!(Vec::from_iter(masked.confirmed.iter().map(|it| &*it.text)), ["Ann Lee"]);
        assert!(masked.complete.is_empty() && masked.reference);
    }
}
