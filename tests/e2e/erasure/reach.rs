//! What an erasure covers, what it leaves, and what it keeps out.

use std::collections::BTreeMap;

use callmem_store::registry::{Goes, HOLDINGS, Place};
use serde_json::{Value, json};

use super::{LATER, on, report, with_calls};
use crate::{harness::example, server::Server};

#[test]
fn an_id_covers_itself_and_no_other() {
    let callmem = with_calls(["c1", "c10", "C1", "c_"].map(|id| on("03-05", id, id, "Hello.")));
    for flag in ["--customer", "--conversation"] {
        for wildcard in ["*", "%", "c%", "c?", "' OR ''='"] {
            assert_eq!(callmem.refused(&["erase", flag, wildcard, "--yes"])["status"], "not_found");
        }
        assert_eq!(callmem.run(&["erase", flag, "", "--yes"]).code, Some(2));
    }
    assert_eq!(callmem.run(&["erase", "--yes"]).code, Some(2));
    assert_eq!(callmem.refused(&["erase", "--customer", "c1", "--yes", "--tenant", "other"])["status"], "not_found");

    assert_eq!(callmem.erase(&["--customer", "c1"])["conversations"], 1);
    assert_eq!(callmem.ids(), ["C1", "c10", "c_"]);
    // The others have the same words on the same date, and are still theirs.
    let again = callmem.run(&["ingest", "calls.jsonl", "--json"]);
    assert_eq!((again.lines().len(), again.errors().len()), (3, 1), "{}", again.stderr);
}

#[test]
fn what_one_conversation_supported_goes_with_it_and_what_it_ended_comes_back() {
    let callmem = with_calls([
        on("01-08", "first", "ann", "My number is 312-555-0147."),
        on(
            "06-09",
            "second",
            "ann",
            "I've changed my number, the new one is 312-555-0188. My name is Ann Quillfeather.",
        ),
    ]);
    let facts = || Vec::from_iter(callmem.lines(&["facts", "ann"]).iter().map(|fact| fact["value"].clone()));
    assert_eq!(facts(), ["Ann Quillfeather", "+13125550188"]);

    let (before, preview) = (callmem.erasable(), callmem.one(&["erase", "--conversation", "second", "--dry-run"]));
    assert!(callmem.error(&["erase", "--conversation", "second"]).contains("--yes"));
    assert_eq!((&preview["status"], callmem.erasable()), (&json!("preview"), before));
    let receipt = callmem.erase(&["--conversation", "second"]);
    for store in ["keys", "index", "turns", "facts", "summaries"] {
        assert_eq!(report(&preview, store)["removed"], report(&receipt, store)["removed"], "{store}");
        assert_ne!(report(&receipt, store)["removed"], 0, "{store}");
    }

    assert_eq!(facts(), ["+13125550147"]);
    for command in [&["facts", "ann", "--history"][..], &["brief", "ann"], &["summaries", "ann"], &["search", "number"]]
    {
        let said = json!(callmem.lines(command)).to_string();
        assert!(said.contains("first") && !["0188", "Quill", "second"].iter().any(|it| said.contains(it)), "{said}");
    }
}

#[test]
fn nothing_erased_can_be_sent_again_and_a_later_call_can() {
    let mut old = on("03-05", "old", "ann", "My parcel never came.");
    old["identifiers"] = json!({"phone": "+1 415 555 0132"});
    let callmem = with_calls([old.clone(), on("03-06", "merged", "annie", "Hello again.")]);
    let recording = example("lost-card.mp3");
    callmem.one(&["ingest", &recording, "--customer", "ann"]);
    callmem.one(&["customers", "merge", "annie", "ann"]);
    let receipt = callmem.erase(&["--customer", "annie"]);
    assert_eq!((&receipt["customers"], &receipt["conversations"]), (&json!(2), &json!(3)));
    assert_eq!(callmem.erase(&["--customer", "ann"]), receipt);
    assert_eq!(callmem.erase(&["--conversation", "old"]), receipt);

    callmem.write_calls("old.json", [old.clone()]);
    let mut by_number = on("03-07", "other", "", "Other words.");
    (by_number["customer"], by_number["identifiers"]) = (Value::Null, old["identifiers"].clone());
    callmem.write_calls("number.json", [by_number]);
    callmem.write_calls("words.json", [json!({"turns": old["turns"]})]);
    callmem.write_calls("unseen.json", [on("03-08", "unseen", "annie", "A call that was never sent.")]);
    for again in [
        &["old.json"][..],
        &["old.json", "--replace"],
        &["old.json", "--id", "new", "--customer", "bob"],
        &["old.json", "--id", "new", "--started-at", LATER],
        &["words.json"],
        &["number.json"],
        &["unseen.json"],
        &[&recording, "--id", "new", "--customer", "bob", "--started-at", LATER],
    ] {
        let error = callmem.error(&[&["ingest"], again].concat());
        assert!(error.contains("erased") && error.contains(receipt["id"].as_str().unwrap()), "{again:?}: {error}");
    }
    assert_eq!(callmem.erasable(), BTreeMap::new());
    callmem.ingest(on("03-09", "bobs", "bob", "Good morning."));
    assert!(callmem.error(&["assign", "bobs", "--customer", "ann"]).contains("erased"));

    old["started_at"] = json!(LATER);
    assert_eq!(callmem.ingest(old)["status"], "complete");
    assert_eq!(callmem.one(&["search", "parcel", "--customer", "ann", "-k", "1"])["conversation"], "old");
    assert_ne!(callmem.erase(&["--customer", "ann"])["id"], receipt["id"]);
    assert!(callmem.error(&["ingest", "call.json", "--id", "dated-ahead"]).contains("erased"));
}

#[test]
fn a_tenant_goes_whole_and_alone() {
    let callmem = with_calls([on("03-05", "c1", "ann", "My name is Ann Lee.")]);
    callmem.write("policy.md", "# Refunds\n\nRefunds take five days.");
    let fill = |tenant| {
        callmem.lines(&["ingest", "calls.jsonl", "--tenant", tenant]);
        callmem.lines(&["knowledge", "add", "policy.md", "--tenant", tenant]);
    };
    fill("default");
    let alone = callmem.erasable();
    fill("leaving");
    let receipt = callmem.erase(&["--whole-tenant", "--tenant", "leaving"]);
    assert_ne!(report(&receipt, "documents")["removed"], 0);
    assert_eq!(callmem.erasable(), alone);
    assert_eq!(callmem.erase(&["--whole-tenant", "--tenant", "leaving"]), receipt);
    assert!(callmem.error(&["ingest", "calls.jsonl", "--tenant", "leaving"]).contains("erased"));
    callmem.lines(&["knowledge", "add", "policy.md", "--tenant", "leaving"]);
    assert_eq!(callmem.one(&["search", "refunds", "--tenant", "leaving"])["kind"], "document");
}

#[test]
fn a_calls_own_customer_goes_with_it() {
    let callmem =
        with_calls(["alone", "assigned"].map(|id| json!({"id": id, "turns": [{"text": format!("I am {id}.")}]})));
    callmem.one(&["assign", "assigned", "--customer", "ann"]);
    callmem.erase(&["--conversation", "alone"]);
    callmem.erase(&["--customer", "ann"]);
    assert_eq!(callmem.erasable(), BTreeMap::new());
}

#[test]
fn a_customer_with_ten_thousand_conversations_goes_whole() {
    let callmem = with_calls([on("03-05", "bobs", "bob", "My name is Bob Lee.")]);
    let (neighbour, bobs) =
        (callmem.erasable(), callmem.select::<String>(Place::Store, "SELECT conversation FROM conversations"));
    callmem.ingest(on("03-05", "anns", "ann", "My name is Ann Lee."));

    // Copies of her one call's rows and key, under other ids.
    let copy = |place, table: &str, column: &str, new: &str, among: &str| {
        let mut columns: Vec<String> = callmem.select(place, &format!("SELECT name FROM pragma_table_info('{table}')"));
        columns.retain(|name| (table, &**name) != ("blocks", "id"));
        if columns.iter().any(|name| name == column) {
            let values = Vec::from_iter(columns.iter().map(|name| if name == column { new } else { name })).join(", ");
            let insert = format!(
                "WITH RECURSIVE copies (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < 9999)
                 INSERT INTO {table} ({}) SELECT {values} FROM {table}, copies WHERE {column} NOT LIKE '%{}' {among}",
                columns.join(", "),
                bobs[0]
            );
            callmem.select::<i64>(place, &insert);
        }
    };
    for holding in HOLDINGS.iter().filter(|it| matches!(it.place, Place::Store | Place::Index)) {
        if matches!(holding.goes, Goes::WithConversation(_)) {
            copy(holding.place, holding.name, "conversation", "printf('%032x', n)", "");
        }
    }
    copy(Place::Keys, "data_keys", "name", "printf('conversation/%032x', n)", "AND name LIKE 'conversation/%'");

    // By the route, as the copies' keys open nothing, and the command would read where each came from.
    let server = Server::start(&callmem);
    let receipt = server.erase(&json!({"customer": "ann"}));
    drop(server);
    assert_eq!((&receipt["conversations"], &report(&receipt, "keys")["removed"]), (&json!(10_000), &json!(10_001)));
    assert_eq!(callmem.erasable(), neighbour);
}
