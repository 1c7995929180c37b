//! Whatever is under way when an erasure begins, nothing of it is left.

use std::{
    collections::BTreeMap,
    fs,
    io::{BufRead, BufReader},
    process::Stdio,
    sync::{Arc, Mutex, mpsc},
    thread::sleep,
    time::{Duration, Instant},
};

use callmem_domain::Stage;
use callmem_scripted::Scripted;
use callmem_store::registry::Place;
use serde_json::{Value, json};

use super::{busy_calls, obliging, on, report, task_of, with_calls};
use crate::{
    harness::{Callmem, Run, example},
    server::{Server, send},
};

const LOG: (&str, &str) = ("CALLMEM_LOG", "callmem_runtime=debug");
const PATIENCE: Duration = Duration::from_secs(120);

pub fn until(what: &str, holds: impl Fn() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < PATIENCE, "it never came to {what}");
        sleep(Duration::from_millis(5));
    }
}

impl Server {
    fn import(&self, options: Value, file: &[u8]) {
        let answer = send(self.form("/v1/imports", &[("options", options.to_string().as_bytes()), ("file", file)]));
        assert!(answer.status == 200 && !answer.text.contains("\"error\""), "{answer:?}");
    }

    fn import_busy(&self, customer: &str) {
        let lines = busy_calls(customer, customer).map(|call| format!("{call}\n"));
        self.import(json!({}), lines.concat().as_bytes());
    }

    fn begun(&self, stage: &str) -> usize {
        self.log().lines().filter(|line| line.ends_with("begun") && line.contains(stage)).count()
    }
}

/// Lets the server finish all that it has in hand, and stops it.
fn drain(callmem: &Callmem, server: Server) {
    until("rest", || callmem.select::<i64>(Place::Bus, "SELECT COUNT(*) FROM messages") == [0]);
    drop(server);
}

#[test]
fn an_erasure_at_a_seeded_moment_of_each_stage_leaves_nothing() {
    use Stage::*;
    let llm = Scripted::start(obliging);
    let callmem = Callmem::new().with_every_tier(&llm).with(LOG.0, LOG.1).with("CALLMEM_AUDIO_KEEP", "true");
    let server = Server::start(&callmem);
    let seed = std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap());
    let (mut random, recording) = (fastrand::Rng::with_seed(seed), fs::read(example("lost-card.mp3")).unwrap());

    let of_sound = [Split, Transcribe, Assemble, Keep];
    let of_words = [Extract, Residue, Fallback, Write, Fold, Index, Shred, Retire];
    let in_background = [Summarize, IndexSummary, Reflect, Judge, Settle];
    let stages =
        of_sound.into_iter().chain([of_words, of_words].concat()).chain([in_background, in_background].concat());
    for (round, stage) in stages.enumerate() {
        let (customer, name) = (format!("caller{round}"), format!("stage=\"{stage}\""));
        let before = server.begun(&name);
        if of_sound.contains(&stage) {
            // Other bytes each time, or it would be refused as erased.
            let file = [&recording[..], &vec![0; round + 1]].concat();
            server.import(json!({"details": {"customer": customer}}), &file);
        } else {
            server.import_busy(&customer);
        }
        if stage == Retire {
            server.get(&format!("/v1/conversations/{customer}-0147?wait=60")).ok();
            let replacement = on("01-10", &format!("{customer}-0147"), &customer, &customer);
            server.import(json!({"replace": true}), replacement.to_string().as_bytes());
        }
        until(&name, || server.begun(&name) > before);
        sleep(Duration::from_micros(random.u64(..20_000)));
        server.erase(&json!({"customer": customer}));
    }
    let dropped = server.log().matches("outcome=\"dropped\"").count();
    drain(&callmem, server);
    assert!(dropped > 0, "no erasure met any work");
    assert_eq!(callmem.erasable(), BTreeMap::new(), "SEED={seed}");
}

#[test]
fn what_an_llm_answers_after_the_erasure_is_not_kept() {
    let (asked, is_asked) = mpsc::channel();
    let (answer, may_answer) = mpsc::channel();
    let held = Arc::new(Mutex::new(None));
    let to_hold = held.clone();
    let llm = Scripted::start(move |seen| {
        if to_hold.lock().unwrap().take_if(|task| *task == task_of(seen)).is_some() {
            asked.send(()).unwrap();
            may_answer.recv().unwrap()
        }
        obliging(seen)
    });
    let callmem = Callmem::new().with_every_tier(&llm);
    let server = Server::start(&callmem);
    for task in ["answers", "fallback", "reason", "sentences", "verdict"] {
        *held.lock().unwrap() = Some(task);
        server.import_busy(task);
        is_asked.recv_timeout(PATIENCE).expect(task);
        server.erase(&json!({"customer": task}));
        answer.send(()).unwrap();
    }
    drain(&callmem, server);
    assert_eq!(callmem.erasable(), BTreeMap::new());
}

#[test]
fn a_killed_erasure_has_hidden_everything_and_ends_when_it_is_run_again() {
    let customers = Stage::TOMBSTONES.map(|stage| stage.to_string());
    let callmem = with_calls(customers.iter().map(|it| on("03-05", it, it, &format!("My name is Ann, of {it}."))));
    for customer in &customers {
        let mut erase = callmem.command(&["erase", "--customer", customer, "--yes"]);
        let mut child = erase.env(LOG.0, LOG.1).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let mut log = BufReader::new(child.stderr.take().unwrap()).lines().map_while(Result::ok);
        assert!(log.any(|line| line.contains(customer) && line.contains("begun")));
        child.kill().unwrap();
        child.wait().unwrap();

        let begun = callmem.lines(&["erasures", "list"]).remove(0);
        assert!(callmem.error(&["show", customer]).contains("no conversation"));
        assert!(callmem.lines(&["search", "Ann"]).iter().all(|hit| hit["customer"] != **customer));
        assert_eq!(callmem.erase(&["--customer", customer])["id"], begun["id"]);
    }
    assert_eq!(callmem.erasable(), BTreeMap::new());
}

#[test]
fn a_store_that_is_down_leaves_it_pending_and_holds_up_no_other() {
    let callmem = with_calls([on("03-05", "c1", "ann", "Hello.")]);
    let staging = callmem.path("data/blobs/default/staging");
    fs::remove_dir_all(&staging).unwrap();
    fs::write(&staging, "no folder").unwrap();
    let server = Server::start(&callmem);
    let begun = server.post("/v1/erasures", &json!({"customer": "ann"})).ok();
    let so_far = || server.get(&format!("/v1/erasures/{}", begun["id"].as_str().unwrap())).ok();
    until("the others", || ["keys", "index", "turns"].iter().all(|store| report(&so_far(), store)["remaining"] == 0));
    assert_eq!((&so_far()["status"], &report(&so_far(), "staging")["remaining"]), (&json!("pending"), &Value::Null));
    drop(server);

    let server = Server::start(&callmem);
    until("its metric", || server.get("/metrics").text.contains("callmem_erasures_pending{status=\"pending\"} 1"));
    fs::remove_file(&staging).unwrap();
    server.completed(&begun);
}

#[test]
fn a_failed_calls_staging_and_dead_letter_go_too() {
    let callmem = Callmem::new();
    let sender = Server::without_workers(&callmem);
    sender.import(json!({}), on("03-05", "c1", "ann", "Hello.").to_string().as_bytes());
    drop(sender);
    fs::write(callmem.files("data/blobs").iter().find(|file| file.ends_with("turns")).unwrap(), "damaged").unwrap();

    let server = Server::start(&callmem);
    assert_eq!(server.get("/v1/conversations/c1?wait=60").ok()["status"], "failed");
    until("its dead letter", || callmem.rows()["Bus/dead_letters"] == 1);
    let receipt = server.erase(&json!({"customer": "ann"}));
    drop(server);
    assert_eq!([&report(&receipt, "dead_letters")["removed"], &report(&receipt, "staging")["removed"]], [1, 2]);
    assert_eq!(callmem.erasable(), BTreeMap::new());
}

#[test]
fn an_ingest_goes_on_past_a_call_that_is_erased_under_it() {
    let (asked, is_asked) = mpsc::channel();
    let (answer, may_answer) = mpsc::channel::<()>();
    let llm = Scripted::start(move |seen| {
        asked.send(()).ok();
        may_answer.recv().ok();
        obliging(seen)
    });
    let callmem = Callmem::new().with_every_tier(&llm);
    callmem.write_calls("calls.jsonl", [on("03-05", "c1", "ann", "Hello."), on("03-05", "c2", "bob", "Good day.")]);
    let mut ingest = callmem.command(&["ingest", "calls.jsonl", "--json"]);
    let ingest = ingest.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    is_asked.recv_timeout(PATIENCE).unwrap();
    callmem.erase(&["--customer", "ann"]);
    drop(answer);

    let run = Run::from(ingest.wait_with_output().unwrap());
    assert_eq!(run.errors(), ["calls.jsonl: c1 was erased before it was done"]);
    assert_eq!((run.code, &run.lines()[0]["id"]), (Some(1), &json!("c2")));
}
