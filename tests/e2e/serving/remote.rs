//! `--server`.

use serde_json::{Value, json};

use crate::{
    harness::{Callmem, call, example},
    server::{ADMIN_KEY, Server},
};

const SAID: [&str; 2] = ["Your number?", "It's 415 555 0132, and my card is 4111 1111 1111 1111."];

/// The exit status, the results but for their times, and the errors.
fn seen(callmem: &Callmem, args: &[&str]) -> (Option<i32>, Vec<Value>, Vec<String>) {
    let run = callmem.run(&[args, &["--json"]].concat());
    let mut lines = run.lines();
    lines.iter_mut().for_each(|line| drop(line.as_object_mut().unwrap().remove("median_ms")));
    (run.code, lines, run.errors().into_iter().map(String::from).collect())
}

#[test]
fn commands_give_through_a_server_what_they_give_here() {
    let local = Callmem::new();
    let server = Server::start(&local);
    let remote = server.remote(ADMIN_KEY);
    let question = json!({"query": "phone number", "customer": "ann", "evidence": [["c/1?", 1]]});
    let phone = json!({"type": "phone", "turn": 1, "start": 5, "end": 17});
    for callmem in [&local, &remote] {
        let call = call("c/1?", "ann", &SAID);
        callmem.write_calls("calls.jsonl", [call.clone(), json!({"turns": 5}), json!({"turns": [{"text": "Hi."}]})]);
        callmem.write_calls("asked.jsonl", [question.clone()]);
        callmem.write_calls("golden.jsonl", [json!({"conversations": [call], "questions": [question]})]);
        callmem
            .write_calls("labelled.jsonl", [json!({"turns": call["turns"], "labelled": ["phone"], "spans": [phone]})]);
        callmem.write("fees.md", "# Fees\n\nA new card costs nothing.\n");
        callmem.write("junk.json", "{");
    }
    assert_eq!(remote.ingest(call("c/1?", "ann", &SAID))["status"], "complete");
    assert_eq!(remote.one(&["knowledge", "add", "fees.md"])["status"], "added");
    assert_eq!(remote.lines(&["remember", "ann", "My email is ann@example.com"]).len(), 1);

    let recording = example("lost-card.mp3");
    for (args, code) in [
        (&["show", "c/1?"][..], 0),
        (&["list"], 0),
        (&["search", "phone number"], 0),
        (&["facts", "ann"], 0),
        (&["facts", "nobody"], 1),
        (&["context", "card fee", "--customer", "ann", "--budget", "300"], 0),
        (&["knowledge", "list"], 0),
        (&["costs"], 0),
        (&["retry", "c/1?"], 0),
        (&["extract", "calls.jsonl", "junk.json"], 1),
        (&["transcribe", "calls.jsonl", &recording], 1),
        (&["replay"], 0),
        (&["replay", "c/1?", "c2", "--threshold", "phone=0.2", "--offline"], 1),
        (&["eval", "asked.jsonl", "golden.jsonl", "labelled.jsonl"], 0),
        (&["doctor"], 0),
    ] {
        let there = seen(&remote, args);
        assert_eq!(there, seen(&local, args), "{args:?}");
        assert!(there.0 == Some(code) && there.1.len() + there.2.len() > 0, "{args:?}: {there:?}");
    }
    assert_eq!(remote.lines(&["list"]).len(), 1, "nothing more was stored");
    assert!(!remote.path("data").exists());

    for args in [&["migrate"][..], &["serve"], &["replay", "--pack", "mine"]] {
        let run = remote.run(args);
        assert!(run.code == Some(2) && run.stderr.contains("cannot go with --server"), "{args:?}: {}", run.stderr);
    }
    assert_eq!(server.remote("").error(&["list"]), "--server needs a key in CALLMEM_API_KEY");
    drop(server);
    assert!(remote.error(&["list"]).starts_with("cannot reach http://127.0.0.1:"));
}
