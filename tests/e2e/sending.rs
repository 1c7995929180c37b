//! Sending calls to the server, once each, and picking up their callers.

use std::{fs, thread};

use callmem_domain::{Details, Status};
use callmem_http::{Client, ImportOptions, briefs::Lookup};
use futures::{StreamExt, TryStreamExt, stream};
use reqwest::Method;
use serde_json::{Value, json};

use crate::{
    harness::{Callmem, call, each, example, has_record, items},
    server::{ADMIN_KEY, Server, send},
};

const CALLS: &str = "/v1/conversations";

#[test]
fn a_call_is_taken_as_json_or_as_a_form_in_any_order() {
    let callmem = Callmem::new();
    let server = Server::start(&callmem);
    let accepted = server.post(CALLS, &call("c1", "ann", &["Your number?", "Call me on 415 555 0132."]));
    assert_eq!(
        (accepted.status, &accepted.json()["id"], &accepted.json()["status"]),
        (202, &json!("c1"), &json!("queued"))
    );
    assert!(has_record(&server.settled("c1"), "phone", "value", "+14155550132"));

    let other = call("c1", "ann", &["Goodbye."]);
    assert_eq!(server.post(CALLS, &other).problem(), (409, "conflict".into()));
    let file = other.to_string();
    let parts =
        [("started_at", &b""[..]), ("file", file.as_bytes()), ("replace", b"on"), ("metadata", br#"{"queue": 7}"#)];
    send(server.form(CALLS, &parts)).ok();
    let replaced = server.settled("c1");
    assert_eq!((&replaced["revision"], &replaced["metadata"]["queue"]), (&json!(2), &json!(7)));

    let sound = fs::read(example("lost-card.mp3")).unwrap();
    let many = fs::read(example("two-calls.jsonl")).unwrap();
    for (parts, status) in [
        (&[("file", &sound[..]), ("costumer", b"bob")][..], 400),
        (&[("file", &sound), ("file", &sound)], 400),
        (&[("file", &sound), ("started_at", b"Monday")], 422),
        (&[("customer", b"bob")], 400),
        (&[("file", &many)], 422),
        (&[("file", b"")], 422),
    ] {
        assert_eq!(send(server.form(CALLS, parts)).problem().0, status);
    }
    assert!(callmem.files("data/blobs").is_empty(), "what is refused is not kept");

    send(server.form(CALLS, &[("id", b"c2"), ("file", &sound), ("customer", b"bob")])).ok();
    let heard = server.get("/v1/conversations/c2").ok();
    assert_eq!((&heard["customer"], &heard["source"]), (&json!("bob"), &json!("monday.bin")));
}

#[test]
fn a_request_with_an_idempotency_key_is_done_once() {
    let callmem = Callmem::new();
    let server = Server::start(&callmem);
    server.post("/v1/live", &json!({"id": "live", "customer": "ann"})).ok();
    let words = json!({"turns": [{"role": "customer", "text": "Hello."}]});
    for (path, body, other) in [
        (CALLS, call("c1", "ann", &["Hello."]), call("c2", "ann", &["Hello."])),
        ("/v1/customers/ann/notes", json!({"text": "Is deaf."}), json!({"text": "Is blind."})),
        ("/v1/live", json!({"customer": "ann"}), json!({"customer": "bob"})),
        ("/v1/conversations/live/turns", words, json!({"turns": [{"text": "Bye."}]})),
    ] {
        let once = || server.post_once(path, path, &body).ok();
        let answers = thread::scope(|scope| [(); 4].map(|()| scope.spawn(once)).map(|it| it.join().unwrap()));
        server.settled(answers[0]["id"].as_str().unwrap());
        let again = once();
        assert!(answers.iter().all(|answer| *answer == again), "{path}: {answers:?}");
        assert_eq!(server.post_once(path, path, &other).problem(), (422, "key_reused".into()));
    }
    assert_eq!(items(&server.settled("live")["turns"]).len(), 1);
    assert_eq!(callmem.rows()["Store/conversations"], 4);

    let import = |file: &[u8]| send(server.form("/v1/imports", &[("file", file)]).header("Idempotency-Key", "import"));
    let file = fs::read(example("two-calls.jsonl")).unwrap();
    let first = import(&file).text;
    assert_eq!((first.matches("\"unchanged\":false").count(), import(&file).text), (2, first));
    assert_eq!(import(br#"{"turns": [{"text": "Hi."}]}"#).problem(), (422, "key_reused".into()));
    assert_eq!(server.post_once(&"k".repeat(256), "/v1/live", &json!({})).problem().0, 400);
}

#[test]
fn progress_is_told_while_another_process_does_the_work() {
    let callmem = Callmem::new();
    let api = Server::without_workers(&callmem);
    assert_eq!(api.get("/v1/conversations/c1/events").problem().0, 404);
    api.post(CALLS, &call("c1", "ann", &["Hello."])).ok();
    let stream = api.request(Method::GET, "/v1/conversations/c1/events").bearer_auth(ADMIN_KEY).send().unwrap();
    assert_eq!(stream.headers()["content-type"], "text/event-stream");

    callmem.ingest(call("c1", "ann", &["Hello."]));
    let text = stream.text().unwrap();
    let told =
        Vec::from_iter(text.lines().filter_map(|line| serde_json::from_str::<Value>(line.strip_prefix("data:")?).ok()));
    assert_eq!(told[0], json!({"status": "queued", "stage": "transcript.ready", "parts_left": 1, "revision": 1}));
    assert_eq!(told.last(), Some(&json!({"status": "complete", "stage": null, "parts_left": 0, "revision": 1})));
}

#[test]
fn a_number_gives_the_brief_of_its_one_holder() {
    let callmem = Callmem::new();
    let server = Server::start(&callmem);
    let look_up = |caller: Value| server.post("/v1/customers/lookup", &caller).ok();
    let from = |id, customer, phone: &str, said| {
        let mut call = call(id, customer, &["How can I help?", said]);
        call["identifiers"] = json!({"phone": phone, "email": format!("{customer}@example.com")});
        server.store(&call);
    };
    from("c1", "ann", "+14155550132", "My name is Marisol Okafor, and I live at 12 Mill Lane, York.");
    from("c2", "bob", "+14155550177", "My phone number is 415 555 0188.");
    from("c3", "cy", "+14155550177", "Hello.");

    let brief = server.get("/v1/customers/ann/brief").ok();
    assert!(brief["text"].as_str().unwrap().contains("Mill Lane"), "{brief}");
    for caller in [json!({"phone": "(415) 555-0132"}), json!({"email": "Ann@Example.com", "verified": true})] {
        assert_eq!(look_up(caller), json!({"known": true, "customers": ["ann"], "brief": brief}));
    }
    assert_eq!(look_up(json!({"phone": "4155550188"}))["brief"]["customer"], "bob");
    assert_eq!(
        look_up(json!({"phone": "+14155550177"})),
        json!({"known": true, "customers": ["bob", "cy"], "brief": null})
    );
    for phone in [json!("+14155550199"), json!("anonymous"), json!("+266696687"), json!(""), json!(null)] {
        assert_eq!(look_up(json!({"phone": phone})), json!({"known": false, "customers": [], "brief": null}));
    }

    let unverified = look_up(json!({"phone": "+14155550132", "verified": false}));
    assert_eq!((&unverified["known"], &unverified["brief"]["calls"]), (&json!(true), &json!(1)));
    for value in each(items(&brief["facts"]), "value").into_iter().chain(["Marisol", "Mill", "c1"]) {
        assert!(!unverified.to_string().contains(value), "{value} is in {unverified}");
    }
}

#[test]
fn a_limited_key_sends_as_its_customer_and_cannot_tell_what_others_have() {
    let callmem = Callmem::new();
    let server = Server::start(&callmem);
    let bobs = server.store(&call("taken", "bob", &["Hello."]));
    let key = callmem.key(&["--scope", "ingest", "--scope", "read", "--customer", "ann"]);
    let request = |path| server.request(Method::POST, path).bearer_auth(&key);
    let post = |path, body: Value| send(request(path).json(&body));

    let [taken, free] = ["taken", "free"].map(|id| {
        let mut accepted = post("/v1/conversations?replace=true", call(id, "ann", &["Goodbye."])).ok();
        let id = accepted["id"].take();
        assert_eq!(server.settled(id.as_str().unwrap())["customer"], "ann");
        accepted
    });
    assert_eq!((taken, server.settled("taken")), (free, bobs));
    assert_eq!(post(CALLS, call("free", "ann", &["Goodbye."])).ok()["unchanged"], true);
    for path in [CALLS, "/v1/live"] {
        let [known, unknown] = ["bob", "nobody"].map(|customer| {
            let mut body = json!({"customer": customer});
            if path == CALLS {
                body["turns"] = json!([{"text": "Hello."}]);
            }
            post(path, body)
        });
        assert_eq!((known.status, known.text), (404, unknown.text));
    }

    server.post_once("used", "/v1/live", &json!({"id": "bobs", "customer": "bob"})).ok();
    let claiming = json!({"identifiers": {"phone": "+14155550132"}});
    let opened = send(request("/v1/live").header("Idempotency-Key", "used").json(&claiming)).ok();
    assert_eq!(server.settled(opened["id"].as_str().unwrap())["customer"], "ann");
    assert_eq!(server.post("/v1/customers/lookup", &json!({"phone": "+14155550132"})).ok()["known"], false);
    assert_eq!(post("/v1/conversations/bobs/turns", json!({"turns": [{"text": "Hi."}]})).problem().0, 404);
    assert_eq!(post("/v1/conversations/bobs/close", json!({})).problem().0, 404);
}

#[test]
fn the_client_sends_a_call_follows_it_until_it_goes_and_picks_up_its_caller() {
    let callmem = Callmem::new();
    let server = Server::start(&callmem);
    let client = Client::remote(&server.url.parse().unwrap(), ADMIN_KEY, None).unwrap();
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let mut sent = call("c1", "ann", &["Hello."]);
    sent["identifiers"] = json!({"phone": "+14155550132"});
    let live = runtime.block_on(async {
        client.send_call(&ImportOptions::default(), stream::iter([Ok(sent.to_string().into())])).await.unwrap();
        let told: Vec<_> = client.progress("c1").await.unwrap().try_collect().await.unwrap();
        assert_eq!(told.last().unwrap().status, Status::Complete);
        let caller = Lookup { phone: Some("415 555 0132".into()), ..Lookup::default() };
        assert_eq!(client.look_up(&caller).await.unwrap().customers, ["ann"]);
        client.open_call(&Details { id: Some("c2".into()), ..Details::default() }).await.unwrap();
        client.progress("c2").await.unwrap()
    });
    let entry = callmem.lines(&["audit", "list", "--customer", "ann"]).pop().unwrap();
    assert_eq!(entry["operation"], "POST /v1/customers/lookup");

    server.post("/v1/erasures", &json!({"conversation": "c2"})).ok();
    let last = runtime.block_on(live.collect::<Vec<_>>()).pop();
    assert_eq!(last.unwrap().unwrap_err().status, 404);
}
