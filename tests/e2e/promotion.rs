//! Packs on their way through the gate, with copies of the default pack standing in for trained ones.

mod trials;

use std::{fs, path::Path};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::{
    harness::{Callmem, call, each, items},
    llms::record,
    server::{ADMIN_KEY, Server},
};

/// A call that says one amount, labelled as `task`.
fn paying(id: &str, task: &str, amount: usize) -> Value {
    let mut call = call(id, &format!("caller of {id}"), &["How can I help?", &said(amount)]);
    let end = "I was charged $".len() + amount.to_string().len();
    call["labelled"] = json!([task]);
    call["spans"] = json!([{"type": task, "turn": 1, "start": 14, "end": end}]);
    call
}

fn said(amount: usize) -> String {
    format!("I was charged ${amount} for the zebra blanket.")
}

fn entry<'a>(pack: &'a mut Value, task: &str) -> &'a mut Value {
    pack["tasks"].as_array_mut().unwrap().iter_mut().find(|it| it["type"] == task).unwrap()
}

impl Callmem {
    /// A copy of the default pack, in a folder of its name.
    fn write_pack(&self, name: &str, edit: impl FnOnce(&mut Value)) {
        let default = Path::new(env!("CARGO_MANIFEST_DIR")).join("models/default");
        for file in ["graph.onnx", "stance.onnx", "adapter.safetensors"] {
            self.write(&format!("{name}/{file}"), fs::read(default.join(file)).unwrap());
        }
        let mut pack: Value = serde_json::from_slice(&fs::read(default.join("pack.json")).unwrap()).unwrap();
        pack["name"] = json!(name);
        edit(&mut pack);
        self.write(&format!("{name}/pack.json"), pack.to_string());
    }

    /// Gives its id.
    #[track_caller]
    fn add_pack(&self, name: &str, edit: impl FnOnce(&mut Value)) -> String {
        self.write_pack(name, edit);
        self.one(&["models", "add", name])["id"].as_str().unwrap().into()
    }

    /// A set of `calls` calls, whose ids are `ref-0` and so on.
    #[track_caller]
    fn freeze(&self, name: &str, task: &str, calls: usize) -> Value {
        self.write_calls("set.jsonl", (0..calls).map(|number| paying(&format!("ref-{number}"), task, 20 + number)));
        self.one(&["models", "reference", "add", name, "set.jsonl", "--labeller", "model"])
    }

    fn task(&self, task: &str) -> Value {
        items(&self.one(&["models", "list"])["tasks"]).iter().find(|it| it["task"] == task).unwrap().clone()
    }

    /// The one error of a command that must fail, whatever it prints first.
    #[track_caller]
    fn refusal(&self, args: &[&str]) -> (Vec<Value>, String) {
        let run = self.run(&[args, &["--json"]].concat());
        assert_eq!((run.code, run.errors().len()), (Some(1), 1), "{args:?}: {}", run.stderr);
        (run.lines(), run.errors()[0].into())
    }
}

#[test]
fn only_a_pack_that_passes_a_fair_gate_may_serve() {
    let callmem = Callmem::new();
    let server = Server::start(&callmem);
    let remote = server.remote(ADMIN_KEY);
    let sound = remote.add_pack("sound", |_| ());
    assert_eq!(remote.one(&["models", "add", "sound"])["id"], sound);
    remote.write_pack("misfit", |pack| pack["topics"] = json!([]));
    assert!(remote.error(&["models", "add", "misfit"]).contains("numbers a token"));
    assert!(remote.error(&["models", "promote", "sound"]).contains("it has not passed the gate"));

    remote.freeze("few", "money", 34);
    assert!(remote.error(&["models", "gate", "sound"]).contains("too small to tell"));
    let set = remote.freeze("enough", "money", 36);
    assert_eq!((&set["labels"], &set["labeller"]), (&json!({"money": 36}), &json!("model")));
    assert!(
        remote.error(&["models", "reference", "add", "few", "set.jsonl", "--labeller", "people"]).contains("frozen")
    );
    assert!(remote.error(&["models", "gate", "sound"]).ends_with("one of few, enough"));
    remote.one(&["models", "reference", "remove", "few"]);

    remote.add_pack("weak", |pack| {
        (entry(pack, "money")["threshold"], entry(pack, "money")["sure"]) = (json!(1), json!(1));
        pack["known_answers"]["spans"].as_array_mut().unwrap().retain(|span| span["type"] != "money");
    });
    let (results, told) = remote.refusal(&["models", "gate", "weak"]);
    assert_eq!((each(&results, "verdict"), &*told), (vec!["low_recall"], "the gate refuses the pack for money"));
    assert!(remote.error(&["models", "promote", "weak"]).contains("it failed the gate"));

    remote.add_pack("broken", |pack| {
        (entry(pack, "money")["threshold"], entry(pack, "money")["sure"]) = (json!(1), json!(1));
    });
    assert_eq!(each(&remote.refusal(&["models", "gate", "broken"]).0, "verdict"), ["broken"]);
    assert!(remote.error(&["models", "promote", "broken"]).contains("misses its known answers"));
    let hash = |amount| format!("{:.16x}", Sha256::digest(format!("i was charged {amount} for the zebra blanket")));
    remote.add_pack("crammed", |pack| pack["turns"] = (20..28).map(hash).collect());
    assert!(remote.error(&["models", "gate", "crammed"]).ends_with("8 of its 36 labelled turns, word for word"));
    assert_eq!(remote.task("money")["candidate"], Value::Null);

    let result = remote.one(&["models", "gate", "sound"]);
    assert_eq!((&result["verdict"], &result["checksum"]), (&json!("passed"), &set["checksum"]));
    assert!(result["recall_interval"][0].as_f64() < result["recall"].as_f64(), "{result}");
    assert_eq!(remote.task("money")["candidate"]["gate"], result);
    for command in ["gate", "promote"] {
        assert!(remote.error(&["models", command, "sound", "--task", "password"]).contains("is a secret"));
    }
    let strict = callmem.with("CALLMEM_PROMOTION_HUMAN_LABELS", "true");
    for command in ["gate", "promote"] {
        assert!(strict.error(&["models", command, "sound"]).contains("demands people's labels"));
    }
    assert!(strict.error(&["models", "gate", "sound", "--tenant", "other"]).contains("no pack has that id"));

    // A pack that serves is held to its latest result.
    remote.one(&["models", "promote", "sound"]);
    let mut wrong = Vec::from_iter((0..36).map(|number| paying("", "money", 70 + number)));
    wrong.iter_mut().for_each(|call| call["spans"][0] = json!({"type": "money", "turn": 0, "start": 0, "end": 3}));
    remote.write_calls("other.jsonl", wrong);
    remote.one(&["models", "reference", "add", "other", "other.jsonl", "--labeller", "people"]);
    remote.refusal(&["models", "gate", "sound", "--reference", "other"]);
    assert_ne!(remote.task("money")["serving"]["pack"], sound);
}

#[test]
fn every_extractor_follows_a_promotion_and_a_rollback() {
    let callmem = Callmem::new();
    callmem.freeze("set", "money", 35);
    let servers = [(); 2].map(|()| Server::start(&callmem));
    let remotes = servers.each_ref().map(|server| server.remote(ADMIN_KEY));
    let mut calls = 0..;
    // A server does its own extractions, so each process is seen. Either may take a call that is ingested.
    let mut packs_of = |task| {
        let read = remotes.iter().flat_map(|remote| {
            let stored = remote.ingest(paying(&format!("c{}", calls.next().unwrap()), "money", 95));
            [stored, remote.one(&["extract", "call.json"])]
        });
        let mut packs = Vec::from_iter(read.map(|call| record(&call, task)["pack"].as_str().unwrap().to_owned()));
        packs.dedup();
        packs
    };
    let default = callmem.task("money")["serving"]["pack"].as_str().unwrap().to_owned();
    assert_eq!(packs_of("money"), [&*default]);

    let [first, second] = ["first", "second"].map(|name| {
        let id = remotes[0].add_pack(name, |_| ());
        remotes[0].one(&["models", "gate", &id]);
        assert_eq!(remotes[0].one(&["models", "promote", &id])["serving"]["pack"], id);
        id
    });
    assert_eq!(packs_of("money"), [&*second]);
    assert!(remotes[1].error(&["models", "remove", "second"]).contains("it serves money"));
    assert_eq!(remotes[1].one(&["models", "rollback", "money"])["serving"]["pack"], first);
    assert_eq!(packs_of("money"), [&*first]);

    // Commands on the data folder see it too, as does a copy of the folder; another tenant does not.
    callmem.write_calls("call.json", [paying("local", "money", 96)]);
    assert_eq!(record(&callmem.one(&["extract", "call.json", "--tenant", "other"]), "money")["pack"], default);
    callmem.one(&["backup", "backup"]);
    let restored =
        Callmem::new().with("CALLMEM_MASTER_KEY", fs::read_to_string(callmem.path("data/master.key")).unwrap().trim());
    restored.lines(&["restore", callmem.path("backup").to_str().unwrap(), "--without-erasure-log"]);
    let extracted = restored.one(&["extract", callmem.path("call.json").to_str().unwrap()]);
    assert_eq!(record(&extracted, "money")["pack"], first);

    remotes[0].one(&["models", "rollback", "money"]);
    assert_eq!(packs_of("money"), [&*default]);
    assert!(remotes[0].error(&["models", "rollback", "money"]).contains("money has no promoted pack"));
    let audited = Vec::from_iter(callmem.lines(&["audit", "list"]).into_iter().filter(|it| it["outcome"] == "done"));
    let about_first = format!("money:{}", first.strip_prefix("first-").unwrap());
    for route in ["/v1/models/promote", "/v1/models/rollback"] {
        assert!(
            each(&audited, "operation").iter().any(|it| it.contains(route) && it.contains(&about_first)),
            "{audited:?}"
        );
    }
}

#[test]
fn a_set_is_masked_and_erasures_reach_it_and_the_packs() {
    let callmem = Callmem::new();
    let server = Server::start(&callmem);
    let remote = server.remote(ADMIN_KEY);
    remote.write_calls(
        "calls.jsonl",
        [paying("ref-0", "money", 20), paying("checked", "money", 77), paying("4711", "money", 60)],
    );
    remote.lines(&["ingest", "calls.jsonl"]);
    assert!(remote.error(&["models", "reference", "add", "ours", "--reviewed"]).contains("no reviewed call"));
    server.post("/v1/conversations/checked/review", &json!({"complete": ["money"], "reference": true})).ok();
    let ours = remote.one(&["models", "reference", "add", "ours", "--reviewed"]);
    assert_eq!((&ours["labeller"], &ours["labels"]), (&json!("people"), &json!({"money": 1})));
    let frozen = remote.freeze("file", "money", 36);
    assert_eq!(remote.freeze("again", "money", 36)["checksum"], frozen["checksum"]);
    remote.add_pack("sound", |_| ());

    // Calls that differ only in their secrets are the same once they are masked.
    let with_secrets = |(card, word): (&str, &str)| {
        let mut call = paying("", "money", 50);
        call["turns"].as_array_mut().unwrap().extend([json!({"text": card}), json!({"text": word})]);
        call["spans"].as_array_mut().unwrap().push(json!({"type": "password", "turn": 3, "start": 0, "end": 4}));
        call
    };
    remote.write_calls("secrets.jsonl", [("4111111111111111", "blue"), ("5555555555554444", "pink")].map(with_secrets));
    assert_eq!(
        remote.one(&["models", "reference", "add", "secrets", "secrets.jsonl", "--labeller", "people"])["calls"],
        1
    );

    let mut numbered = paying("", "money", 60);
    numbered["id"] = json!(4711);
    remote.write_calls("numbered.jsonl", [numbered]);
    remote.one(&["models", "reference", "add", "numbered", "numbered.jsonl", "--labeller", "model"]);

    for id in ["ref-0", "checked", "4711"] {
        remote.one(&["erase", "--conversation", id, "--yes"]);
    }
    let sets = remote.lines(&["models", "reference", "list"]);
    let counts = Vec::from_iter(sets.iter().map(|set| json!([set["calls"], set["erased"]])));
    assert_eq!(counts, [json!([0, 1]), json!([35, 1]), json!([35, 1]), json!([1, 0]), json!([0, 1])]);
    let result = remote.one(&["models", "gate", "sound", "--reference", "file"]);
    assert_eq!((&result["labels"], &result["checksum"]), (&json!(35), &sets[1]["checksum"]));
    assert_ne!(result["checksum"], frozen["checksum"]);
    assert_eq!(remote.freeze("later", "money", 36)["checksum"], result["checksum"], "an erased call stays out");
    for file in callmem.files("data") {
        let bytes = fs::read(&file).unwrap_or_default();
        assert!(
            !["zebra", "known_answers"].iter().any(|it| bytes.windows(it.len()).any(|at| at == it.as_bytes())),
            "{file:?}"
        );
    }

    assert_eq!(remote.one(&["erase", "--whole-tenant", "--yes"])["status"], "complete");
    let rows = callmem.rows();
    for table in ["assets", "reference_calls", "gate_results", "duties"] {
        assert_eq!(rows[&format!("Store/{table}")], 0, "{table}");
    }
    assert_eq!(callmem.files("data/blobs"), [] as [std::path::PathBuf; 0]);
}

#[test]
fn no_pack_but_the_main_one_has_a_say_in_what_is_masked() {
    let callmem = Callmem::new();
    callmem.write_calls("call.json", [call("c1", "ann", &["What is your PIN?", "It is 4821."])]);
    // It takes every word for a reference, beyond doubt.
    callmem.write_pack("greedy", |pack| {
        *entry(pack, "reference") =
            json!({"type": "reference", "edge": 1e-30, "threshold": 1e-30, "sure": 1e-30, "passed_gate": true});
        pack["known_answers"]["spans"].as_array_mut().unwrap().retain(|span| span["type"] != "reference");
    });
    let callmem = callmem.with_settings("[tasks.reference]\npack = 'greedy'");
    assert_eq!(callmem.one(&["extract", "call.json"])["turns"][1]["text"], "It is ****.");

    callmem.write_pack("partial", |pack| {
        entry(pack, "password")["type"] = json!("motto");
        pack["known_answers"]["spans"].as_array_mut().unwrap().retain(|span| span["type"] != "password");
    });
    let (_, told) = callmem.with("CALLMEM_PACK", "partial").refusal(&["extract", "call.json"]);
    assert!(told.contains("no head for password, so it cannot be the main pack"), "{told}");
}
