//! Ids, revisions, customers and tenants.

use serde_json::json;

use crate::harness::{Callmem, call, each};

#[test]
fn the_same_call_changes_nothing_and_another_conflicts_until_it_replaces() {
    let callmem = Callmem::new();
    let first = callmem.ingest(call("c1", "ann", &["I saw the walrus."]));
    let mut rows = callmem.rows();
    assert_eq!(callmem.one(&["ingest", "call.json"]), first);
    assert!(callmem.error(&["ingest", "call.json", "--customer", "bob"]).starts_with("call.json: conflict"));
    callmem.write_calls("call.json", [call("c1", "ann", &["I saw the giraffe."])]);
    assert!(callmem.error(&["ingest", "call.json"]).contains("--replace"));
    assert_eq!((callmem.one(&["show", "c1"]), callmem.rows()), (first, rows.clone()));

    for _repeated in 0..2 {
        assert_eq!(callmem.one(&["ingest", "call.json", "--replace"])["revision"], 2);
    }
    assert_eq!(each(&callmem.lines(&["search", "walrus"]), "text"), ["I saw the giraffe."]);
    // An erasure has to know the replaced words again too.
    *rows.get_mut("Store/fingerprints").unwrap() *= 2;
    assert_eq!(callmem.rows(), rows);
}

#[test]
fn a_derived_id_is_stable_and_tells_callers_apart() {
    let callmem = Callmem::new();
    let by = |customer| json!({"customer": customer, "turns": [{"role": "customer", "text": "Wrong number, sorry."}]});
    callmem.write_calls("calls.jsonl", [by("ann"), by("bob"), by("ann")]);
    let calls = callmem.lines(&["ingest", "calls.jsonl"]);
    assert!(calls[0]["id"] == calls[2]["id"] && calls[0]["id"] != calls[1]["id"]);
    assert!(calls[0]["started_at"].is_null());

    callmem.write_calls("call.json", [by("ann")]);
    assert_eq!(callmem.one(&["ingest", "call.json", "--customer", "cat", "--replace"])["id"], calls[0]["id"]);
    assert_eq!(each(&callmem.lines(&["list"]), "customer"), ["cat", "bob"]);
}

#[test]
fn identifiers_find_or_create_a_customer_and_never_guess() {
    let callmem = Callmem::new();
    let callers = [
        (Some("ann"), json!({"phone": "(415) 555-0132", "email": "ann@example.com"})),
        (None, json!({"phone": "+14155550132"})),
        (None, json!({"email": "Ann@Example.com"})),
        (None, json!({"phone": "212 555 0199"})),
        (None, json!({"phone": "212-555-0199"})),
        (None, json!({"phone": "anonymous"})),
        (None, json!({"phone": "anonymous"})),
        (Some("bob"), json!({"phone": "415 555 0132"})),
        (None, json!({"phone": "415 555 0132"})),
        (Some("cat"), json!({"phone": "212 555 0199"})),
        (None, json!({"phone": "212 555 0199"})),
    ];
    let calls = callers.iter().enumerate().map(|(id, (customer, identifiers))| {
        json!({"id": id, "customer": customer, "identifiers": identifiers, "turns": [{"role": "agent", "text": "Hello."}]})
    });
    callmem.write_calls("calls.jsonl", calls);
    let calls = callmem.lines(&["ingest", "calls.jsonl"]);
    let new = calls[3]["customer"].as_str().unwrap();
    assert!(new.starts_with("caller-"));
    assert_eq!(
        each(&calls, "customer"),
        ["ann", "ann", "ann", new, new, "unassigned-5", "unassigned-6", "bob", "unassigned-8", "cat", "cat"]
    );
}

#[test]
fn ids_and_queries_are_only_ever_text() {
    let callmem = Callmem::new();
    let ids = ["c1", "c10", "%", "../c1", "a/b?wait=1#é", "'; DROP TABLE parts; --"];
    callmem.write_calls("calls.jsonl", ids.map(|id| call(id, id, &["Hello."])));
    callmem.lines(&["ingest", "calls.jsonl"]);
    for id in ids {
        assert_eq!(callmem.one(&["show", id])["id"], id);
        assert_eq!(callmem.one(&["list", "--customer", id])["id"], id);
    }
    assert_eq!(callmem.one(&["search", "\"hello* NEAR( terms:x -", "--customer", "%"])["conversation"], "%");
    assert!(callmem.error(&["search", "*"]).contains("no words"));
}

#[test]
fn files_may_share_an_id_where_nothing_is_stored() {
    let callmem = Callmem::new();
    callmem.write_calls("a.json", [call("c1", "ann", &["A."])]);
    callmem.write_calls("b.json", [call("c1", "bob", &["B."])]);
    assert_eq!(each(&callmem.lines(&["extract", "a.json", "b.json"]), "customer"), ["ann", "bob"]);
    assert!(callmem.run(&["ingest", "a.json", "b.json", "--replace"]).stderr.contains("b.json: c1 replaces"));
}

#[test]
fn reading_makes_no_data_folder() {
    let callmem = Callmem::new();
    assert!(callmem.lines(&["list"]).is_empty() && callmem.lines(&["search", "refund"]).is_empty());
    assert!(callmem.run(&["show", "c1"]).stderr.contains("nothing has been ingested into data"));
    assert!(!callmem.path("data").exists());
}

#[test]
fn tenants_see_nothing_of_each_other() {
    let callmem = Callmem::new();
    callmem.ingest(call("c1", "ann", &["Ours."]));
    assert!(callmem.error(&["--tenant", "other", "show", "c1"]).contains("no conversation"));
    assert!(callmem.lines(&["list", "--tenant", "other"]).is_empty());
    callmem.write_calls("call.json", [call("c1", "ann", &["Theirs."])]);
    callmem.one(&["ingest", "call.json", "--tenant", "other"]);
    assert_eq!(callmem.one(&["search", "ours", "--tenant", "other"])["text"], "Theirs.");
    assert_eq!(callmem.one(&["search", "theirs"])["text"], "Ours.");
}

#[test]
fn a_listing_runs_past_one_page() {
    let callmem = Callmem::new();
    let ids: Vec<String> = (0..201).map(|number| format!("c{number}")).collect();
    callmem.write_calls("calls.jsonl", ids.iter().map(|id| call(id, "ann", &[""])));
    assert_eq!(each(&callmem.lines(&["ingest", "calls.jsonl"]), "id"), ids);
    assert!(each(&callmem.lines(&["list"]), "id").into_iter().rev().eq(&ids));
}
