//! Backups, restores, rebuilding the index and rotating the master key.

mod refusals;
mod upkeep;

use std::{
    fs,
    io::{BufRead, BufReader},
    process::{Child, Stdio},
};

use callmem_testkit::{on_servers, servers};
use serde_json::Value;

use crate::harness::{Callmem, call, each, example};

const KEY: &str = "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef";

fn keyed() -> Callmem {
    Callmem::new().with("CALLMEM_MASTER_KEY", KEY)
}

/// On stores of its own.
#[tokio::main(flavor = "current_thread")]
async fn clustered() -> Callmem {
    let url = servers::postgres().await;
    keyed().with("CALLMEM_STORE_URL", &url).with("CALLMEM_INDEX_URL", &url).with("CALLMEM_BLOBS_URL", &servers::s3())
}

/// Two customers, a document and a second tenant.
fn fill(callmem: Callmem) -> Callmem {
    let calls = [
        call("a1", "ann", &["How can I help?", "I want a refund for the zebra lamp. My email is ann@example.com."]),
        call("b1", "bob", &["How can I help?", "I lost my card on the ferry. My email is bob@example.com."]),
    ];
    callmem.write_calls("calls.jsonl", calls);
    callmem.write("returns.md", "# Returns\n\nLamps can be sent back within thirty days.");
    callmem.lines(&["ingest", "calls.jsonl"]);
    callmem.lines(&["ingest", "calls.jsonl", "--tenant", "other"]);
    callmem.one(&["knowledge", "add", "returns.md"]);
    callmem
}

/// What must survive of Bob, the document and the other tenant.
fn neighbours(callmem: &Callmem) -> Vec<Value> {
    let hits = |args: &[&str]| {
        let hits = callmem.lines(&[&["search"], args].concat());
        assert!(!hits.is_empty(), "{args:?}");
        Value::from_iter(hits.iter().map(|hit| format!("{} {}", hit["kind"], hit["text"])))
    };
    vec![
        callmem.one(&["show", "b1"]),
        callmem.lines(&["facts", "bob"]).into(),
        hits(&["lost card", "--customer", "bob", "--in", "calls"]),
        hits(&["sending lamps back", "--in", "knowledge"]),
        hits(&["zebra lamp", "--tenant", "other"]),
    ]
}

fn path(callmem: &Callmem, name: &str) -> String {
    callmem.path(name).display().to_string()
}

/// Gives the file's path.
fn save_log(callmem: &Callmem) -> String {
    let log = callmem.run(&["erasures", "log"]);
    assert_eq!(log.code, Some(0), "{}", log.stderr);
    callmem.write("erasures.jsonl", log.stdout);
    path(callmem, "erasures.jsonl")
}

/// Starts an ingest of many calls, and returns when it has finished one.
fn begin_long_ingest(callmem: &Callmem) -> Child {
    let numbered = |n| call(&format!("c{n}"), "cy", &["Your order?", &format!("It is number 70{n:02}.")]);
    callmem.write_calls("many.jsonl", (0..40).map(numbered));
    let mut ingest = callmem.command(&["ingest", "many.jsonl", "--json"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(ingest.stdout.take().unwrap()).lines();
    lines.next().unwrap().unwrap();
    std::thread::spawn(|| lines.for_each(drop));
    ingest
}

fn whoever_was_erased_stays_erased(from: &Callmem, to: &Callmem) {
    let before = neighbours(from);
    assert_eq!(from.one(&["backup", "backup"])["conversations"], 4);
    for file in from.files("backup") {
        let bytes = String::from_utf8_lossy(&fs::read(&file).unwrap()).into_owned();
        assert!(!["zebra", "example.com", "thirty", KEY].iter().any(|it| bytes.contains(it)), "{file:?}");
    }
    assert_eq!(from.one(&["erase", "--customer", "ann", "--yes"])["status"], "complete");

    to.lines(&["restore", &path(from, "backup"), "--erasure-log", &save_log(from)]);
    assert_eq!(each(&to.lines(&["list"]), "id"), ["b1"]);
    assert!(to.lines(&["search", "zebra lamp", "--in", "calls"]).iter().all(|hit| hit["conversation"] == "b1"));
    assert_eq!(neighbours(to), before);
    to.lines(&["audit", "verify"]);
    assert!(to.run(&["ingest", &path(from, "calls.jsonl")]).stderr.contains("erased"));
}

#[test]
fn a_restore_applies_the_erasure_log_and_leaves_neighbours_whole() {
    whoever_was_erased_stays_erased(&fill(keyed()), &keyed());
}

on_servers! {
    fn an_installation_moves_into_a_cluster_and_back() {
        let (embedded, cluster, back) = (fill(keyed().with("CALLMEM_AUDIO_KEEP", "true")), clustered(), keyed());
        whoever_was_erased_stays_erased(&embedded, &cluster);
        let cluster = cluster.with("CALLMEM_AUDIO_KEEP", "true");
        cluster.one(&["ingest", &example("lost-card.mp3"), "--tenant", "third"]);
        let checks = cluster.lines(&["doctor"]);
        assert!(["wall", "index"].iter().all(|check| each(&checks, "check").contains(check)), "{checks:?}");

        cluster.one(&["backup", "backup"]);
        back.lines(&["restore", &path(&cluster, "backup"), "--erasure-log", &save_log(&cluster)]);
        assert_eq!(neighbours(&back), neighbours(&embedded));
        assert!(!back.files("data/blobs/third/audio").is_empty());
        back.lines(&["audit", "verify"]);
        back.one(&["backup", "backup"]);
        let again = clustered();
        again.lines(&["restore", &path(&back, "backup"), "--without-erasure-log"]);
        again.one(&["backup", "backup"]);
        let sound = |callmem: &Callmem| fs::metadata(callmem.path("backup/blobs.audio")).unwrap().len();
        assert_eq!(sound(&again), sound(&cluster));
    }
}

#[test]
fn calls_that_were_under_way_during_a_backup_finish_after_its_restore() {
    let (from, to) = (keyed(), Callmem::new());
    to.write("data/master.key", KEY);
    let mut ingest = begin_long_ingest(&from);
    let taken = from.one(&["backup", "backup"])["conversations"].as_u64().unwrap();
    assert!(ingest.wait().unwrap().success());

    to.lines(&["restore", &path(&from, "backup"), "--without-erasure-log"]);
    to.lines(&["retry", "--all"]);
    let listed = to.lines(&["list"]);
    assert_eq!(each(&listed, "status"), vec!["complete"; taken as usize]);
    assert_eq!(to.rows()["Store/turn_pages"], taken as i64);
    assert!(!to.path("data/blobs/default").exists() || to.files("data/blobs").is_empty(), "raw input is left");
}

#[test]
fn what_people_decided_after_the_backup_holds_after_its_restore() {
    let (from, to) = (fill(keyed()), keyed());
    from.ingest(call("misfiled", "ann", &["Hello.", "My name is Cy Young."]));
    from.one(&["hold", "add", "--customer", "bob"]);
    let held = from.run(&["erase", "--customer", "bob", "--yes", "--json"]).lines().remove(0);
    from.one(&["retention", "set", "--transcript", "1"]);
    let key = from.one(&["keys", "create", "--scope", "read"]);
    from.one(&["backup", "backup"]);

    from.one(&["erasures", "decline", held["id"].as_str().unwrap()]);
    from.one(&["hold", "release", "--customer", "bob"]);
    let policy = from.one(&["retention", "set", "--transcript", "forever", "--audio", "9"]);
    from.one(&["keys", "revoke", key["id"].as_str().unwrap()]);
    from.one(&["assign", "misfiled", "--customer", "cy"]);
    from.one(&["erase", "--customer", "ann", "--yes"]);
    to.lines(&["restore", &path(&from, "backup"), "--erasure-log", &save_log(&from)]);

    assert_eq!(each(&to.lines(&["list"]), "customer"), ["unassigned-misfiled", "bob"]);
    assert_eq!(to.one(&["facts", "unassigned-misfiled"])["value"], "Cy Young");
    assert_eq!(each(&to.lines(&["erasures", "list"]), "status"), ["complete", "declined"]);
    assert_eq!(to.one(&["retention", "show"]), policy);
    assert!(to.one(&["keys", "list"])["revoked_at"].is_string());
}

#[test]
fn an_older_log_leaves_the_backups_policy_and_an_erased_tenant_has_nothing_back() {
    let (from, early, late) = (fill(keyed()), keyed(), keyed());
    from.one(&["retention", "set", "--transcript", "1"]);
    let older = save_log(&from);
    let policy = from.one(&["retention", "set", "--transcript", "forever"]);
    from.one(&["backup", "backup"]);
    early.lines(&["restore", &path(&from, "backup"), "--erasure-log", &older]);
    assert_eq!(early.one(&["retention", "show"]), policy);

    from.one(&["retention", "set", "--transcript", "1"]);
    from.one(&["retention", "run", "--yes"]);
    from.one(&["erase", "--whole-tenant", "--yes"]);
    late.lines(&["restore", &path(&from, "backup"), "--erasure-log", &save_log(&from)]);
    assert_eq!((late.lines(&["list"]).len(), late.lines(&["list", "--tenant", "other"]).len()), (0, 2));
}
