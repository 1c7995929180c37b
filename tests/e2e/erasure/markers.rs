//! Unique strings go in by every path, and none may be left by any.

use std::{collections::BTreeSet, fs};

use callmem_scripted::Scripted;
use callmem_store::registry::Place;
use serde_json::json;

use super::{busy_calls, obliging, report, task_of};
use crate::harness::{Callmem, example};

const MARKER: &str = "zebra";

#[test]
fn no_marker_is_left_in_any_answer_byte_or_log_and_old_copies_stay_shut() {
    let llm = Scripted::start(obliging);
    let callmem = Callmem::new().with_every_tier(&llm).with("CALLMEM_LOG", "trace").with("CALLMEM_AUDIO_KEEP", "true");
    let mut logs = String::new();
    let mut run = |args: &[&str]| {
        let run = callmem.run(&[args, &["--json"]].concat());
        // What a command says to its own user is no log.
        logs.extend(run.stderr.lines().filter(|line| !line.starts_with("note: ") && !line.starts_with("error: ")));
        run
    };

    callmem.write_calls("bob.jsonl", busy_calls("bob", "Portland"));
    run(&["ingest", "bob.jsonl"]);
    let of_bob = [&["show", "bob-0147"][..], &["facts", "bob", "--history"], &["summaries", "bob"]];
    let (bob, rows_of_bob) = (of_bob.map(|args| run(args).stdout), callmem.erasable());
    let keys_of_bob: Vec<Vec<u8>> = callmem.select(Place::Keys, "SELECT wrapped FROM data_keys");

    let mut calls = busy_calls("zebracustomer", "Zebraville");
    calls[0]["identifiers"] = json!({"email": "zebra@example.com"});
    calls[0]["metadata"] = json!({"zebrakey": "zebravalue"});
    callmem.write_calls("zebrafile.jsonl", calls.clone());
    calls[1]["turns"][0]["speaker"] = json!("Zebraspeaker");
    callmem.write_calls("zebrareplaced.json", [calls[1].clone()]);
    let recording = example("lost-card.mp3");
    for path in [
        &["ingest", "zebrafile.jsonl"][..],
        &["ingest", "zebrareplaced.json", "--replace"],
        &["ingest", &recording, "--id", "zebrasound", "--customer", "zebraalias"],
        &["customers", "merge", "zebraalias", "zebracustomer"],
        &["remember", "zebraalias", "Keeps a zebranote by the door."],
        &["hold", "add", "--customer", "zebraalias", "--reason", "zebramatter"],
        &["hold", "release", "--customer", "zebraalias"],
        &["search", "parcel to Zebraville", "--answer"],
        &["export", "--customer", "zebracustomer"],
    ] {
        let done = run(path);
        assert!(
            done.code == Some(0) && done.stdout.to_lowercase().contains(MARKER),
            "{path:?}: {:.2000}",
            done.errors().concat()
        );
    }
    let fact = run(&["facts", "zebracustomer"]).lines().into_iter().find(|fact| fact["key"] == "phone").unwrap();
    assert_eq!(run(&["correct", "zebracustomer", fact["id"].as_str().unwrap(), "312-555-0199"]).code, Some(0));
    let tasks = BTreeSet::from_iter(llm.seen().iter().map(task_of));
    assert_eq!(tasks.len(), 8, "{tasks:?}");

    let mut keys: Vec<Vec<u8>> = callmem.select(Place::Keys, "SELECT wrapped FROM data_keys WHERE name LIKE '%/%'");
    keys.retain(|key| !keys_of_bob.contains(key));
    let copy = Callmem::new();
    for file in callmem.files("data") {
        copy.write(file.strip_prefix(callmem.path("")).unwrap().to_str().unwrap(), fs::read(&file).unwrap());
    }
    assert!(json!(copy.one(&["show", "zebracustomer-0147"])).to_string().contains("Zebraville"));

    let erased = run(&["erase", "--customer", "zebracustomer", "--yes"]);
    let receipt = &erased.lines()[0];
    super::assert_complete(receipt);
    for store in ["keys", "turns", "records", "facts", "links", "index", "summaries", "briefs", "llm_logs", "audio"] {
        assert_ne!(report(receipt, store)["removed"], 0, "{store}");
    }
    assert!(!erased.stdout.to_lowercase().contains(MARKER));
    assert!(erased.stderr.contains(&format!("the original: {}", callmem.path("zebrafile.jsonl").display())));
    assert_eq!((of_bob.map(|args| run(args).stdout), callmem.erasable()), (bob, rows_of_bob));

    let asked_before = llm.seen().len();
    for command in [
        &["list"][..],
        &["show", "zebracustomer-0147"],
        &["search", "Zebraville parcel", "-k", "100", "--answer"],
        &["customers", "find", "--email", "zebra@example.com"],
        &["erase", "--name", "Zebraville", "--phone", "312-555-0199", "--dry-run"],
        &["facts", "zebraalias", "--history"],
        &["commitments", "zebracustomer"],
        &["brief", "zebracustomer"],
        &["summaries", "zebracustomer"],
        &["context", "parcel", "--customer", "zebracustomer", "--budget", "500"],
        &["export", "--customer", "zebracustomer"],
        &["export", "--customer", "bob"],
        &["costs", "--conversation", "zebracustomer-0147"],
        &["hold", "list"],
        &["erasures", "list"],
        &["erasures", "log"],
        &["audit", "list"],
    ] {
        let answer = run(command);
        // An export has the question that was asked of Bob's calls just now.
        let said = answer.stdout.replace("Zebraville parcel", "");
        assert!(answer.code != Some(2) && !said.to_lowercase().contains(MARKER), "{command:?}: {said}");
    }
    assert!(llm.seen()[asked_before..].iter().all(|seen| !seen.data.contains("went to Zebraville")));

    assert!(logs.contains("tombstone.keys") && !logs.to_lowercase().contains(MARKER));
    for file in callmem.files("data") {
        let bytes = fs::read(&file).unwrap();
        assert!(!String::from_utf8_lossy(&bytes).to_lowercase().contains(MARKER), "{}", file.display());
        let has = |key: &Vec<u8>| bytes.windows(key.len()).any(|window| window == key);
        assert!(!file.to_string_lossy().contains("keys.db") || !keys.iter().any(has), "{}", file.display());
    }

    // The stores as they were before, with the keys that remain.
    fs::copy(callmem.path("data/keys.db"), copy.path("data/keys.db")).unwrap();
    assert!(keys.len() >= 7 && copy.error(&["show", "zebracustomer-0147"]).contains("key is missing"));
    assert!(!json!(copy.lines(&["search", "Zebraville parcel", "-k", "100"])).to_string().contains("ebra"));
    assert_eq!(copy.one(&["show", "bob-0147"])["id"], "bob-0147");
}
