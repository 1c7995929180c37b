//! Shadows, and the check for drift, on a task of the tenant's own.

use std::{
    fs,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use callmem_scripted::{Answer, Api, Scripted, Seen};
use reqwest::Method;
use serde_json::{Value, json};

use super::{entry, paying};
use crate::{
    harness::{Callmem, each, items},
    llms::{ALL_PROVISIONAL, record, tasks},
    receiver::{Receiver, eventually},
    server::{ADMIN_KEY, Server, send},
    webhooks,
};

const TASK: &str = "charge";

/// Quotes each call's amount, but `$13`, and none once it has been told to `stray`.
fn frontier(stray: Arc<AtomicBool>) -> Scripted {
    Scripted::start(move |seen: &Seen| {
        let amount = seen.data.split_whitespace().find(|word| word.starts_with('$') && *word != "$13");
        let quotes =
            amount.filter(|_| !stray.load(Relaxed)).map(|it| json!({"line": 1, "quote": it, "right_after": ""}));
        let answer = |task| (task, if task == TASK { json!(quotes.as_slice()) } else { json!([]) });
        Answer::json(tasks(seen).into_iter().map(answer).collect())
    })
}

/// With a candidate, whose id it gives, that is the default pack with its head for money renamed.
fn with_candidate(callmem: Callmem, frontier: &Scripted) -> (Callmem, String) {
    let settings = [("SHADOW_SAMPLE", "1"), ("DRIFT_SAMPLE", "0")];
    let callmem =
        settings.iter().fold(callmem, |it, (name, value)| it.with(&format!("CALLMEM_PROMOTION_{name}"), value));
    let callmem =
        callmem.with_tier("FRONTIER", frontier, Api::OpenAi).with("CALLMEM_LADDER_PROVISIONAL", ALL_PROVISIONAL);
    callmem.write("task.toml", format!("name = '{TASK}'\ndescription = 'An amount that was charged'"));
    callmem.one(&["models", "tasks", "add", "task.toml"]);
    callmem.freeze("set", TASK, 35);
    let pack = callmem.add_pack("charges", |pack| {
        let threshold = entry(pack, "money")["threshold"].clone();
        entry(pack, "money")["sure"] = threshold;
        *pack = serde_json::from_str(&pack.to_string().replace("\"money\"", &format!("\"{TASK}\""))).unwrap();
    });
    callmem.one(&["models", "gate", &pack]);
    (callmem, pack)
}

fn ingest(callmem: &Callmem, amounts: impl IntoIterator<Item = usize>) -> Vec<Value> {
    callmem.write_calls("calls.jsonl", amounts.into_iter().map(|amount| paying(&format!("c{amount}"), TASK, amount)));
    callmem.lines(&["ingest", "calls.jsonl"])
}

fn times_asked(frontier: &Scripted) -> usize {
    let is_about_task = |seen: &&Seen| seen.schema["required"].is_array() && tasks(seen).contains(&TASK);
    frontier.seen().iter().filter(is_about_task).count()
}

#[test]
fn a_candidate_is_compared_and_changes_nothing_however_it_fails() {
    let frontier = frontier(Arc::default());
    let (callmem, pack) = with_candidate(Callmem::new(), &frontier);
    assert_eq!(callmem.task(TASK)["on_frontier"], true);
    let calls = ingest(&callmem, [11, 12, 13]);
    assert_eq!(record(&calls[0], TASK)["tier"], "frontier");
    assert!(items(&calls[2]["records"]).iter().all(|record| record["type"] != TASK));
    assert_eq!(callmem.one(&["models", "list"])["waiting"], 3, "the ingest should not have waited for it");

    let trial = callmem.one(&["models", "shadow"]);
    let figures =
        ["pack", "calls", "agreed", "only_served", "only_challenger", "agreement"].map(|it| trial[it].clone());
    assert_eq!(figures, [json!(pack), json!(3), json!(2), json!(0), json!(1), json!(0.8)]);
    let only = &trial["disagreements"][0];
    let quoted = ["conversation", "only", "before", "text"].map(|it| only[it].as_str().unwrap());
    assert_eq!(quoted, ["c13", "challenger", "I was charged ", "$13"]);
    assert!(callmem.run(&["models", "shadow"]).stdout.contains("I was charged [$13] for"));
    assert_eq!(callmem.one(&["show", "c13"])["records"], calls[2]["records"]);
    callmem.one(&["erase", "--conversation", "c13", "--yes"]);
    let trial = callmem.one(&["models", "shadow"]);
    assert_eq!((&trial["agreement"], &trial["disagreements"]), (&json!(1.0), &json!([])));

    // It is given no time, and then its files are lost.
    let callmem = callmem.with("CALLMEM_LADDER_TASK_TIMEOUT_S", "0.000000001");
    for (amount, failure) in [(14, "it timed out"), (15, "missing or damaged")] {
        assert_eq!(each(&ingest(&callmem, [amount]), "status"), ["complete"]);
        let trial = callmem.one(&["models", "shadow"]);
        assert!(trial["failed"] == amount - 13 && trial["failure"].as_str().unwrap().contains(failure), "{trial}");
        callmem.files("data/blobs").iter().for_each(|file| fs::write(file, "damaged").unwrap());
    }
    assert_eq!(callmem.one(&["models", "dismiss", TASK])["candidate"], Value::Null);
    ingest(&callmem, [16]);
    assert_eq!((&callmem.one(&["models", "list"])["waiting"], callmem.rows()["Store/comparisons"]), (&json!(0), 0));
}

#[test]
fn a_promoted_task_leaves_the_frontier_which_then_only_watches_for_drift() {
    let (stray, receiver) = (Arc::new(AtomicBool::new(false)), Receiver::start());
    let frontier = frontier(stray.clone());
    let (callmem, pack) = with_candidate(webhooks::callmem(), &frontier);
    webhooks::subscribe(&callmem, &receiver, "/drift", &["--event", "model.drifted"]);
    assert_eq!(callmem.one(&["models", "promote", &pack])["on_frontier"], false);
    let served = ingest(&callmem, [20]);
    assert_eq!((&record(&served[0], TASK)["pack"], times_asked(&frontier)), (&json!(pack), 0));
    assert_eq!(record(&callmem.one(&["extract", "calls.jsonl"]), TASK)["pack"], pack);
    assert_eq!(callmem.one(&["eval", "set.jsonl"])["types"][TASK]["recall"], 1.0);
    assert_eq!(callmem.one(&["replay", "c20", "--offline"])["removed"], json!([]));

    let callmem = callmem.with("CALLMEM_PROMOTION_DRIFT_SAMPLE", "1");
    let server = Server::start(&callmem);
    let remote = server.remote(ADMIN_KEY);
    let checked = |amounts| {
        assert!(ingest(&remote, amounts).iter().all(|call| record(call, TASK)["pack"] == pack));
        eventually(|| (server.get("/v1/models").ok()["waiting"] == 0).then_some(()));
        remote.task(TASK)["serving"].clone()
    };
    let calm = checked(21..27);
    assert_eq!((&calm["shadow"]["agreement"], &calm["flags"], times_asked(&frontier)), (&json!(1.0), &json!([]), 6));
    stray.store(true, Relaxed);
    assert_eq!(checked(27..43)["flags"], json!(["drifting"]));
    let events = eventually(|| Some(webhooks::events(&receiver, "/drift")).filter(|events| !events.is_empty()));
    assert_eq!(events, [json!(["model.drifted", {"task": TASK, "pack": pack}])]);
    let gauge_is = |value| {
        send(server.request(Method::GET, "/metrics")).text.contains(&format!("\ncallmem_tasks_drifting {value}\n"))
    };
    eventually(|| gauge_is(1).then_some(()));
    assert!(remote.run(&["costs"]).stdout.contains("drift"));

    assert_eq!(remote.one(&["models", "rollback", TASK])["on_frontier"], true);
    eventually(|| gauge_is(0).then_some(()));

    // The name may come back with another meaning, so a removed task takes with it what packs had earned.
    assert_eq!(remote.one(&["models", "promote", &pack])["serving"]["pack"], pack);
    remote.one(&["models", "tasks", "remove", TASK]);
    callmem.one(&["models", "tasks", "add", "task.toml"]);
    assert_eq!(remote.task(TASK)["serving"], Value::Null);
    assert!(remote.error(&["models", "promote", &pack, "--task", TASK]).contains("it has not passed the gate"));
}
