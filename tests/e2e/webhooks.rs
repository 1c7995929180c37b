//! Events, as a receiver on the loopback interface gets them.

use jiff::{Timestamp, ToSpan};
use serde_json::{Value, json};

use crate::{
    harness::{Callmem, call, each, items},
    receiver::{Post, Receiver, eventually},
    server::Server,
};

const MOVED: [&str; 2] = ["How can I help?", "I have moved. My new address is 12 Mill Lane, York."];

pub fn callmem() -> Callmem {
    Callmem::new().with("CALLMEM_WEBHOOKS_ALLOW", "[127.0.0.0/8]")
}

impl Callmem {
    /// However old the call is, it is told of.
    pub fn ingest_aloud(&self, call: Value) {
        self.write_calls("call.json", [call]);
        self.one(&["ingest", "call.json", "--notify=all"]);
    }
}

/// Gives the webhook's id.
pub fn subscribe(callmem: &Callmem, receiver: &Receiver, path: &str, options: &[&str]) -> String {
    let added = callmem.one(&[&["webhooks", "add", &format!("{}{path}", receiver.url)], options].concat());
    added["id"].as_str().unwrap().into()
}

/// A process that only sends.
pub fn notifier(callmem: &Callmem) -> Server {
    Server::run(&mut callmem.command(&["serve", "--role", "notifier", "--listen", "127.0.0.1:0"]))
}

/// Waits until nothing more is due to the webhook, and gives it.
pub fn drained(callmem: &Callmem, id: &str) -> Value {
    eventually(|| callmem.lines(&["webhooks", "list"]).into_iter().find(|it| it["id"] == id && it["pending"] == 0))
}

/// The type and data of each event, in the order that they happened.
pub fn events(receiver: &Receiver, path: &str) -> Vec<Value> {
    let mut bodies = Vec::from_iter(receiver.posts(path).iter().map(Post::json));
    bodies.sort_by_key(|body| body["timestamp"].as_str().unwrap().parse::<Timestamp>().unwrap());
    bodies.iter().map(|body| json!([body["type"], body["data"]])).collect()
}

fn finished(conversation: &str, revision: u32) -> Value {
    let data = json!({"conversation": conversation, "customer": "ann", "revision": revision, "status": "complete"});
    json!(["conversation.finished", data])
}

fn changed(conversation: &Value) -> Value {
    json!(["fact.changed", {"conversation": conversation, "customer": "ann"}])
}

pub fn days_ago(days: i32, mut call: Value) -> Value {
    call["started_at"] = json!(Timestamp::now() - (24 * days).hours());
    call
}

#[test]
fn each_change_is_told_once_to_those_who_asked() {
    let (callmem, receiver) = (callmem(), Receiver::start());
    let all = subscribe(&callmem, &receiver, "/all", &[]);
    let some = subscribe(&callmem, &receiver, "/some", &["--event", "conversation.finished"]);
    subscribe(&callmem, &receiver, "/others", &["--tenant", "other"]);
    let _racing = [notifier(&callmem), notifier(&callmem)];
    let fact = |key: &str| callmem.lines(&["facts", "ann"]).into_iter().find(|fact| fact["key"] == key).unwrap();

    callmem.ingest_aloud(days_ago(3, call("c1", "ann", &MOVED)));
    callmem.write_calls("again.json", [days_ago(2, call("c2", "ann", &MOVED))]);
    callmem.one(&["ingest", "again.json"]);
    callmem.one(&["ingest", "again.json"]);
    callmem.write_calls("other.json", [days_ago(2, call("c2", "ann", &["Your number?", "It's 415 555 0132."]))]);
    callmem.one(&["ingest", "other.json", "--replace"]);
    let note = callmem.one(&["remember", "ann", "Her email is ann@example.com."]);
    callmem.one(&["remember", "ann", "Her email is ann@example.com."]);
    let corrected = callmem.one(&["correct", "ann", fact("phone")["id"].as_str().unwrap(), "415 555 0199"]);
    callmem.one(&["reject", "ann", fact("address")["id"].as_str().unwrap()]);
    drained(&callmem, &all);
    drained(&callmem, &some);
    callmem.one(&["assign", "c2", "--customer", "bob"]);
    callmem.one(&["customers", "merge", "bob", "ann"]);
    callmem.one(&["customers", "unmerge", "bob"]);
    drained(&callmem, &all);

    let (c1, c2, correction) = (json!("c1"), json!("c2"), &corrected["evidence"][0]["conversation"]);
    let calls = [changed(&c1), finished("c1", 1), finished("c2", 1), changed(&c2), finished("c2", 2)];
    let people = [changed(&note["id"]), changed(correction), changed(&c1)];
    // Ann's facts stay as they were through all three, since she has corrected all that c2 says.
    let bobs = vec![json!(["fact.changed", {"conversation": c2, "customer": "bob"}]); 3];
    assert_eq!(events(&receiver, "/all"), [&calls[..], &people, &bobs].concat());
    assert_eq!(events(&receiver, "/some"), [finished("c1", 1), finished("c2", 1), finished("c2", 2)]);
    assert!(receiver.posts("/others").is_empty());

    let post = receiver.posts("/all").into_iter().find(|post| post.json()["data"]["conversation"] == "c1").unwrap();
    let id = post.headers["webhook-id"].to_str().unwrap();
    assert_eq!(callmem.one(&["webhooks", "event", id]), post.json());
    assert!(callmem.error(&["webhooks", "event", id, "--tenant", "other"]).contains("no event"));
    assert!(callmem.error(&["webhooks", "remove", &all, "--tenant", "other"]).contains("no webhook"));
    assert_eq!(callmem.one(&["webhooks", "remove", &all])["secret"], Value::Null);
    assert_eq!(each(&callmem.lines(&["webhooks", "list"]), "id"), [&some]);
}

#[test]
fn a_promise_is_overdue_once_if_it_is_still_owed_whenever_the_webhook_was_added() {
    let (callmem, receiver) = (callmem(), Receiver::start());
    let promise = ["I will refund the 40 dollars to your card tomorrow.", "Thank you."];
    let calls = [("a1", "ann", 5), ("a2", "ann", 5), ("b1", "bob", 5), ("c1", "cy", 0), ("d1", "di", 200)];
    callmem.write_calls("calls.jsonl", calls.map(|(id, customer, days)| days_ago(days, call(id, customer, &promise))));
    callmem.lines(&["ingest", "calls.jsonl", "--notify=all"]);
    let commitment = |customer| callmem.one(&["commitments", customer])["id"].as_str().unwrap().to_owned();
    callmem.one(&["commitments", "bob", "--close", &commitment("bob")]);
    let _notifier = notifier(&callmem);
    let id = subscribe(&callmem, &receiver, "/late", &["--event", "commitment.overdue"]);

    // Once a later promise has been told of, the round that looked at these is over.
    eventually(|| receiver.posts("/late").pop());
    callmem.ingest_aloud(days_ago(5, call("e1", "ed", &promise)));
    eventually(|| events(&receiver, "/late").into_iter().find(|event| event[1]["customer"] == "ed"));
    drained(&callmem, &id);
    let overdue = |customer, conversation| {
        let data = json!({"customer": customer, "conversation": conversation, "commitment": commitment(customer)});
        json!(["commitment.overdue", data])
    };
    assert_eq!(events(&receiver, "/late"), [overdue("ann", "a1"), overdue("ed", "e1")]);
}

#[test]
fn a_live_call_finishes_only_when_it_is_closed() {
    let (callmem, receiver) = (callmem(), Receiver::start());
    let id = subscribe(&callmem, &receiver, "/live", &[]);
    let server = Server::start(&callmem);
    for turn in server.open(&call("c1", "ann", &[MOVED[0], MOVED[1], "Thank you.", "Goodbye."])) {
        server.append("c1", &turn).ok();
        assert_eq!(server.settled("c1")["status"], "open");
    }
    let revision = server.close("c1")["revision"].as_u64().unwrap();
    drained(&callmem, &id);
    assert_eq!(events(&receiver, "/live"), [changed(&json!("c1")), finished("c1", revision as u32)]);
}

#[test]
fn an_erasure_takes_the_deliveries_that_wait_and_is_told_of_by_its_id_alone() {
    let (callmem, receiver) = (callmem(), Receiver::start());
    let id = subscribe(&callmem, &receiver, "/hook", &[]);
    callmem.ingest_aloud(call("c1", "ann", &["Hello.", "Please delete all of my personal data from your systems."]));
    callmem.ingest_aloud(call("c2", "bob", &["Hello.", "Sorry, wrong number."]));
    let request = callmem.one(&["erasures", "list"]);
    let receipt = callmem.one(&["erasures", "approve", request["id"].as_str().unwrap(), "--yes"]);
    let counted = items(&receipt["stores"]).iter().find(|store| store["store"] == "webhooks").unwrap();
    assert_eq!((&counted["removed"], &counted["remaining"]), (&json!(2), &json!(0)));

    let _notifier = notifier(&callmem);
    drained(&callmem, &id);
    let whole = callmem.one(&["erase", "--whole-tenant", "--yes"]);
    drained(&callmem, &id);
    let of = |kind: &str, erasure: &Value| json!([kind, {"erasure": erasure["id"]}]);
    let bobs = json!({"conversation": "c2", "customer": "bob", "revision": 1, "status": "complete"});
    let (asked, done) = (of("erasure.requested", &request), [&receipt, &whole].map(|it| of("erasure.finished", it)));
    assert_eq!(events(&receiver, "/hook"), [&[asked, json!(["conversation.finished", bobs])][..], &done].concat());
}

#[test]
fn a_failing_receiver_is_retried_and_shown_and_holds_up_no_other() {
    let (receiver, proxy) = (Receiver::start(), Receiver::start());
    let callmem = callmem().with("CALLMEM_WEBHOOKS_RETRY_AFTER_S", "[0, 0]").with("CALLMEM_WEBHOOKS_TIMEOUT_S", "255");
    let only = ["--event", "conversation.finished"];
    let [slow, moved, down] = ["/slow", "/moved", "/down"].map(|path| subscribe(&callmem, &receiver, path, &only));
    callmem.ingest_aloud(call("c1", "ann", &MOVED));
    receiver.answer_with(503);
    let callmem = callmem.with("http_proxy", &proxy.url).with("no_proxy", "").with("NO_PROXY", "");
    let server = notifier(&callmem);

    for (webhook, path, cause) in [(&moved, "/moved", "redirects are not followed"), (&down, "/down", "503")] {
        assert_eq!(drained(&callmem, webhook)["given_up"], 1);
        let (failure, posts) = (callmem.one(&["webhooks", "failures", webhook]), receiver.posts(path));
        assert!(failure["error"].as_str().unwrap().contains(cause) && failure["next_attempt"].is_null(), "{failure}");
        assert_eq!(
            Vec::from_iter(posts.iter().map(|post| post.json()["id"].clone())),
            [&failure["event"]; 3].map(Value::clone)
        );
    }
    receiver.answer_with(204);
    assert_eq!(callmem.one(&["webhooks", "retry", &down]), json!({"retried": 1}));
    assert_eq!((&drained(&callmem, &down)["given_up"], receiver.posts("/down").len()), (&json!(0), 4));

    assert_eq!((receiver.posts("/slow").len(), callmem.lines(&["webhooks", "failures", &slow]).len()), (1, 0));
    assert!(receiver.posts("/elsewhere").is_empty() && proxy.posts("/down").is_empty());
    let metrics = server.get("/metrics").text;
    assert!(metrics.contains(r#"callmem_webhook_attempts_total{outcome="given_up"} 2"#), "{metrics}");
}

#[test]
fn a_wrong_webhook_is_refused_and_a_right_one_is_sealed() {
    let (callmem, receiver) = (Callmem::new(), Receiver::start());
    assert!(callmem.error(&["webhooks", "add", &receiver.url]).contains("webhooks.allow"));
    assert!(callmem.error(&["webhooks", "add", "example.com"]).contains("http:// or https://"));
    assert_eq!(callmem.run(&["webhooks", "add", &receiver.url, "--event", "call.began"]).code, Some(2));

    let callmem = callmem.with("CALLMEM_WEBHOOKS_ALLOW", "127.0.0.1");
    let added = callmem.one(&["webhooks", "add", &format!("{}/zq-marker", receiver.url)]);
    assert!(added["secret"].as_str().unwrap().starts_with("whsec_") && items(&added["events"]).len() == 6);
    assert_eq!(callmem.one(&["webhooks", "list"])["secret"], Value::Null);
    for file in callmem.files("data") {
        assert!(!String::from_utf8_lossy(&std::fs::read(&file).unwrap()).contains("zq-marker"), "{}", file.display());
    }
}
