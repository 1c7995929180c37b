//! Whether a reference set is too like what a pack was trained on to say anything of it.

use std::collections::BTreeSet;

use callmem_domain::{ConversationKey, RecordType};

use super::references::Call;

/// A call is a copy if it has this many turns that can be told, and the pack was trained on every one.
const TURNS_OF_A_COPY: usize = 3;
/// Agents have scripts, so the pack may have met one in this many of the turns that hold a label.
const STOCK_PHRASES_ONE_IN: usize = 5;

/// How it overlaps, if it does. `was_trained_on` is asked of a turn's text, and may be unable to tell.
pub fn overlap(
    calls: &[Call],
    tasks: &[RecordType],
    dataset: &BTreeSet<ConversationKey>,
    was_trained_on: impl Fn(&str) -> Option<bool>,
) -> Option<String> {
    // Task by task, or one's new turns would hide another's old ones.
    tasks.iter().find_map(|&task| overlap_at(calls, task, dataset, &was_trained_on))
}

fn overlap_at(
    calls: &[Call],
    task: RecordType,
    dataset: &BTreeSet<ConversationKey>,
    was_trained_on: impl Fn(&str) -> Option<bool>,
) -> Option<String> {
    let (mut copies, mut labelled, mut met) = (0, 0, 0);
    for Call { conversation, labels } in calls {
        let trained = Vec::from_iter(labels.turns.iter().map(|turn| was_trained_on(turn.text.as_str())));
        let with_labels = labels.turns_with(task);
        let is_copy = trained.iter().flatten().count() >= TURNS_OF_A_COPY && !trained.contains(&Some(false));
        let is_in_dataset = conversation.is_some_and(|it| dataset.contains(&it));
        copies += usize::from(is_in_dataset || is_copy && !with_labels.is_empty());
        for was_met in with_labels.into_iter().filter_map(|turn| *trained.get(turn)?) {
            (labelled, met) = (labelled + 1, met + usize::from(was_met));
        }
    }
    if copies > 0 {
        Some(format!("{copies} of its {} calls", calls.len()))
    } else {
        (met * STOCK_PHRASES_ONE_IN > labelled)
            .then(|| format!("{met} of its {labelled} labelled turns, word for word"))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// A turn is `T` if it was trained on, `n` if it is new, and `s` if it is too short to tell. The first has the label.
    fn check(calls: &[&str], in_dataset: bool) -> Option<String> {
        let call = |turns: &&str| {
            let turns = Vec::from_iter(turns.chars().map(|turn| json!({"text": turn})));
            let spans = json!([{"type": "place", "turn": 0, "start": 0, "end": 1}]);
            let labels = serde_json::from_value(json!({"turns": turns, "labelled": ["place"], "spans": spans}));
            Call { conversation: Some(ConversationKey([1; 16])), labels: labels.unwrap() }
        };
        let dataset = BTreeSet::from([ConversationKey([u8::from(in_dataset); 16])]);
        overlap(&Vec::from_iter(calls.iter().map(call)), &[RecordType::Place], &dataset, |it| {
            (it != "s").then(|| it == "T")
        })
    }

    #[test]
    fn one_call_that_was_trained_on_is_too_many() {
        assert_eq!(check(&["nn"], true).unwrap(), "1 of its 1 calls");
        assert_eq!(check(&["n", "n", "sTTT"], false).unwrap(), "1 of its 3 calls");
    }

    #[test]
    fn one_task_does_not_hide_another_whose_labels_are_by_turn() {
        let turns = Vec::from_iter("Tnnnnnn".chars().map(|turn| json!({"text": turn})));
        let spans = Vec::from_iter((1..7).map(|turn| json!({"type": "place", "turn": turn, "start": 0, "end": 1})));
        let labels =
            json!({"turns": turns, "labelled": ["place"], "spans": spans, "requests": [{"turn": 0, "topic": "any"}]});
        let calls = [Call { conversation: None, labels: serde_json::from_value(labels).unwrap() }];
        let met = overlap(&calls, &[RecordType::Place, RecordType::Request], &BTreeSet::new(), |it| Some(it == "T"));
        assert_eq!(met.unwrap(), "1 of its 1 labelled turns, word for word");
    }

    #[test]
    fn stock_phrases_are_allowed_but_not_as_many_of_the_labels() {
        assert_eq!(check(&["nTTT", "sTT", "Tn", "n", "n", "n"], false), None);
        assert_eq!(check(&["Tn", "n", "n", "n", "s"], false).unwrap(), "1 of its 4 labelled turns, word for word");
    }
}
