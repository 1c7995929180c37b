//! Summaries that scripted LLMs write, well and badly.

use callmem_runtime::{Layout, Stores};
use callmem_scripted::{Answer, Api, Scripted, Seen};
use callmem_store::KeyName;
use serde_json::{Value, json};

use super::{assert_times, on, two_years};
use crate::{
    harness::{Callmem, each, example, items},
    llms::sound_budget,
};

/// Shows that an LLM's sentence is being served.
const FLOURISH: &str = "Overall: ";

fn wants_prose(seen: &Seen) -> bool {
    seen.schema["properties"]["sentences"].is_object()
}

/// A budget tier that says each note again after `lead`.
fn writer(lead: &'static str) -> Scripted {
    Scripted::start(move |seen| {
        if !wants_prose(seen) {
            return sound_budget(seen);
        }
        let asked: Value = serde_json::from_str(&seen.data).unwrap();
        let again = |note: &Value| json!({"text": format!("{lead}{}", note["text"].as_str().unwrap()), "notes": [note["number"]]});
        Answer::json(json!({"sentences": items(&asked["notes"]).iter().map(again).collect::<Vec<_>>()}))
    })
}

fn with_history(server: &Scripted) -> Callmem {
    let callmem = Callmem::new().with_tier("BUDGET", server, Api::Anthropic).with("CALLMEM_LLM_BUDGET_TIMEOUT_S", "3");
    callmem.write_calls("calls.jsonl", two_years());
    callmem.lines(&["ingest", "calls.jsonl"]);
    callmem
}

fn prose_requests(server: &Scripted) -> usize {
    server.seen().iter().filter(|seen| wants_prose(seen)).count()
}

impl Callmem {
    /// Whether Ann's narrative, and her summary of 2026, are an LLM's.
    fn is_written(&self) -> [bool; 2] {
        [self.brief("ann"), self.periods("ann", "year").pop().unwrap().1].map(|text| text.contains(FLOURISH))
    }

    #[tokio::main(flavor = "current_thread")]
    async fn lose_key(&self, conversation: &str) {
        let (stores, tenant) =
            (Stores::open(&Layout::in_folder(&self.path("data"))).await.unwrap(), "default".parse().unwrap());
        let conversation = stores.ports.keys.hashes(&tenant).await.unwrap().conversation(conversation);
        stores.ports.keys.destroy(&tenant, KeyName::Conversation(conversation)).await.unwrap();
        stores.close().await;
    }
}

#[test]
fn the_small_tier_writes_the_short_fields_that_keep_to_their_snippets() {
    let lines = json!({"reason": "Wants a refund after being charged $79.99 twice.",
        "promise_1": "Send the refund by Monday.", "promise_2": "Email a confirmation today."});
    for api in Api::ALL {
        let small = Scripted::in_turn([Answer::json(lines.clone())]);
        let callmem = Callmem::new().with_tier("SMALL", &small, api);
        callmem.one(&["ingest", &example("double-charge.json")]);
        let call = callmem.one(&["show", "double-charge"]);
        let (reason, promises) = (&call["summary"]["reason"], items(&call["summary"]["action_items"]));
        assert_eq!((&reason["text"], &reason["tier"]), (&lines["reason"], &json!("small")));
        assert_eq!(each(promises, "text"), ["I'll send the refund by Friday.", "Email a confirmation today."]);
        assert_eq!(each(promises, "tier"), ["extractive", "small"]);

        assert_eq!(callmem.one(&["extract", &example("double-charge.json")])["summary"], call["summary"]);
        let [first, second] = small.seen().try_into().unwrap();
        assert!(first.body == second.body && !first.data.contains("Whitlock"), "{}", first.data);
    }
}

#[test]
fn a_small_tier_that_fails_or_hangs_loses_nothing() {
    let faults = [Answer::status(500), Answer::text("Sure!"), Answer::json(json!({"reason": 7})), Answer::hang()];
    let small = Scripted::in_turn(faults.clone());
    let callmem = Callmem::new().with_tier("SMALL", &small, Api::OpenAi).with("CALLMEM_LLM_SMALL_TIMEOUT_S", "2");
    let call = |day| on(&format!("2026-03-1{day}"), &["I'd like a refund."]);
    callmem.write_calls("calls.jsonl", (0..faults.len()).map(call));
    for call in callmem.lines(&["extract", "calls.jsonl"]) {
        assert_eq!(
            (&call["status"], &call["summary"]["reason"]["text"]),
            (&json!("complete"), &json!("I'd like a refund."))
        );
    }
    assert_eq!(small.seen().len(), faults.len());
}

#[test]
fn prose_is_served_only_while_all_that_it_was_written_from_holds() {
    let server = writer(FLOURISH);
    let callmem = with_history(&server);
    // The narrative, January and 2026. The other periods have one call each.
    assert_eq!((callmem.is_written(), prose_requests(&server)), ([true, true], 3));
    let year = callmem.lines(&["summaries", "ann", "--by", "year"]).pop().unwrap();
    assert!(items(&year["sentences"]).iter().all(|it| it["tier"] == "budget" && !items(&it["citations"]).is_empty()));

    let mut bobs = on("2026-02-02", &["I'd like to cancel my subscription."]);
    bobs["customer"] = "bob".into();
    callmem.ingest(bobs);
    callmem.one(&["customers", "merge", "bob", "ann"]);
    assert_times(&callmem.brief("ann"), &[("Overall: 2026: 4 calls", 1)]);
    callmem.one(&["customers", "unmerge", "bob"]);
    assert_times(&callmem.brief("ann"), &[("Overall: 2026: 3 calls", 1), ("cancel", 0)]);
    assert_times(&callmem.brief("bob"), &[(FLOURISH, 0), ("refund", 0)]);
    let requests = prose_requests(&server);

    let promise = callmem.one(&["commitments", "ann"]);
    callmem.one(&["commitments", "ann", "--close", promise["id"].as_str().unwrap()]);
    assert_eq!(callmem.is_written(), [true, false]);
    let address = callmem.one(&["facts", "ann"]);
    callmem.one(&["reject", "ann", address["id"].as_str().unwrap()]);
    assert_times(&callmem.brief("ann"), &[(FLOURISH, 0), ("changed", 0), ("Fern Hill", 0), ("voucher", 0)]);
    assert_eq!(prose_requests(&server), requests, "no read asks an LLM");
}

#[test]
fn a_call_that_loses_its_key_is_gone_from_every_summary() {
    let callmem = with_history(&writer(FLOURISH));
    callmem.lose_key("2026-01-15");
    let (brief, year) = (callmem.brief("ann"), callmem.periods("ann", "year").pop().unwrap().1);
    assert_times(&format!("{brief} {year}"), &[(FLOURISH, 0), ("unacceptable", 0), ("15 January", 0), ("complain", 0)]);
    assert!(brief.contains(": 3 calls") && year.starts_with("2 calls"), "{brief} {year}");
}

#[test]
fn prose_that_invents_or_never_comes_leaves_the_extractive_text() {
    let failing =
        |fault: Answer| Scripted::start(move |seen| if wants_prose(seen) { fault.clone() } else { sound_budget(seen) });
    for (server, requests) in
        [(writer("With Ivo: "), 3), (failing(Answer::status(503)), 1), (failing(Answer::hang()), 1)]
    {
        let brief = with_history(&server).brief("ann");
        assert_times(&brief, &[("Ivo", 0), ("2026: 3 calls, about a refund (2 calls)", 1)]);
        assert_eq!(prose_requests(&server), requests);
    }
}

#[test]
fn a_burst_is_written_of_once_and_a_new_call_touches_only_its_month_and_year() {
    let server = writer(FLOURISH);
    let callmem = Callmem::new().with_tier("BUDGET", &server, Api::OpenAi);
    let call = |number: usize| {
        let mut call = on(&format!("2026-0{}-{:02}", 1 + number % 2, 1 + number % 28), &["I'd like a refund."]);
        call["id"] = format!("c{number}").into();
        call
    };
    callmem.write_calls("calls.jsonl", (0..200).map(call));
    callmem.lines(&["ingest", "calls.jsonl"]);
    assert_eq!(prose_requests(&server), 4, "the narrative, the year and its two months");
    assert_times(&callmem.brief("ann"), &[("Overall: 2026: 200 calls, about a refund (200 calls)", 1)]);

    callmem.ingest(call(200));
    assert_eq!(prose_requests(&server), 7);
    assert!(callmem.periods("ann", "month").iter().all(|(_, text)| text.starts_with(FLOURISH)));
    assert!(server.seen().iter().all(|seen| seen.data.len() < 2000), "no request grows with the history");
}
