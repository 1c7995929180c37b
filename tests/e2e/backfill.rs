//! Pointing `ingest` at what a call centre has.

mod buckets;
mod connect;
mod watching;

use std::{
    fs::{self, File},
    io::{BufRead, BufReader},
    process::Stdio,
};

use callmem_scripted::{Api, Scripted};
use serde_json::{Value, json};

use crate::{
    harness::{Callmem, Run, call, each, example},
    llms::sound_budget,
    receiver::{Receiver, eventually},
    server::{ADMIN_KEY, Server},
    webhooks::{self, days_ago},
};

fn saying(words: &str) -> Value {
    json!({"turns": [{"role": "customer", "text": words}]})
}

impl Run {
    /// The closing table, with single spaces and no names.
    fn table(&self) -> Vec<String> {
        let starts = ["ingested", "queued", "to ingest", "skipped", "refused"];
        let rows = self.stderr.lines().filter(|line| starts.iter().any(|start| line.starts_with(start)));
        rows.map(|row| Vec::from_iter(row.split(" (").next().unwrap().split_whitespace()).join(" ")).collect()
    }
}

impl Callmem {
    /// Leaves a file's size and time as they were, so that it is refused if it is ever read again.
    fn spoil(&self, name: &str) {
        let before = fs::metadata(self.path(name)).unwrap();
        self.write(name, vec![0xfe; before.len() as usize]);
        File::options().write(true).open(self.path(name)).unwrap().set_modified(before.modified().unwrap()).unwrap();
    }
}

#[cfg(unix)]
#[test]
fn a_real_folder_is_rehearsed_and_then_taken_with_its_junk_accounted_for() {
    let llm = Scripted::start(sound_budget);
    let callmem = Callmem::new();
    callmem.write_calls("in/ann/20260305_230000_sam.json", [saying("Call me tomorrow.")]);
    callmem.write_calls("in/bob/20260705_090000_kim.export", [saying("I lost my card.")]);
    callmem.write_calls("in/bob/untitled.json", [saying("Whose call is this?")]);
    for (name, content) in [
        (".DS_Store", &b"\0\0\0\x01Bud1"[..]),
        ("ann/Thumbs.db", b"\xd0\xcf\x11\xe0"),
        ("README.txt", b"Note: these are calls.\nOwner: the night shift.\n"),
        ("agents.xlsx", b"PK\x03\x04"),
        ("calls.csv", b"file,customer\na.wav,ann\n"),
        ("core", b"\x7fELF\x02\x01\x01\0\0\0\0\0"),
        ("export.json", br#"{"exported": 3}"#),
        ("next.wav.part", b"RIFF"),
        ("notes.txt", b""),
    ] {
        callmem.write(&format!("in/{name}"), content);
    }
    std::os::unix::fs::symlink("..", callmem.path("in/ann/up")).unwrap();
    let pattern = "--pattern={customer}/{started_at:%Y%m%d_%H%M%S}_{agent}.*";
    let ingest = ["ingest", "in", pattern, "--timezone=America/New_York", "--json"];
    let passed_over = [
        "skipped 2 hidden or system files",
        "skipped 1 unfinished downloads",
        "skipped 1 documents, pictures and programs",
        "skipped 1 spreadsheets; save a transcript as CSV",
        "skipped 1 empty files",
        "skipped 1 links back to a folder above them",
        "skipped 2 neither a recording nor a known kind of transcript",
        "skipped 1 manifests that were not given with --manifest",
        "refused 1 could not be filed by the manifest or pattern",
    ];

    let rehearsal = callmem.run(&[&ingest[..], &["--dry-run"]].concat());
    assert_eq!(rehearsal.table(), [&["to ingest 2 calls"][..], &passed_over].concat());
    let [estimate] = rehearsal.lines().try_into().unwrap();
    assert_eq!(json!([estimate["calls"], estimate["words"], estimate["usd_basis"]]), json!([2, 7, "no_llm"]));
    assert!(!callmem.path("data").exists());
    assert_eq!(callmem.run(&ingest[..3]).code, Some(2), "the pattern's time has no zone");

    let run = callmem.run(&ingest);
    assert_eq!(run.table(), [&["ingested 2 calls"][..], &passed_over].concat());
    assert_eq!((run.code, run.errors()), (Some(1), vec!["in/bob/untitled.json: its name does not fit --pattern"]));
    let calls = run.lines();
    assert_eq!((each(&calls, "customer"), &calls[1]["metadata"]), (vec!["ann", "bob"], &json!({"agent": "kim"})));
    assert_eq!(each(&calls, "started_at"), ["2026-03-05T23:00:00-05:00", "2026-07-05T09:00:00-04:00"]);

    let sources =
        |glob| callmem.lines(&["transcribe", glob]).iter().map(|call| call["source"].clone()).collect::<Value>();
    assert_eq!(sources("in/**/2026*"), json!(["20260305_230000_sam.json", "20260705_090000_kim.export"]));
    assert_eq!(sources("i?/b*"), json!(["20260705_090000_kim.export", "untitled.json"]));
    assert!(callmem.error(&["ingest", "in/*.mp3"]).contains("matches no"));

    let priced = callmem
        .with_tier("BUDGET", &llm, Api::OpenAi)
        .with_settings("[llm.prices]\nbudget = { input = 1000, output = 0 }");
    let estimate = priced.one(&["ingest", &example("lost-card.mp3"), "--dry-run"]);
    let number = |field: &str| estimate[field].as_f64().unwrap();
    assert!((30.0..120.0).contains(&number("audio_seconds")) && number("seconds") > 0.0, "{estimate}");
    assert!(estimate["usd_basis"] == "prices" && (1.2..2.0).contains(&number("usd")), "{estimate}");
}

#[test]
fn a_killed_backfill_goes_on_without_reading_what_is_done_or_reviving_what_is_erased() {
    let callmem = Callmem::new();
    let name = |n: usize| format!("in/zebra-{n:02}.json");
    for n in 0..48 {
        callmem.write_calls(&name(n), [call(&format!("c{n}"), &format!("u{}", n % 3), &[&format!("I owe ${n}.")])]);
    }
    let mut first = callmem.command(&["ingest", "in", "--json"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut printed = BufReader::new(first.stdout.take().unwrap()).lines();
    assert_eq!(printed.by_ref().take(3).count(), 3);
    first.kill().unwrap();
    assert!(!first.wait().unwrap().success(), "it was done before it could be killed");
    (0..3).for_each(|n| callmem.spoil(&name(n)));

    let calls = callmem.lines(&["ingest", "in"]);
    assert_eq!(each(&calls, "id"), Vec::from_iter((0..48).map(|n| format!("c{n}"))));
    assert!(calls.iter().all(|call| call["status"] == "complete" && call["revision"] == 1));

    (3..46).for_each(|n| callmem.spoil(&name(n)));
    callmem.one(&["erase", "--conversation", "c46", "--yes"]);
    callmem.write_calls(&name(47), [call("c47", "u2", &["These are other words."])]);
    let run = callmem.run(&["ingest", "in"]);
    let refused =
        ["refused 1 erased, and not brought back", "refused 1 the id has other content or details; see --replace"];
    assert_eq!(run.table(), [&["skipped 46 already there"][..], &refused].concat());
    assert_eq!((run.stdout.as_str(), callmem.rows()["Store/imported"]), ("", 47));
    let shows_a_name = |file| fs::read(file).unwrap().windows(5).any(|bytes| bytes == b"zebra");
    assert!(!callmem.files("data").into_iter().any(shows_a_name));

    // Other details make it another call, which is read to see what it holds.
    assert!(callmem.error(&["ingest", &name(0), "--customer", "bob"]).contains(&name(0)));
}

#[test]
fn what_is_only_queued_needs_no_models_and_is_finished_by_the_next_run() {
    let callmem = Callmem::new();
    callmem.write_calls("calls.jsonl", [call("a", "ann", &["Hello."]), call("b", "bob", &["Goodbye."])]);
    let mut queue = callmem.command(&["ingest", "calls.jsonl", "--no-wait", "--json"]);
    let run = Run::from(queue.env("CALLMEM_MODELS_FOLDER", "none").output().unwrap());
    assert_eq!((run.code, run.table()), (Some(0), vec!["queued 2 calls".into()]), "{}", run.stderr);
    assert_eq!(each(&run.lines(), "id"), ["a", "b"]);
    assert_eq!(each(&callmem.lines(&["list"]), "status"), ["queued"; 2]);

    callmem.spoil("calls.jsonl");
    assert_eq!(each(&callmem.lines(&["ingest", "calls.jsonl"]), "status"), ["complete"; 2]);
    callmem.write_calls("later.json", [call("c", "cy", &["Good morning."])]);
    callmem.one(&["ingest", "later.json", "--no-wait"]);
    assert_eq!(callmem.one(&["retry", "--all"])["status"], "complete");
}

#[test]
fn nobody_is_told_of_old_calls_unless_that_is_asked_for() {
    let (callmem, receiver) = (webhooks::callmem(), Receiver::start());
    let webhook = webhooks::subscribe(&callmem, &receiver, "/all", &[]);
    let server = Server::start(&callmem);
    let remote = server.remote(ADMIN_KEY);
    let said = [
        "I will refund the 40 dollars tomorrow.",
        "My email is ann@example.com. Please delete all of my personal data.",
    ];
    let calls = [days_ago(5, call("old", "ann", &said)), days_ago(1, call("new", "bob", &["Hello."]))];
    remote.write_calls("calls.jsonl", calls);
    remote.write_calls("hushed.json", [days_ago(1, call("hushed", "cy", &["Hi."]))]);
    remote.write_calls("asked.json", [days_ago(5, call("asked", "di", &said[..1]))]);
    remote.lines(&["ingest", "calls.jsonl"]);
    remote.one(&["ingest", "hushed.json", "--notify=none"]);
    remote.one(&["ingest", "asked.json", "--notify=all"]);

    let told =
        || Vec::from_iter(webhooks::events(&receiver, "/all").iter().map(|it| json!([it[0], it[1]["conversation"]])));
    eventually(|| told().into_iter().find(|event| event[0] == "commitment.overdue"));
    webhooks::drained(&callmem, &webhook);
    let mut expected =
        [["conversation.finished", "new"], ["conversation.finished", "asked"], ["commitment.overdue", "asked"]];
    let mut told = told();
    told.sort_by_key(Value::to_string);
    expected.sort_unstable();
    assert_eq!(json!(told), json!(expected));
    assert_eq!(callmem.rows()["Store/erasures"], 1, "the old call's request still waits for a person");

    // What a person does to an old call is news.
    remote.one(&["reject", "ann", remote.one(&["facts", "ann"])["id"].as_str().unwrap()]);
    eventually(|| webhooks::events(&receiver, "/all").into_iter().find(|event| event[0] == "fact.changed"));
    remote.spoil("calls.jsonl");
    assert_eq!(remote.one(&["ingest", "calls.jsonl", "--dry-run"])["calls"], 0);
    assert_eq!(remote.run(&["ingest", "calls.jsonl"]).table(), ["skipped 2 already there"]);
}

#[test]
fn one_import_waits_for_room_in_the_backlog() {
    let callmem = Callmem::new().with("CALLMEM_SERVER_MAX_BACKLOG", "3").with("CALLMEM_ADMIN_KEY", ADMIN_KEY);
    let server = Server::run(&mut callmem.command(&["serve", "--listen", "127.0.0.1:0", "--role", "api"]));
    let remote = server.remote(ADMIN_KEY);
    remote.write_calls("calls.jsonl", (0..5).map(|n| call(&format!("c{n}"), "ann", &["Hello."])));
    let mut import = remote
        .command(&["ingest", "calls.jsonl", "--no-wait", "--json"])
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut accepted = BufReader::new(import.stdout.take().unwrap()).lines();
    assert_eq!(accepted.by_ref().take(3).count(), 3);
    assert_eq!((remote.lines(&["list"]).len(), import.try_wait().unwrap()), (3, None));

    let _workers = Server::start(&callmem);
    assert_eq!((accepted.count(), import.wait().unwrap().code()), (2, Some(0)));
}
