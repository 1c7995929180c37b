//! Real processes, killed in mid-work or run side by side, must leave what one undisturbed process leaves.

use std::{
    collections::BTreeMap,
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
    sync::LazyLock,
};

use serde_json::Value;

use crate::harness::{Callmem, Run, call, each, example};

const INGEST: &[&str] = &["ingest", "calls.jsonl", "call.mp3", "--started-at", "2026-03-05T10:00:00Z", "--json"];

#[derive(Debug, PartialEq)]
struct Contents {
    conversations: Vec<Value>,
    best_hit: Value,
    rows: BTreeMap<String, i64>,
    blobs: usize,
}

static UNDISTURBED: LazyLock<Contents> = LazyLock::new(|| {
    let callmem = with_calls();
    assert_eq!(callmem.run(INGEST).code, Some(0));
    contents(&callmem)
});

fn with_calls() -> Callmem {
    let callmem = Callmem::new();
    let numbered = |n: usize| {
        call(
            &format!("c{n}"),
            &format!("customer {}", n % 3),
            &["What's your PIN?", &format!("48{n:02}."), &format!("I'll refund ${n} today.")],
        )
    };
    callmem.write_calls("calls.jsonl", (0..12).map(numbered));
    std::fs::copy(example("lost-card.mp3"), callmem.path("call.mp3")).unwrap();
    callmem
}

fn contents(callmem: &Callmem) -> Contents {
    let listed = callmem.lines(&["list"]);
    let mut ids = each(&listed, "id");
    ids.sort_unstable();
    Contents {
        conversations: ids.into_iter().map(|id| callmem.one(&["show", id])).collect(),
        best_hit: callmem.one(&["search", "lost card", "-k", "1"]),
        rows: callmem.rows(),
        blobs: callmem.files("data/blobs").len(),
    }
}

/// Starts an ingest, and returns when it has logged that it finished a message of `stage`.
fn ingest_until(callmem: &Callmem, stage: &str) -> Child {
    let mut command = callmem.command(INGEST);
    let mut child = command
        .env("CALLMEM_LOG", "callmem_runtime=debug")
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut log = BufReader::new(child.stderr.take().unwrap()).lines().map_while(Result::ok);
    assert!(log.any(|line| line.contains(stage) && line.contains("outcome")), "it never reached {stage}");
    std::thread::spawn(|| log.count());
    child
}

#[test]
fn a_killed_ingest_resumes_to_the_same_data() {
    let callmem = with_calls();
    for stage in ["transcript.ready", "memory.changed", "audio.received"] {
        let mut child = ingest_until(&callmem, stage);
        child.kill().unwrap();
        assert!(!child.wait().unwrap().success(), "it was done before it could be killed");
    }
    assert_eq!(callmem.run(INGEST).lines().len(), 13);
    assert_eq!(contents(&callmem), *UNDISTURBED);
}

#[test]
fn a_call_is_masked_as_its_sender_asked_whoever_finishes_it() {
    let callmem = with_calls();
    let mut child = ingest_until(&callmem, "audio.received");
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(
        callmem.with("CALLMEM_EXTRACTION_RELEASE", "[password]").lines(&INGEST[..5]).last(),
        UNDISTURBED.conversations.last()
    );
}

#[test]
fn a_recording_that_cannot_be_kept_is_shredded_all_the_same() {
    let sender = with_calls().with("CALLMEM_AUDIO_KEEP", "true");
    let mut child = ingest_until(&sender, "audio.received");
    child.kill().unwrap();
    child.wait().unwrap();
    // The recording is already cut into pieces, so only keeping it needs this.
    let recording = sender.files("data/blobs").into_iter().find(|blob| blob.ends_with("chunk-0"));
    std::fs::remove_file(recording.unwrap()).unwrap();

    let finisher = sender.with("CALLMEM_AUDIO_KEEP", "false");
    let run = finisher.run(INGEST);
    let call = run.lines().pop().unwrap();
    assert_eq!((run.code, call["status"].as_str(), call.get("audio")), (Some(3), Some("partial"), None));
    assert!(call["gaps"][0]["reason"].as_str().unwrap().starts_with("its audio was not kept"), "{call}");
    assert_eq!(call["turns"], UNDISTURBED.conversations.last().unwrap()["turns"]);
    assert!(finisher.files("data/blobs").is_empty());
    assert_eq!(finisher.rows()["Keys/data_keys"], UNDISTURBED.rows["Keys/data_keys"]);
}

#[cfg(unix)]
#[test]
fn a_terminated_ingest_stops_in_good_order() {
    let callmem = with_calls();
    let mut child = ingest_until(&callmem, "records.ready");
    assert!(Command::new("sh").args(["-c", &format!("kill -TERM {}", child.id())]).status().unwrap().success());
    assert_eq!(child.wait().unwrap().code(), Some(1));
    assert_eq!(callmem.run(INGEST).code, Some(0));
    assert_eq!(contents(&callmem), *UNDISTURBED);
}

#[test]
fn commands_at_once_on_a_new_folder_store_each_call_once() {
    let callmem = with_calls();
    let start = |args| callmem.command(args).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let children = [INGEST, INGEST, &["list"], &["search", "refund"]].map(start);
    let runs = std::thread::scope(|scope| {
        children
            .map(|child| scope.spawn(|| Run::from(child.wait_with_output().unwrap())))
            .map(|run| run.join().unwrap())
    });
    runs.iter().for_each(|run| assert_eq!(run.code, Some(0), "{}", run.stderr));
    assert_eq!(runs[0].lines(), runs[1].lines());
    assert_eq!(contents(&callmem), *UNDISTURBED);
}
