//! Holds, retention, and requests that callers speak.

use callmem_scripted::Scripted;
use callmem_store::registry::Place;
use serde_json::json;

use super::{LATER, assert_complete, busy_calls, obliging, on, races::until, report, with_calls};
use crate::{
    harness::{Callmem, each, example},
    server::Server,
};

#[test]
fn a_hold_blocks_until_it_is_released_and_then_the_erasure_runs() {
    let callmem = with_calls([on("03-05", "c1", "ann", "Hello."), on("03-06", "c2", "annie", "Hello again.")]);
    callmem.one(&["customers", "merge", "annie", "ann"]);
    assert!(callmem.error(&["hold", "add", "--customer", "anne"]).contains("no customer"));
    let hold = callmem.one(&["hold", "add", "--customer", "annie", "--reason", "Matter 7"]);
    assert_eq!(callmem.one(&["hold", "add", "--customer", "annie"]), hold);
    assert_eq!(callmem.one(&["hold", "list", "--customer", "ann"])["reason"], "Matter 7");

    let held = [&["--conversation", "c1"][..], &["--customer", "ann"], &["--customer", "ann"], &["--whole-tenant"]]
        .map(|whom| callmem.refused(&[&["erase", "--yes"], whom].concat()));
    assert_eq!((each(&held, "status"), &held[1]), (vec!["held"; 4], &held[2]));
    assert_eq!(callmem.one(&["erasures", "decline", held[3]["id"].as_str().unwrap()])["status"], "declined");
    callmem.write_calls("other.json", [on("03-05", "c1", "ann", "Other words.")]);
    for change in [
        &["ingest", "other.json", "--replace"][..],
        &["assign", "c1", "--customer", "bob"],
        &["customers", "unmerge", "annie"],
    ] {
        assert!(callmem.error(change).contains("legal hold"), "{change:?}");
    }
    callmem.one(&["retention", "set", "--transcript", "1"]);
    assert!(callmem.lines(&["retention", "run", "--yes"]).is_empty());
    callmem.ingest(on("03-07", "c3", "ann", "A new call is taken."));
    callmem.ingest(on("03-07", "c4", "bob", "Good morning."));

    let released = callmem.lines(&["hold", "release", "--customer", "ann"]);
    assert_eq!(each(&released[1..], "id"), each(&held[..2], "id"));
    released[1..].iter().for_each(assert_complete);
    assert_eq!(callmem.ids(), ["c4"]);
    assert!(callmem.lines(&["hold", "list"]).is_empty());
}

#[test]
fn each_kind_expires_on_its_own_and_for_one_tenant() {
    let llm = Scripted::start(obliging);
    let callmem = Callmem::new().with_every_tier(&llm).with("CALLMEM_AUDIO_KEEP", "true");
    let [old, mut recent] = busy_calls("ann", "Denver");
    (recent["started_at"], recent["customer"]) = (json!(LATER), json!("bob"));
    callmem.write_calls("calls.jsonl", [old, recent]);
    callmem.lines(&["ingest", "calls.jsonl"]);
    callmem.lines(&["ingest", "calls.jsonl", "--tenant", "other"]);
    let recording = example("lost-card.mp3");
    callmem.one(&["ingest", &recording, "--id", "sound", "--customer", "ann", "--started-at", "2020-01-01T00:00:00Z"]);
    let expire = |kind, store| {
        callmem.one(&["retention", "set", kind, "30 days"]);
        let preview = callmem.one(&["retention", "run", "--dry-run"]);
        let receipt = callmem.one(&["retention", "run", "--yes"]);
        assert_complete(&receipt);
        assert!(report(&receipt, store)["removed"] != 0 && report(&preview, store)["removed"] != 0, "{receipt}");
    };

    let files = &callmem.one(&["export", "--customer", "ann", "--out", "copy"])["files"];
    assert_eq!(*files, json!(["copy/export.json", "copy/export.html", "copy/audio-1-sound.wav"]));
    // A vacuum adds one to it.
    let key_file_version = || callmem.select::<i64>(Place::Keys, "PRAGMA schema_version")[0];
    let before = key_file_version();
    expire("--audio", "audio");
    assert!(callmem.files("data/blobs").is_empty() && callmem.ids().len() == 3);
    callmem.select::<i64>(Place::Store, "UPDATE llm_calls SET called_at = 1");
    let costs = callmem.lines(&["costs", "--conversation", "ann-0188"]);
    expire("--llm-log", "llm_logs");
    assert_eq!(key_file_version(), before + 1, "only an erasure that destroys a key rewrites their file");
    let logged = "SELECT DISTINCT tenant FROM llm_calls WHERE sealed IS NOT NULL";
    assert_eq!(callmem.select::<String>(Place::Store, logged), ["other"]);
    assert_eq!(callmem.lines(&["costs", "--conversation", "ann-0188"]), costs);
    expire("--transcript", "turns");
    assert_eq!((callmem.ids(), callmem.lines(&["list", "--tenant", "other"]).len()), (vec!["ann-0188".into()], 2));
    assert!(callmem.error(&["facts", "ann"]).contains("no customer"));

    let policy = callmem.one(&["retention", "set", "--transcript", "forever"]);
    assert_eq!(policy, json!({"transcript": null, "audio": 30, "llm_log": 30}));
    assert!(callmem.error(&["retention", "set", "--audio", "0"]).contains("1 to 36500 days"));
    assert_eq!(callmem.lines(&["ingest", "calls.jsonl"]).len(), 2);
}

#[test]
fn a_caller_who_asks_is_erased_only_when_a_person_approves() {
    let asks = "Please delete all of my personal data from your systems.";
    let callmem = with_calls([on("03-05", "c1", "ann", asks), on("03-06", "c2", "bob", asks)]);
    callmem.one(&["assign", "c1", "--customer", "anna"]);
    let [of_bob, of_anna] = callmem.lines(&["erasures", "list", "--status", "requested"]).try_into().unwrap();
    assert_eq!((&of_anna["customer"], &of_anna["due_at"]), (&json!("anna"), &json!("2026-04-04T10:00:00Z")));
    assert!(asks.contains(of_anna["said"][0]["text"].as_str().unwrap()));
    let [of_bob, of_anna] = [&of_bob, &of_anna].map(|request| request["id"].as_str().unwrap());
    assert!(callmem.error(&["erasures", "approve", of_anna]).contains("--yes"));
    assert_eq!(callmem.ids(), ["c1", "c2"]);

    callmem.one(&["erasures", "decline", of_bob]);
    assert!(callmem.error(&["erasures", "approve", of_bob, "--yes"]).contains("declined"));
    let receipt = callmem.one(&["erasures", "approve", of_anna, "--yes"]);
    assert_complete(&receipt);
    assert_eq!((callmem.ids(), callmem.one(&["erasures", "show", of_anna])), (vec!["c2".into()], receipt));
    assert_eq!(each(&callmem.lines(&["erasures", "list"]), "status"), ["declined", "complete"]);
}

#[test]
fn a_replacement_accepted_before_a_hold_destroys_nothing_until_its_release() {
    let callmem = with_calls([on("03-05", "c1", "ann", "Hello.")]);
    let sender = Server::without_workers(&callmem);
    sender.post("/v1/conversations?replace=true", &on("03-05", "c1", "ann", "Other words.")).ok();
    drop(sender);
    callmem.one(&["hold", "add", "--customer", "ann"]);
    let revisions = || callmem.select::<i64>(Place::Store, "SELECT revision FROM turn_pages ORDER BY revision");

    let server = Server::start(&callmem);
    assert_eq!(server.get("/v1/conversations/c1?wait=60").ok()["revision"], 2);
    assert_eq!(revisions(), [1, 2]);
    callmem.one(&["hold", "release", "--customer", "ann"]);
    until("its removal", || revisions() == [2]);
}
