//! Each role a process of its own, on NATS, PostgreSQL and S3. `.ci/run` runs these; see docs/cluster.md.

mod events;
mod markers;
mod requests;

use std::path::Path;

use callmem_cluster::{Cluster, ROLES, trial};
use callmem_domain::Stage;
use serde_json::{Value, json};
use strum::VariantArray;

use crate::harness::{Callmem, example, items};

fn cluster() -> Cluster {
    Cluster::start(Path::new(env!("CARGO_BIN_EXE_callmem"))).unwrap()
}

#[test]
fn the_manual_names_every_role_and_subject() {
    let (page, help) = (include_str!("../../docs/cluster.md"), Callmem::new().run(&["serve", "--role", "?"]).stderr);
    assert!(help.contains(&format!("[possible values: {}]", ROLES.join(", "))), "{help}");
    for name in Stage::VARIANTS.iter().flat_map(|stage| stage.subjects()).chain(ROLES.map(String::from)) {
        assert!(page.contains(&format!("`{name}`")), "docs/cluster.md lacks {name}");
    }
}

/// Ingests recorded and written calls, and gives each conversation and each customer's facts.
fn memory_of(callmem: &Callmem, flags: &[&str]) -> (Vec<Value>, Vec<Value>) {
    let dated = |(number, line): (usize, &str)| {
        let call: Value = serde_json::from_str(line).unwrap();
        let (customer, started_at) = (format!("c{}", number % 3), format!("2026-03-{:02}T10:00:00Z", 20 - number));
        json!({"id": call["id"], "customer": customer, "started_at": started_at, "turns": call["turns"]})
    };
    let written = include_str!("../../models/reference/calls.jsonl").lines().take(9).enumerate().map(dated);
    callmem.write_calls("calls.jsonl", written);
    let lines = |args: &[&str]| callmem.lines(&[args, flags].concat());
    let mut calls = lines(&["ingest", "calls.jsonl"]);
    calls.extend(lines(&["ingest", &example("lost-card.mp3"), "--customer", "c0"]));
    let pick =
        |from: &Value, fields: &[&str]| Value::from_iter(fields.iter().map(|&field| (field, from[field].clone())));
    let facts = ["c0", "c1", "c2"].into_iter().flat_map(|customer| lines(&["facts", customer, "--history"]));
    let of_a_fact = ["key", "qualifier", "value", "status", "valid_from", "valid_to", "evidence"];
    (
        calls.iter().map(|call| pick(call, &["id", "customer", "status", "turns", "records"])).collect(),
        facts.map(|fact| pick(&fact, &of_a_fact)).collect(),
    )
}

#[test]
#[ignore = "starts NATS, PostgreSQL and SeaweedFS"]
fn the_same_calls_give_the_same_records_and_facts_as_the_embedded_default() {
    let mut cluster = cluster();
    cluster.run(&ROLES).unwrap();
    let client = Callmem::new().with("CALLMEM_API_KEY", cluster.api.key);
    let (calls, facts) = memory_of(&client, &["--server", &cluster.api.url]);
    let (expected_calls, expected_facts) = memory_of(&Callmem::new(), &[]);

    assert_eq!(cluster.outside.count("SELECT COUNT(*) FROM conversations").unwrap(), 10);
    assert!(calls.iter().all(|call| !items(&call["records"]).is_empty()) && facts.len() > 10);
    assert_eq!(calls, expected_calls);
    assert_eq!(facts, expected_facts);
}

#[test]
#[ignore = "starts NATS, PostgreSQL and SeaweedFS"]
fn killing_each_process_in_turn_loses_and_doubles_nothing() {
    let mut cluster = cluster();
    let found = trial::run(&mut cluster, 195, |step| eprintln!("{step}")).unwrap();
    assert!(found.faults().iter().all(|(_, faults)| faults.is_empty()), "{found:#?}\n{}", cluster.last_words());
    assert_eq!((found.accepted, found.erasures), (195, 8));
    eprintln!("{} deliveries were repeated", found.repeats);
}

#[test]
#[ignore = "starts NATS, PostgreSQL and SeaweedFS"]
fn a_backlog_is_announced_again_only_if_the_broker_has_lost_it() {
    let mut cluster = cluster();
    cluster.run(&["api"]).unwrap();
    for number in 0..5 {
        cluster.api.post("/v1/conversations", &json!({"turns": [{"text": format!("Hello, {number}.")}]})).unwrap();
    }
    // As if they had waited for longer than the broker remembers ids.
    let age = "UPDATE parts SET announced_at = 1000, opened_at = opened_at - 1";
    cluster.outside.execute(age).unwrap();
    cluster.run(&["notifier"]).unwrap();
    assert_eq!(cluster.outside.stream("work").unwrap().messages, 5);

    cluster.nats.wipe().and_then(|()| cluster.nats.restart()).unwrap();
    cluster.run(&["extractor-cpu", "writer", "indexer", "summarizer", "deleter"]).unwrap();
    cluster.settle().unwrap();
    assert_eq!(cluster.outside.count("SELECT COUNT(*) FROM conversations WHERE status = 'complete'").unwrap(), 5);
}
