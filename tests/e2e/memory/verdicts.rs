use callmem_scripted::{Answer, Scripted, Seen};
use serde_json::json;

use super::{OLD, said};
use crate::harness::Callmem;

fn is_verdict(seen: &Seen) -> bool {
    seen.schema["properties"].get("verdict").is_some() && seen.data.contains("earlier")
}

/// Two numbers a day apart, with no word of how they stand, before a judge who always answers the same.
fn judged(answer: impl Fn() -> Answer + Send + 'static) -> (Callmem, Scripted) {
    let llm = Scripted::start(move |seen| if is_verdict(seen) { answer() } else { Answer::empty() });
    let callmem = Callmem::new()
        .with("CALLMEM_LLM_FRONTIER_URL", &llm.url())
        .with("CALLMEM_LLM_FRONTIER_MODEL", "judge")
        .with("CALLMEM_LLM_FRONTIER_RETRIES", "0");
    let calls = [said("c1", "ann", "01-08", OLD), said("c2", "ann", "01-09", "My number is 312-555-0188.")];
    callmem.write_calls("calls.jsonl", calls);
    callmem.run(&["ingest", "calls.jsonl"]);
    (callmem, llm)
}

#[test]
fn a_dispute_is_asked_about_once_and_its_verdict_lapses_with_a_call() {
    let (callmem, llm) = judged(|| Answer::json(json!({"verdict": "update", "quote": "my number is 312-555-0188"})));
    assert_eq!(callmem.facts("phone", &["ann", "--history"]), ["+13125550147: superseded", "+13125550188: current"]);
    let [asked] = Vec::from_iter(llm.seen().into_iter().filter(is_verdict)).try_into().ok().unwrap();
    assert!(asked.data.contains(OLD) && !asked.instructions.contains("555"));

    callmem.run(&["assign", "c2", "--customer", "bob"]);
    assert_eq!(callmem.facts("phone", &["ann", "--history"]), ["+13125550147: current"]);
}

#[test]
fn a_failed_or_ungrounded_verdict_leaves_the_dispute() {
    let answers: [fn() -> Answer; 2] =
        [|| Answer::status(500), || Answer::json(json!({"verdict": "correction", "quote": "that one was wrong"}))];
    for answer in answers {
        let (callmem, llm) = judged(answer);
        assert!(llm.seen().iter().any(is_verdict));
        assert_eq!(callmem.facts("phone", &["ann"]), ["+13125550147: disputed", "+13125550188: disputed"]);
    }
}
