//! Calls that are sent while they go on.

use std::fs;

use callmem_scripted::{Api, Scripted};
use serde_json::{Value, json};

use crate::{
    harness::{Callmem, call, example, has_record, items},
    llms::{ALL_PROVISIONAL, doubtful_call, sound_budget},
    receiver::Receiver,
    server::{Answer, Server},
    webhooks,
};

impl Server {
    /// Opens the call, and gives the turns that are yet to be said in it.
    pub fn open(&self, call: &Value) -> Vec<Value> {
        let mut details = call.as_object().unwrap().clone();
        let turns = details.remove("turns").unwrap();
        self.post("/v1/live", &details.into()).ok();
        items(&turns).into()
    }

    pub fn append(&self, id: &str, turn: &Value) -> Answer {
        self.post(&format!("/v1/conversations/{id}/turns"), &json!({"turns": [turn]}))
    }

    #[track_caller]
    pub fn close(&self, id: &str) -> Value {
        self.post(&format!("/v1/conversations/{id}/close"), &json!({})).ok();
        self.settled(id)
    }
}

fn without(mut value: Value, fields: &[&str]) -> Value {
    value.as_object_mut().unwrap().retain(|name, _| !fields.contains(&name.as_str()));
    value
}

#[test]
fn a_closed_call_is_as_if_it_had_been_sent_whole() {
    let (live, whole) = (Callmem::new(), Callmem::new());
    let mut sent: Value = serde_json::from_slice(&fs::read(example("moving-house.json")).unwrap()).unwrap();
    // Parsed in haste, this comes out one bit off.
    sent["turns"][0]["start_s"] = json!(0.200_000_000_000_000_98);
    sent["identifiers"] = json!({"phone": "+14155550132"});
    let (id, customer) = (sent["id"].as_str().unwrap(), sent["customer"].as_str().unwrap());

    let server = Server::start(&live);
    let turns = server.open(&sent);
    for (before, turn) in turns.iter().enumerate() {
        assert_eq!(server.append(id, turn).ok()["turns"], before + 1);
    }
    let open = server.settled(id);
    assert_eq!(
        (&open["status"], &open["live"], items(&open["turns"]).len()),
        (&json!("open"), &json!(true), turns.len())
    );
    assert_eq!(server.post("/v1/conversations?replace=true", &sent).problem(), (409, "conflict".into()));

    let closed = server.close(id);
    assert_eq!(server.post("/v1/conversations", &sent).ok()["unchanged"], true);
    assert_eq!(server.append(id, &turns[0]).problem(), (409, "conflict".into()));
    assert_eq!(server.close(id), closed);
    drop(server);

    assert_eq!(without(closed, &["revision"]), without(whole.ingest(sent.clone()), &["revision", "source"]));
    let memory = |callmem: &Callmem| {
        let facts = callmem.lines(&["facts", customer]).into_iter().map(|fact| without(fact, &["learnt_at", "id"]));
        let mut rows = callmem.rows();
        rows.retain(|table, _| {
            ["Keys/data_keys", "Index/blocks", "Store/revisions", "Store/identifiers", "Store/uploads"]
                .contains(&&**table)
                || table.contains("live")
        });
        (Vec::from_iter(facts), rows, callmem.files("data/blobs"))
    };
    assert_eq!(memory(&live), memory(&whole));
}

#[test]
fn a_secret_split_over_appends_is_shown_nowhere_while_the_rest_is() {
    let callmem = Callmem::new();
    let server = Server::start(&callmem);
    let turns = server.open(&call(
        "c1",
        "ann",
        &[
            "How can I help?",
            "My kettle is broken. Call me on 415 555 0132.",
            "Of course. Anything else?",
            "Is 7391 any use?",
            "What is that for?",
            "Put it on 4000 056",
            "Mm-hm.",
            "six five five six six",
            "Mm-hm.",
            "5556.",
            "Thank you, that has gone through.",
            "And my PIN is 7391, as I said.",
        ],
    ));
    for (at, turn) in turns.iter().enumerate() {
        server.append("c1", turn).ok();
        let shown = server.settled("c1");
        let query = "kettle card number PIN use put";
        let hits = server.post("/v1/search", &json!({"query": query, "k": 100})).ok();
        let context = server.post("/v1/context", &json!({"query": query, "conversation": "c1", "budget": 2000})).ok();
        let (facts, brief) = (server.get("/v1/customers/ann/facts").ok(), server.get("/v1/customers/ann/brief").ok());
        let said = said(&json!([shown, hits, context, facts, brief]));
        for piece in ["7391", "4000", "056", "six", "five", "5556"] {
            assert!(!said.contains(piece), "{piece} shows after turn {at}: {said}");
        }
        assert!(context["text"].as_str().unwrap().contains(&format!("live#{at}")), "{context}");
        if at > 0 {
            assert!(has_record(&shown, "phone", "value", "+14155550132"), "{shown}");
            assert!(
                hits.to_string().contains("kettle") && facts.to_string().contains("+14155550132"),
                "{hits} {facts}"
            );
        }
    }
    let closed = server.close("c1");
    assert!(["payment_card", "password"].iter().all(|kind| has_record(&closed, kind, "type", kind)), "{closed}");
    for file in callmem.files("data") {
        assert!(!String::from_utf8_lossy(&fs::read(&file).unwrap()).contains("kettle"), "{}", file.display());
    }
}

/// Every word and value in an answer, without its scores, times and ids, which may have any digits.
fn said(answer: &Value) -> String {
    match answer {
        Value::Array(all) => all.iter().map(said).collect(),
        Value::Object(fields) => {
            fields.iter().filter(|(name, _)| *name != "id" && !name.ends_with("_at")).map(|(_, it)| said(it)).collect()
        }
        other => other.as_str().map(|text| format!("{text}\n")).unwrap_or_default(),
    }
}

#[test]
fn context_says_when_it_lacks_a_turn_that_is_not_masked_yet() {
    let callmem = Callmem::new();
    let request = json!({"query": "kettle", "conversation": "c1", "budget": 500});
    let api = Server::without_workers(&callmem);
    let turns = api.open(&call("c1", "ann", &["My kettle is broken."]));
    api.append("c1", &turns[0]).ok();
    let early = api.post("/v1/context", &request).ok();
    assert_eq!(early["gaps"], json!(["the call's latest turns are not masked yet: 1 left out"]));
    drop(api);

    let server = Server::start(&callmem);
    server.settled("c1");
    let later = server.post("/v1/context", &request).ok();
    assert!(later["gaps"].is_null() && later["text"].as_str().unwrap().contains("live#0"), "{later}");
}

#[test]
fn an_open_call_asks_no_llm_and_has_no_summary() {
    let budget = Scripted::start(sound_budget);
    let callmem =
        Callmem::new().with("CALLMEM_LADDER_PROVISIONAL", ALL_PROVISIONAL).with_tier("BUDGET", &budget, Api::OpenAi);
    callmem.write("turns.json", doubtful_call("c1")["turns"].to_string());
    assert_eq!(callmem.one(&["live", "open", "--id", "c1", "--customer", "ann"])["status"], "open");
    let open = callmem.one(&["live", "append", "c1", "turns.json"]);
    assert!(has_record(&open, "time", "text", "11:15") && open["summary"].is_null(), "{open}");
    assert_eq!((budget.seen().len(), callmem.rows()["Store/call_summaries"]), (0, 0));

    let closed = callmem.one(&["live", "close", "c1"]);
    assert!(has_record(&closed, "time", "value", "23:15") && closed["summary"].is_object(), "{closed}");
}

#[test]
fn a_call_left_open_is_closed_and_one_past_its_limit_takes_no_more() {
    let callmem = Callmem::new();
    let api = Server::without_workers(&callmem);
    api.post("/v1/live", &json!({"id": "long"})).ok();
    let many = json!({"turns": vec![json!({"text": "Hi"}); 10_000]});
    assert_eq!([(); 3].map(|()| api.post("/v1/conversations/long/turns", &many).status), [202, 202, 413]);
    assert_eq!(api.post("/v1/conversations/long/turns", &json!({"turns": []})).problem().0, 422);
    assert_eq!(api.append("other", &json!({"text": "Hi"})).problem().0, 404);

    let callmem = Callmem::new();
    callmem.write("turns.json", r#"{"text": "Is 7391 any use?"}"#);
    callmem.one(&["live", "open", "--id", "c1"]);
    assert_eq!(callmem.one(&["live", "append", "c1", "turns.json"])["turns"][0]["text"], "Is **** any use?");
    let callmem = callmem.with("CALLMEM_LIVE_IDLE_S", "1");
    let server = Server::start(&callmem);
    assert!(server.get("/v1/conversations/c1/events").text.contains(r#""status":"complete""#));
}

#[test]
fn a_long_call_is_read_again_after_its_rest_and_finishes_once() {
    let (callmem, receiver) = (webhooks::callmem(), Receiver::start());
    let hook = webhooks::subscribe(&callmem, &receiver, "/done", &["--event", "conversation.finished"]);
    let server = Server::start(&callmem);
    server.post("/v1/live", &json!({"id": "c1"})).ok();
    // Few words, in enough bytes for a rest of two seconds.
    for text in [format!("Hello.{}", " ".repeat(16 << 10)), "My kettle is broken.".into()] {
        server.append("c1", &json!({"role": "customer", "text": text})).ok();
        assert_eq!(items(&server.settled("c1")["turns"]).last().unwrap()["text"], text);
    }
    server.post("/v1/conversations/c1/assign", &json!({"customer": "ann"})).ok();
    assert_eq!(server.close("c1")["customer"], "ann");
    webhooks::drained(&callmem, &hook);
    let [finished] = webhooks::events(&receiver, "/done").try_into().unwrap();
    assert_eq!(finished[1]["status"], "complete");
}
