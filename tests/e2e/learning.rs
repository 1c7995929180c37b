//! A tenant's own task: defined, done by the frontier, and turned into training data.

mod teacher;
mod tutorial;

use std::fs;

use callmem_scripted::{Api, Scripted};
use serde_json::{Value, json};

use crate::{
    harness::{Callmem, call, each, items},
    llms::{ALL_PROVISIONAL, gap, record},
    server::{ADMIN_KEY, Server},
};

const TASK: &str = "rival_offer";
const DEFINITION: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/models/tutorial/rival_offer.toml");
const OFFER: &str = "Zed Mobile quoted me half the price";

/// The customer's second turn has an offer, and the call bears its own label.
fn offered(id: &str) -> Value {
    let turns = ["Your card number?", "4111 1111 1111 1111.", "Why leave?", &format!("Well, {OFFER}.")];
    let mut call = call(id, &format!("caller of {id}"), &turns);
    let fields = json!({"rival": "zed mobile", "stage": "quoted"});
    call["spans"] = json!([{"type": TASK, "turn": 3, "start": 6, "end": 6 + OFFER.len(), "fields": fields}]);
    call
}

fn with_frontier(callmem: Callmem, teacher: &Scripted) -> Callmem {
    callmem.with_tier("FRONTIER", teacher, Api::Anthropic).with("CALLMEM_LADDER_PROVISIONAL", ALL_PROVISIONAL)
}

fn json_lines(callmem: &Callmem, file: &str) -> Vec<Value> {
    fs::read_to_string(callmem.path(file)).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_task_is_a_gap_until_there_is_a_frontier_and_then_a_record_like_any_other() {
    let callmem = Callmem::new();
    callmem.write("bad.toml", "name = 'offer'\ndescription = 'x'\n[[examples]]\ntext = 'a'\nquote = 'b'");
    assert_eq!(
        callmem.error(&["models", "tasks", "add", "bad.toml"]),
        "bad.toml: examples[0]: its quote must be words of its text"
    );
    callmem.one(&["models", "tasks", "add", DEFINITION]);
    assert_eq!(each(&callmem.lines(&["models", "tasks", "list"]), "name"), [TASK]);
    assert_eq!(callmem.lines(&["models", "tasks", "list", "--tenant", "other"]), [] as [Value; 0]);
    callmem.write_calls("call.json", [offered("c1")]);
    for command in ["extract", "ingest"] {
        assert!(gap(&callmem.partial(&[command, "call.json"])[0], TASK).contains("set up llm.frontier"));
    }

    let teacher = teacher::start(&[offered("c1")]);
    let callmem = with_frontier(callmem, &teacher);
    for done in [callmem.one(&["retry", "c1"]), callmem.one(&["extract", "call.json"])] {
        let offer = record(&done, TASK);
        assert_eq!((&offer["text"], &offer["tier"]), (&json!(OFFER), &json!("frontier")));
        assert_eq!(offer["fields"], json!({"rival": "Zed Mobile", "stage": "quoted"}));
    }
    assert_eq!(teacher.rejected(), [""; 0]);
    assert!(callmem.run(&["show", "c1"]).stdout.contains(r#"rival "Zed Mobile" stage "quoted""#));
    let export = callmem.one(&["export", "--customer", "caller of c1"]);
    assert_eq!(record(&export["conversations"][0], TASK)["text"], OFFER);
    let hits = callmem.lines(&["search", "card number", "--type", TASK]);
    assert!(!hits.is_empty() && hits.iter().all(|hit| hit["turn"] == 3), "{hits:?}");
    let slip = callmem.error(&["search", "card number", "--type", "rival_offers"]);
    assert!(slip.contains("rival_offers is not a record type") && slip.ends_with(TASK), "{slip}");

    callmem.one(&["models", "tasks", "remove", TASK]);
    assert!(items(&callmem.one(&["extract", "call.json"])["records"]).iter().all(|record| record["type"] != TASK));
}

#[test]
fn a_dataset_has_the_teachers_word_and_peoples_and_leaves_out_what_it_must() {
    let ids = ["taught", "corrected", "erased", "reference"];
    let teacher = teacher::start(&[offered("any")]);
    let callmem = with_frontier(Callmem::new(), &teacher);
    let server = Server::start(&callmem);
    let remote = server.remote(ADMIN_KEY);
    remote.ingest(offered("before the task"));
    remote.one(&["models", "tasks", "add", DEFINITION]);
    assert!(
        remote.error(&["models", "dataset", "--task", TASK, "--out", "set"]).contains("no examples of rival_offer")
    );

    remote.write_calls("calls.jsonl", ids.map(offered));
    remote.lines(&["ingest", "calls.jsonl"]);
    let place = |end| json!([{"type": TASK, "turn": 3, "start": 6, "end": end}]);
    server
        .post("/v1/conversations/corrected/review", &json!({"reject": place(6 + OFFER.len()), "add": place(26)}))
        .ok();
    server.post("/v1/conversations/reference/review", &json!({"reference": true})).ok();
    remote.one(&["erase", "--conversation", "erased", "--yes"]);

    let written = remote.one(&["models", "dataset", "--task", TASK, "--out", "set"]);
    assert_eq!(written["labels"], json!({TASK: {"turns": 8, "spans": 2, "by_people": 2}}));
    let (described, examples) =
        (json_lines(&remote, "set/dataset.json").remove(0), json_lines(&remote, "set/train.jsonl"));
    assert_eq!(
        (&described["id"], &described["tasks"], items(&described["turns"]).len()),
        (&written["id"], &json!([TASK]), 1)
    );
    let mut ends = Vec::from_iter(examples.iter().map(|example| example["spans"][0]["end"].as_u64().unwrap()));
    ends.sort();
    assert_eq!(ends, [26, 6 + OFFER.len() as u64]);
    for example in &examples {
        assert_eq!(
            (&example["labelled"], &example["turns"][1]["text"]),
            (&json!([TASK]), &json!("*******************."))
        );
    }
    assert!(remote.error(&["models", "dataset", "--out", "set"]).contains("not empty"));
    assert!(remote.error(&["models", "dataset", "--task", "password", "--out", "other"]).contains("masked"));
    assert!(remote.lines(&["audit", "list"]).iter().any(|entry| entry["action"] == "export"));

    let receipt = remote.one(&["erase", "--conversation", "taught", "--yes"]);
    assert!(
        items(&receipt["stores"]).contains(&json!({"store": "lineage", "removed": 1, "remaining": 0})),
        "{receipt}"
    );
}
