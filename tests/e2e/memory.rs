//! Facts, commitments, notes, and people's corrections.

mod customers;
mod stances;
mod verdicts;

use serde_json::{Value, json};

use crate::{
    harness::{Callmem, call, each, items},
    server::Server,
};

/// A call on a day of 2026 in which the customer answers a greeting.
fn said(id: &str, customer: &str, day: &str, text: &str) -> Value {
    let mut call = call(id, customer, &["How can I help?", text]);
    call["started_at"] = format!("2026-{day}T09:00:00Z").into();
    call
}

impl Callmem {
    #[track_caller]
    fn ingest_all(&self, calls: impl IntoIterator<Item = Value>) -> Vec<Value> {
        self.write_calls("calls.jsonl", calls);
        self.lines(&["ingest", "calls.jsonl"])
    }

    /// Each fact of a key as `value: status`, sorted.
    #[track_caller]
    fn facts(&self, key: &str, args: &[&str]) -> Vec<String> {
        let facts = self.lines(&[&["facts"], args].concat());
        let of_key: Vec<Value> = facts.into_iter().filter(|fact| fact["key"] == key).collect();
        let pairs = each(&of_key, "value").into_iter().zip(each(&of_key, "status"));
        let mut told: Vec<String> = pairs.map(|(value, status)| format!("{value}: {status}")).collect();
        told.sort();
        told
    }

    #[track_caller]
    fn fact_id(&self, customer: &str, value: &str) -> String {
        let fact = self.lines(&["facts", customer]).into_iter().find(|fact| fact["value"] == value);
        fact.unwrap()["id"].as_str().unwrap().into()
    }
}

const OLD: &str = "My number is 312-555-0147.";
const NEW: &str = "I've changed phones, so my new number is 312-555-0188.";

#[test]
fn the_route_takes_a_date_for_the_end_of_that_day() {
    let callmem = Callmem::new();
    callmem.ingest(said("old", "ann", "01-08", OLD));
    let server = Server::without_workers(&callmem);
    let as_of = |time: &str| server.get(&format!("/v1/customers/ann/facts?as_of={time}"));
    let has_facts = |time| !items(&as_of(time).ok()["facts"]).is_empty();
    assert_eq!(["2026-01-07", "2026-01-08T08:00:00Z", "2026-01-08"].map(has_facts), [false, false, true]);
    assert_eq!(as_of("2026-01-08T08:00:00").problem(), (400, "bad_request".into()));
}

#[test]
fn a_backfilled_call_takes_its_place_in_the_history() {
    let callmem = Callmem::new();
    let calls = callmem.ingest_all([said("new", "ann", "04-02", NEW), said("old", "ann", "01-08", OLD)]);
    let [fact] = callmem.lines(&["facts", "ann"]).try_into().unwrap();
    assert_eq!((&fact["valid_from"], &fact["valid_to"]), (&calls[0]["started_at"], &Value::Null));
    assert_eq!(fact["evidence"], json!([{"conversation": "new", "turn": 1, "start": 41, "end": 53}]));

    assert_eq!(callmem.facts("phone", &["ann", "--history"]), ["+13125550147: superseded", "+13125550188: current"]);
    assert_eq!(callmem.facts("phone", &["ann", "--as-of", "2026-01-08"]), ["+13125550147: current"]);
    assert!(callmem.run(&["facts", "ann"]).stdout.contains("current     phone: +13125550188"));
    assert!(callmem.error(&["facts", "nobody"]).contains("no customer"));
    assert!(callmem.error(&["facts", "ann", "--tenant", "other"]).contains("no customer"));

    callmem.write_calls("call.json", [said("new", "ann", "04-02", "Sorry, wrong number.")]);
    callmem.one(&["ingest", "call.json", "--replace"]);
    assert_eq!(callmem.facts("phone", &["ann", "--history"]), ["+13125550147: current"]);
}

#[test]
fn corrections_and_rejections_outlast_a_replacement() {
    let callmem = Callmem::new();
    callmem.ingest_all([said("old", "ann", "01-08", OLD), said("new", "ann", "04-02", NEW)]);
    let rejected = callmem.one(&["reject", "ann", &callmem.fact_id("ann", "+13125550188")]);
    assert_eq!((&rejected["status"], &rejected["tier"]), (&json!("retracted"), &json!("human")));

    let id = callmem.fact_id("ann", "+13125550147");
    assert!(callmem.error(&["correct", "ann", &id, "soon"]).contains("not a phone number"));
    assert!(callmem.error(&["correct", "ann", &id, "4111 1111 1111 1111"]).contains("secret"));
    assert!(callmem.error(&["reject", "ann", "0123456789"]).contains("no fact"));
    let corrected = callmem.one(&["correct", "ann", &id, "(312) 555-0174"]);
    assert_eq!((&corrected["valid_from"], &corrected["tier"]), (&json!("2026-01-08T09:00:00Z"), &json!("human")));

    let again = |id, day, text| said(id, "ann", day, &format!("Hello again. {text}"));
    callmem.write_calls("calls.jsonl", [again("old", "01-08", OLD), again("new", "04-02", NEW)]);
    assert_eq!(callmem.lines(&["ingest", "calls.jsonl", "--replace"])[1]["revision"], 2);
    let history = ["+13125550147: retracted", "+13125550174: current", "+13125550188: retracted"];
    assert_eq!(callmem.facts("phone", &["ann", "--history"]), history);
    assert_eq!(callmem.one(&["customers", "find", "--phone", "3125550174"])["customer"], "ann");
    assert!(callmem.lines(&["customers", "find", "--phone", "3125550147"]).is_empty());
    assert_eq!(callmem.lines(&["list"]).len(), 2);
}

#[test]
fn a_later_call_or_a_person_closes_a_commitment() {
    let callmem = Callmem::new();
    let by_agent = |id, day, text: &str| {
        let mut call = said(id, "ann", day, "Thank you.");
        call["turns"][0]["text"] = text.into();
        call
    };
    callmem.ingest_all([
        by_agent("c1", "01-05", "I will refund the $35 by Friday."),
        by_agent("c2", "01-06", "I'll send an engineer out tomorrow."),
        by_agent("c3", "01-08", "I've refunded the $35 to your card."),
    ]);
    let [kept, unkept] = callmem.lines(&["commitments", "ann"]).try_into().unwrap();
    assert_eq!((&kept["status"], &kept["due"]), (&json!("kept"), &json!("2026-01-09")));
    assert_eq!((&kept["closed_by"]["conversation"], &unkept["closed_at"]), (&json!("c3"), &Value::Null));
    assert_eq!(callmem.one(&["commitments", "ann", "--close", unkept["id"].as_str().unwrap()])["status"], "kept");
}

#[test]
fn a_note_is_masked_remembered_and_not_counted_as_a_call() {
    let callmem = Callmem::new();
    callmem.ingest(said("old", "ann", "01-08", OLD));
    let text = "Her new number is 312-555-0188. Prefers e-mail. Keeps alpacas. Her PIN is 7305.";
    let note = callmem.one(&["remember", "ann", text]);
    assert_eq!(note["text"], text.replace("7305", "****"));
    assert!(items(&note["facts"]).iter().all(|fact| fact["tier"] == "human"));
    assert_eq!(callmem.facts("phone", &["ann"]), ["+13125550188: current"]);
    assert_eq!(callmem.facts("contact_by", &["ann"]), ["yes: current"]);
    assert_eq!(callmem.facts("detail", &["ann"]), ["Keeps alpacas: current"]);
    assert_eq!(callmem.lines(&["search", "alpacas", "--customer", "ann"])[0]["conversation"], note["id"]);
    assert_eq!(each(&callmem.lines(&["list"]), "id"), ["old"]);
    assert!(callmem.error(&["remember", "ann", " "]).contains("no words"));
}
