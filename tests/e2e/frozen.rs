//! What each release stored still opens, and what a later one stores is refused. `python -m tests.frozen` adds a release.

use std::{
    fs,
    path::{Path, PathBuf},
};

use callmem_runtime::{Layout, Stores};
use callmem_store::registry::Place;
use serde_json::{Value, json};
use walkdir::WalkDir;

use crate::{
    harness::{Callmem, call, each, has_record, items},
    llms::record,
    server::Server,
};

fn releases() -> Vec<PathBuf> {
    let entries = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/frozen")).unwrap();
    let releases = Vec::from_iter(entries.map(|it| it.unwrap().path()).filter(|it| it.join("data").exists()));
    assert!(!releases.is_empty());
    releases
}

fn copy_of(release: &Path) -> Callmem {
    let callmem = Callmem::new();
    for file in WalkDir::new(release).into_iter().map(Result::unwrap).filter(|it| it.file_type().is_file()) {
        callmem.write(file.path().strip_prefix(release).unwrap().to_str().unwrap(), fs::read(file.path()).unwrap());
    }
    callmem
}

fn json_lines(callmem: &Callmem, name: &str) -> Vec<Value> {
    fs::read_to_string(callmem.path(name)).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Fields may have been added, and nothing else changed.
fn keeps(today: &Value, frozen: &Value) -> bool {
    match (today, frozen) {
        (Value::Object(_), Value::Object(frozen)) => frozen.iter().all(|(name, value)| keeps(&today[name], value)),
        (Value::Array(today), Value::Array(frozen)) => {
            today.len() == frozen.len() && today.iter().zip(frozen).all(|(today, frozen)| keeps(today, frozen))
        }
        _ => today == frozen,
    }
}

fn holds_all_that_it_did(callmem: &Callmem) {
    for answer in json_lines(callmem, "answers.jsonl") {
        let args = Vec::from_iter(items(&answer["args"]).iter().map(|arg| arg.as_str().unwrap()));
        let today = callmem.lines(&args).into();
        assert!(keeps(&today, &answer["lines"]), "{args:?} gave\n{}\nand gives\n{today}", answer["lines"]);
    }
    assert_eq!(callmem.one(&["search", "charged twice", "--kind", "turn", "-k", "1"])["conversation"], "refund");
    assert!(each(&callmem.lines(&["search", "sofas", "--in", "knowledge"]), "text")[0].contains("thirty days"));
    assert!(callmem.one(&["brief", "ann"])["text"].as_str().unwrap().contains("12 Mill Lane"));
    assert!(callmem.one(&["audio", "greeting", "--out", "greeting.wav"])["bytes"].as_u64() > Some(4000));
    assert_eq!(callmem.one(&["audit", "verify"])["ok"], true);
    assert_eq!(callmem.one(&["receipt", "verify", "receipt.json"])["valid"], true);
    assert_eq!(callmem.one(&["erasures", "list"])["status"], "complete");

    callmem.write_calls("erased.json", [call("leaving", "cy", &["Hello."])].map(undated));
    assert!(callmem.error(&["ingest", "erased.json"]).contains("erased"));
    assert_eq!(callmem.run(&["erase", "--customer", "bobby", "--yes", "--json"]).lines()[0]["status"], "held");

    callmem.lines(&["retry", "--all", "--tenant", "busy"]);
    assert_eq!(callmem.one(&["show", "queued", "--tenant", "busy"])["turns"][1]["text"], "My PIN is ****.");
    let closed = callmem.one(&["live", "close", "ongoing", "--tenant", "busy"]);
    assert!(has_record(&closed, "email", "value", "fay@example.com"), "{closed}");

    let added = callmem.ingest(call("new", "ann", &["How can I help?", "Where is my zebra?"]));
    assert!(record(&added, "product")["pack"].as_str().unwrap().starts_with("zebras-"), "{added}");
    let receipt = callmem.one(&["erase", "--customer", "ann", "--yes"]);
    assert_eq!(
        (&receipt["status"], &receipt["conversations"]),
        (&json!("complete"), &json!(5)),
        "three calls and two notes"
    );
}

fn undated(mut call: Value) -> Value {
    call["started_at"] = Value::Null;
    call
}

#[test]
fn a_data_folder_opens_whole() {
    for callmem in releases().iter().map(|release| copy_of(release)) {
        holds_all_that_it_did(&callmem);
        let key = json_lines(&callmem, "api-key.json").remove(0);
        assert_eq!(
            Server::start(&callmem).remote(key["key"].as_str().unwrap()).one(&["show", "refund"])["id"],
            "refund"
        );
    }
}

#[test]
fn a_backup_restores_whole() {
    for callmem in releases().iter().map(|release| copy_of(release)) {
        let master = fs::read(callmem.path("data/master.key")).unwrap();
        fs::remove_dir_all(callmem.path("data")).unwrap();
        callmem.write("data/master.key", master);
        callmem.lines(&["restore", "backup", "--erasure-log", "erasures.jsonl"]);
        holds_all_that_it_did(&callmem);
    }
}

#[test]
fn a_packs_folder_loads() {
    for callmem in releases().iter().map(|release| copy_of(release)) {
        let callmem = callmem.with("CALLMEM_DATA", "empty").with_settings("[tasks.product]\npack = 'pack'");
        callmem.write_calls("call.json", [call("c1", "ann", &["How can I help?", "Where is my zebra?"])]);
        assert!(has_record(&callmem.one(&["extract", "call.json"]), "product", "text", "zebra"));
    }
}

#[tokio::main(flavor = "current_thread")]
async fn migrate_beyond(folder: &Path, wanted: Place) {
    let stores = Stores::open(&Layout::in_folder(folder)).await.unwrap();
    let (_, database) = stores.databases.iter().find(|(place, _)| *place == wanted).unwrap();
    let mut transaction = database.write("migrations").await.unwrap();
    let later = sqlx::query("UPDATE schema_versions SET version = 1000, usable_from = 1000");
    later.execute(&mut *transaction).await.unwrap();
    transaction.commit().await.unwrap();
    stores.close().await;
}

#[test]
fn a_data_folder_from_a_later_version_is_refused() {
    for place in [Place::Store, Place::Keys, Place::Index, Place::Bus, Place::Audit] {
        let callmem = copy_of(&releases()[0]);
        migrate_beyond(&callmem.path("data"), place);
        for command in ["list", "migrate", "reindex"] {
            let error = callmem.error(&[command]);
            assert!(error.contains("version 1000") && error.contains("upgrade callmem"), "{place:?}: {error}");
        }
    }
}

#[test]
fn a_file_of_a_later_format_is_refused() {
    let restore = ["restore", "backup", "--erasure-log", "erasures.jsonl", "--data", "new"];
    for (file, args, advice) in [
        ("receipt.json", &["receipt", "verify", "receipt.json"][..], "upgrade callmem"),
        ("backup/manifest.json", &restore, "upgrade callmem"),
        ("erasures.jsonl", &restore, "upgrade callmem"),
        ("pack/pack.json", &["models", "add", "pack"], "needs a newer callmem"),
    ] {
        let callmem = copy_of(&releases()[0]);
        let frozen = fs::read_to_string(callmem.path(file)).unwrap();
        callmem.write(file, frozen.replace("\"format\": ", "\"format\":").replace("\"format\":", "\"format\":100"));
        let error = callmem.error(args);
        assert!(error.contains(advice) && !callmem.path("new").exists(), "{file}: {error}");
    }
}
