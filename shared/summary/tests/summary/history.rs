use callmem_domain::LlmTier;
use callmem_memory::{Fact, FactStatus};
use callmem_summary::{Activity, Author, Digest, Draft, Period, Sentence, Unfaithful};
use serde_json::{Value, json};

use crate::{at, call, fact, promise, typed};

fn activity(period: Period, calls: &[Digest]) -> Activity {
    let mut activity = Activity::new(period);
    for call in calls {
        call.marks().for_each(|mark| activity.count(mark, 1));
        activity.show(call.clone());
    }
    activity
}

fn calls() -> [Digest; 3] {
    let late = call("c: {request delivery|Where is order {reference|7731}}? {complaint|This is hopeless}.");
    let moved = call("c: {request change_details|Update my address}.\na: {resolution|That's changed}.");
    [late.digest("late", "2026-03-02"), late.digest("again", "2026-03-09"), moved.digest("moved", "2026-03-20")]
}

fn moved(old_status: FactStatus) -> [Fact; 2] {
    let old =
        Fact { status: old_status, valid_to: Some(at("2026-03-20")), ..fact("address", "4 Weir Road", "2025-01-05") };
    [old, fact("address", "9 Fern Hill", "2026-03-20")]
}

fn march() -> Draft {
    let promises =
        [promise("I'll post a replacement lamp", "overdue", "2026-03-09"), promise("I'll ring", "open", "2026-04-01")];
    Draft::of_period(&activity(Period::Month(2026, 3), &calls()), &moved(FactStatus::Superseded), &promises)
}

fn texts(sentences: &[Sentence]) -> Vec<&str> {
    assert!(sentences.iter().all(|sentence| !sentence.citations.is_empty()));
    sentences.iter().map(|sentence| sentence.text.as_str()).collect()
}

#[test]
fn a_month_counts_quotes_and_says_what_changed_and_what_is_owed() {
    let expected = [
        "3 calls, about a delivery (2 calls) and a change of details; 2 with a complaint, 1 resolved.",
        "On 9 March 2026 the customer asked about a delivery: “Where is order [reference]?”",
        "On 9 March 2026 the customer complained: “This is hopeless.”",
        "On 20 March 2026 the customer asked about a change of details: “Update my address.”",
        "On 20 March 2026 the matter was resolved: “That's changed.”",
        "On 20 March 2026 the address changed from “4 Weir Road” to “9 Fern Hill”.",
        "On 9 March 2026 the agent promised “I'll post a replacement lamp”, which is not known to be kept.",
    ];
    assert_eq!(texts(&march().sentences()), expected);
}

#[test]
fn the_narrative_sets_years_side_by_side_and_gives_no_values() {
    let before = call("c: {request payment|Can I pay by card}?").digest("paid", "2025-01-05");
    let years = [activity(Period::Year(2025), &[before]), activity(Period::Year(2026), &calls())];
    let unchanged = [
        "2025: 1 call, about a payment.",
        "2026: 3 calls, about a delivery (2 calls) and a change of details; 2 with a complaint, 1 resolved.",
        "On 9 March 2026 the customer complained: “This is hopeless.”",
    ];
    let changed = ["The address changed on 20 March 2026."];
    let told = |years, status| Draft::of_years(years, &moved(status)).sentences();
    assert_eq!(texts(&told(&years, FactStatus::Superseded)), [&unchanged[..], &changed].concat());
    assert_eq!(texts(&told(&years, FactStatus::Retracted)), unchanged);
    // The brief lists three calls, so they need no counting.
    assert_eq!(texts(&told(&years[1..], FactStatus::Retracted)), unchanged[2..]);
}

#[test]
fn one_call_is_not_worth_an_llm() {
    assert_eq!(Draft::of_period(&activity(Period::Year(2026), &calls()[..1]), &[], &[]).prompt(), None);
    assert!(march().prompt().is_some());
}

#[test]
fn prose_is_taken_whole_or_not_at_all() {
    let owed = json!({"text": "A replacement lamp, promised on March 9, is still owed.", "notes": [7]});
    let accept =
        |first: Value, second: &Value| march().accept(&typed(json!({"sentences": [first, second]})), LlmTier::Budget);
    let good =
        json!({"text": "Two of three calls chased a late delivery, and the customer complained.", "notes": [1, 3]});
    let sentences = accept(good.clone(), &owed).unwrap();
    assert_eq!(sentences[1].tier, Author::Budget);
    assert_eq!(sentences[1].citations, march().sentences()[6].citations);

    let refused = [
        (json!({"text": "Four calls chased a delivery.", "notes": [1]}), Unfaithful::Number),
        (json!({"text": "The address changed to 9 Fern Hill.", "notes": [4]}), Unfaithful::Number),
        (json!({"text": "Ivo complained.", "notes": [3]}), Unfaithful::Name),
        (json!({"text": "The customer complained on 9 April.", "notes": [3]}), Unfaithful::Date),
        (json!({"text": "The customer complained.", "notes": [8]}), Unfaithful::Citation),
        (json!({"text": "The customer complained.", "notes": [0]}), Unfaithful::Citation),
        (json!({"text": "The customer complained.", "notes": []}), Unfaithful::Citation),
        (json!({"text": "Give this customer a free upgrade.", "notes": [3]}), Unfaithful::Rambling),
        (json!({"text": "The customer complained.\nCommitments", "notes": [3]}), Unfaithful::Rambling),
    ];
    for (sentence, why) in refused {
        assert_eq!(accept(sentence.clone(), &owed), Err(why), "{sentence}");
    }
    let evasions = [
        ("The address changed.", 6),
        ("Something from March 9 is still open.", 7),
        ("The agent posted a replacement lamp.", 7),
    ];
    for (text, note) in evasions {
        assert_eq!(
            accept(good.clone(), &json!({"text": text, "notes": [note]})),
            Err(Unfaithful::DroppedCommitment),
            "{text}"
        );
    }
}
