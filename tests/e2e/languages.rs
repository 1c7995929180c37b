//! Turns that are not in English.

use callmem_domain::{Languages, Revision, Tenant};
use callmem_runtime::{Item, Layout, Stores};
use callmem_scripted::{Answer, Api, Scripted, Seen};
use serde_json::{Value, json};

use crate::{
    harness::{Callmem, call, each, items},
    llms::{record, tasks},
    server::Server,
};

#[test]
fn a_call_in_another_language_is_a_gap_and_rules_still_mask_it() {
    let callmem = Callmem::new();
    let turns = ["Buongiorno, ho perso la mia carta e vorrei bloccarla subito.", "Il numero è 4242 4242 4242 4242."];
    callmem.write_calls("call.json", [call("c1", "ann", &turns)]);
    for command in [&["ingest", "call.json", "--json"][..], &["retry", "c1", "--json"]] {
        let run = callmem.run(command);
        let call = &run.lines()[0];
        assert_eq!(
            (run.code, &call["status"], &call["gaps"][0]["turns"]),
            (Some(3), &json!("partial"), &json!([0, 1]))
        );
        assert!(run.stderr.contains("Italian") && !call["turns"].to_string().contains("4242"), "{}", run.stderr);
        assert_eq!(each(items(&call["records"]), "type"), ["payment_card"]);
    }
}

/// Tells a waiting call what the transcriber would have.
#[tokio::main(flavor = "current_thread")]
async fn hear(callmem: &Callmem, id: &str, languages: Languages) {
    let stores = Stores::open(&Layout::in_folder(&callmem.path("data"))).await.unwrap();
    let tenant: Tenant = "default".parse().unwrap();
    let conversation = stores.ports.keys.hashes(&tenant).await.unwrap().conversation(id);
    let staging = stores.ports.staging(&tenant, Revision { conversation, number: 1 }).await.unwrap();
    staging.put(Item::Languages, &languages).await.unwrap();
    stores.close().await;
}

/// Finds the charge, and takes the first passage of a search for the only one that helps.
fn frontier(seen: &Seen) -> Answer {
    let answer = |task| match task {
        "charge" => json!([{"line": 1, "quote": "$13", "right_after": ""}]),
        "relevant" => json!([serde_json::from_str::<Value>(&seen.data).unwrap()["passages"][0]["number"]]),
        _ => json!([]),
    };
    Answer::json(tasks(seen).into_iter().map(|task| (task, answer(task))).collect())
}

#[test]
fn a_turn_that_was_heard_as_foreign_stays_a_gap_and_reaches_no_llm() {
    let llm = Scripted::start(frontier);
    let callmem = Callmem::new().with_tier("FRONTIER", &llm, Api::OpenAi);
    callmem.write("task.toml", "name = 'charge'\ndescription = 'An amount that was charged'");
    callmem.one(&["models", "tasks", "add", "task.toml"]);
    // It is too short to be told by eye.
    let sent = call("c1", "ann", &["How can I help?", "I was charged $13.", "Sieben, neun.", "Thank you."]);
    Server::without_workers(&callmem).post("/v1/conversations", &sent).ok();
    hear(&callmem, "c1", [(2, "German".into())].into());

    callmem.write_calls("call.json", [sent]);
    for command in [["ingest", "call.json"], ["reprocess", "c1"]] {
        let read = callmem.partial(&command).remove(0);
        let [gap] = items(&read["gaps"]) else { panic!("{read}") };
        assert_eq!((&gap["turns"], &gap["language"]), (&json!([2]), &json!("German")));
        assert!(items(&gap["tasks"]).contains(&json!("charge")), "{gap}");
        assert_eq!(record(&read, "charge")["text"], "$13");
    }
    let replayed = callmem.run(&["replay", "c1"]);
    assert!(matches!(replayed.code, Some(0 | 3)), "{}", replayed.stderr);
    let hits = callmem.lines(&["search", "sieben neun", "--depth", "deep", "--kind", "turn"]);
    assert!(hits.len() == 2 && each(&hits, "text").contains(&"Sieben, neun."), "{hits:?}");
    assert_eq!(callmem.one(&["models", "dataset", "--task", "charge", "--out", "set"])["labels"]["charge"]["spans"], 1);

    let asked = String::from_iter(llm.seen().iter().map(|seen| seen.data.clone()));
    assert!(asked.contains("Thank you.") && !asked.contains("Sieben"), "{asked}");
}

#[test]
fn an_open_calls_foreign_turns_are_a_gap_and_reach_no_llm() {
    let llm = Scripted::start(frontier);
    let callmem = Callmem::new().with_tier("FRONTIER", &llm, Api::OpenAi);
    let server = Server::start(&callmem);
    let italian = ["Buongiorno, ho perso la mia carta e vorrei bloccarla subito.", "Il numero è 4242 4242 4242 4242."];
    for (id, turns) in [("c1", &italian[..]), ("c2", &["I have lost my card."][..])] {
        for turn in server.open(&call(id, "ann", turns)) {
            server.append(id, &turn).ok();
        }
        assert_eq!(server.settled(id)["status"], "open");
    }
    assert_eq!(server.settled("c1")["gaps"][0]["language"], "Italian");

    let hits = server.post("/v1/search", &json!({"query": "lost card", "depth": "deep", "kinds": ["turn"]})).ok();
    assert!(hits.to_string().contains("bloccarla"), "{hits}");
    let asked = String::from_iter(llm.seen().iter().map(|seen| seen.data.clone()));
    assert!(asked.contains("lost my card") && !asked.contains("bloccarla"), "{asked}");
}
