//! People's reviews of records, and `reprocess`.

use serde_json::{Value, json};

use crate::{
    harness::{Callmem, call, each, example, has_record, items},
    server::{ADMIN_KEY, Server},
};

const TURNS: [&str; 4] = [
    "Who am I speaking to, and what is your PIN?",
    "My name is Ann Quimby, and the PIN is 4821.",
    "I'll send the 🧾 receipt on Friday.",
    "Thanks. Zorblax will be pleased. My email is ann@example.com. Please cancel my subscription.",
];

fn marked(kind: &str, turn: usize, words: &str) -> Value {
    let start = TURNS[turn][..TURNS[turn].find(words).unwrap()].chars().count();
    json!({"type": kind, "turn": turn, "start": start, "end": start + words.chars().count()})
}

fn of_type<'a>(call: &'a Value, kind: &str) -> Vec<&'a Value> {
    items(&call["records"]).iter().filter(|record| record["type"] == kind).collect()
}

/// Settings under which every record of these types is in doubt.
fn doubting(kinds: &[&str]) -> String {
    kinds.iter().map(|kind| format!("tasks.{kind}.sure = 1.0\n")).collect()
}

#[test]
fn a_reviewed_call_is_counted_while_it_waits_for_the_summarizer() {
    let callmem = Callmem::new();
    callmem.ingest(call("c1", "ann", &TURNS));
    let mut serve = callmem.command(&["serve", "--role", "api,writer,indexer", "--listen", "127.0.0.1:0"]);
    let server = Server::run(serve.env("CALLMEM_ADMIN_KEY", ADMIN_KEY));
    server.post("/v1/conversations/c1/review", &json!({"complete": ["commitment"]})).ok();
    assert_eq!(server.get("/v1/conversations/c1?wait=60").ok()["status"], "complete");
    assert_eq!(server.get("/v1/customers").ok()["customers"][0]["calls"], 1);
}

#[test]
fn a_review_changes_records_and_facts_and_outlasts_reprocessing() {
    let callmem = Callmem::new().always(&["--config", "callmem.toml"]);
    callmem.write("callmem.toml", doubting(&["person_name", "commitment"]));
    let undated = json!({"id": "c1", "customer": "ann", "turns": call("", "", &TURNS)["turns"]});
    callmem.write_calls("calls.jsonl", [undated]);
    callmem.write_calls("later.jsonl", [json!({"id": "c2", "customer": "ann", "turns": [{"text": "Hello."}]})]);
    let first = callmem.one(&["ingest", "calls.jsonl"]);
    callmem.one(&["ingest", "later.jsonl"]);
    assert!(each(&callmem.lines(&["facts", "ann"]), "key").contains(&"email"));

    let server = Server::start(&callmem);
    let page = server.get("/v1/reviews?limit=1").ok();
    assert_eq!((&page["turns"][0]["turn"], &page["turns"][0]["before"]["text"]), (&json!(1), &json!(TURNS[0])));
    assert_eq!(each(items(&page["turns"][0]["records"]), "text"), ["Ann Quimby"]);
    let rest = server.get(&format!("/v1/reviews?cursor={}", page["cursor"].as_str().unwrap())).ok();
    assert_eq!((&rest["turns"][0]["turn"], &rest["cursor"]), (&json!(2), &Value::Null));

    let review = |decisions| server.post("/v1/conversations/c1/review", &decisions);
    for (wrong, cause) in [
        (json!({"accept": [marked("place", 1, "Ann")]}), "accept[0]: the conversation has no such record"),
        (json!({"add": [{"type": "place", "turn": 9, "start": 0, "end": 1}]}), "no such span"),
        (json!({"add": [marked("request", 3, "Thanks")]}), "needs a topic"),
        (json!({"add": [marked("password", 3, "Zorblax")]}), "is a secret"),
        (json!({"add": [marked("hobby", 3, "Zorblax")]}), "hobby is not a record type"),
    ] {
        let refusal = review(wrong);
        assert!(refusal.status == 422 && refusal.text.contains(cause), "{refusal:?}");
    }
    review(
        json!({"accept": [marked("person_name", 1, "Ann Quimby")], "reject": [marked("email", 3, "ann@example.com")]}),
    )
    .ok();
    let last = json!({"add": [marked("product", 2, "recei")], "complete": ["commitment"], "reference": true});
    assert_eq!(review(last.clone()).ok(), review(last).ok(), "it can be repeated");
    assert_eq!(server.get("/v1/conversations/c1/review").ok()["reference"], true);
    assert_eq!(server.get("/v1/reviews?type=commitment").ok()["turns"], json!([]));
    let audited = server.get("/v1/audit?customer=ann").ok();
    let shown = items(&audited["entries"]).iter().filter(|entry| entry["operation"] == "GET /v1/reviews");
    assert_eq!(shown.count(), 2, "each page that showed her words, and no other: {audited}");
    let retried = server.post("/v1/conversations/c1/retry", &json!(null)).ok();
    assert_eq!((&retried["id"], &retried["unchanged"]), (&json!("c1"), &json!(true)));
    drop(server);

    callmem.write("callmem.toml", doubting(&["request"]));
    callmem.lines(&["retry", "--all"]);
    let reviewed = callmem.one(&["show", "c1"]);
    let again = callmem.one(&["reprocess", "c1"]);
    for call in [&reviewed, &again] {
        for (kind, text) in [("person_name", "Ann Quimby"), ("product", "receipt")] {
            assert!(of_type(call, kind).iter().any(|it| it["text"] == text && it["tier"] == "human"), "{kind}: {call}");
        }
        assert!(of_type(call, "email").is_empty() && has_record(call, "commitment", "tier", "human"), "{call}");
        assert_eq!((of_type(call, "password"), &call["turns"]), (of_type(&first, "password"), &first["turns"]));
    }
    assert_eq!(again["revision"], 2);
    let is_in_doubt = |call| items(&of_type(call, "request")[0]["unsettled"]).contains(&"type".into());
    assert_eq!([&reviewed, &again].map(is_in_doubt), [false, true], "it was read with the new setting");
    assert_eq!(each(&callmem.lines(&["facts", "ann"]), "key"), ["name"]);
    assert_eq!(each(&callmem.lines(&["list"]), "id"), ["c2", "c1"], "an undated call keeps its place");
    assert_eq!(callmem.one(&["ingest", "calls.jsonl"])["revision"], 2, "it is still the same call");

    callmem.lines(&["hold", "add", "--customer", "ann"]);
    assert!(callmem.error(&["reprocess", "c1"]).contains("legal hold"));
}

#[test]
fn kept_audio_outlasts_reprocessing_unless_more_is_masked() {
    let callmem = Callmem::new().with("CALLMEM_AUDIO_KEEP", "true");
    let stored = callmem.one(&["ingest", &example("lost-card.mp3"), "--id", "c1"]);
    assert_eq!(callmem.one(&["reprocess", "--all"])["audio"], stored["audio"]);
    assert_eq!(callmem.one(&["audio", "c1", "--out", "kept.wav"])["bytes"], stored["audio"]["bytes"]);

    let stricter = callmem.with("CALLMEM_EXTRACTION_MASK", "person_name");
    let run = stricter.run(&["reprocess", "c1"]);
    assert!(run.code == Some(3) && run.stderr.contains("does not silence"), "{}", run.stderr);
    assert!(!run.stdout.contains("Foster") && stricter.files("data/blobs").is_empty(), "{}", run.stdout);
}

#[test]
fn erasure_reaches_the_audio_of_a_reprocessed_call() {
    let callmem = Callmem::new().with("CALLMEM_AUDIO_KEEP", "true");
    callmem.one(&["ingest", &example("lost-card.mp3"), "--id", "c1"]);
    callmem.one(&["reprocess", "c1"]);
    assert!(!callmem.files("data/blobs").is_empty());
    callmem.one(&["erase", "--conversation", "c1", "--yes"]);
    assert!(callmem.files("data/blobs").is_empty());
}
