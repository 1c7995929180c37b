//! Every operation of the served OpenAPI document, aimed at Ann's data by callers who must not reach it.

mod requests;

use requests::{Aim, Attempt, attempts};
use reqwest::Method;
use serde_json::json;

use crate::{
    harness::{Callmem, call},
    server::{ADMIN_KEY, ALL_SCOPES, Answer, Server, send},
};

const SCOPES: [&str; 5] = ["ingest", "read", "write", "erase", "admin"];
const OPEN: [&str; 5] = ["/healthz", "/metrics", "/openapi.json", "/readyz", "/v1/session"];
/// Words that only Ann's call and the tenant's document have, and that no request repeats.
const ANNS: [&str; 2] = ["Quimby", "Larkspur"];
const TENANTS: &str = "zeppelin";
/// What these give changes as the walk itself goes on.
const RESTLESS: [&str; 7] =
    ["/v1/erasure-log", "/v1/audit", "/v1/audit/verify", "/v1/costs", "/v1/doctor", "/v1/overview", "/v1/customers"];

fn shows(answer: &Answer, words: &[&str]) -> bool {
    words.iter().any(|word| answer.text.contains(word))
}

fn fill(callmem: &Callmem) {
    let mut anns = call(
        requests::CONVERSATION,
        requests::CUSTOMER,
        &[
            "Who am I speaking to?",
            "My name is Ann Quimby, and my address is 12 Larkspur Lane, York. My email is ann@example.com.",
            "I'll send you a new card tomorrow.",
        ],
    );
    anns["identifiers"] = json!({"phone": requests::PHONE});
    callmem.write_calls("calls.jsonl", [anns, call("call-of-bob", "bob", &["Hello.", "What is my address?"])]);
    callmem.lines(&["ingest", "calls.jsonl"]);
    callmem.write("travel.md", "# Travel\n\nWe insure any address, and any zeppelin.\n");
    callmem.lines(&["knowledge", "add", "travel.md"]);
}

#[test]
fn no_route_gives_or_changes_what_its_caller_may_not_reach() {
    let callmem = Callmem::new();
    fill(&callmem);
    let lacking = SCOPES.map(|lacked| {
        let others = Vec::from_iter(SCOPES.into_iter().filter(|&scope| scope != lacked));
        (lacked, callmem.key(&["--scope", &others.join(",")]))
    });
    let (bob, outsider) =
        (callmem.key(&[ALL_SCOPES, "--customer", "bob"]), callmem.key(&[ALL_SCOPES, "--tenant", "acme"]));
    let server = Server::start(&callmem);
    let (mut guarded, mut open) = attempts(&server).into_iter().partition::<Vec<_>, _>(|it| it.scope.is_some());
    open.sort_by(|a, b| a.path.cmp(&b.path));
    open.dedup_by(|a, b| a.path == b.path);
    assert_eq!(Vec::from_iter(open.iter().map(|it| &it.path)), OPEN);
    assert_eq!(send(server.request(Method::POST, "/mcp")).status, 401);
    // Reads go first, or the outsider would find what they had themselves just made.
    guarded.sort_by_key(|attempt| (attempt.method != Method::GET, attempt.method == Method::DELETE));

    let is_watched = |it: &&Attempt| {
        let is_of_ann_or_tenant = it.aim == Aim::Id || !it.takes_limited_keys;
        it.method == Method::GET && is_of_ann_or_tenant && !RESTLESS.contains(&&*it.template)
    };
    let state =
        || Vec::from_iter(guarded.iter().filter(is_watched).map(|it| (&it.path, it.timeless(&server, ADMIN_KEY))));
    let before = state();

    for attempt in &guarded {
        let status = |key| attempt.send(&server, key).problem().0;
        assert_eq!([status(None), status(Some("cm_unknown"))], [401, 401], "{attempt}");
        let (_, key) = lacking.iter().find(|(lacked, _)| attempt.scope.as_deref() == Some(lacked)).unwrap();
        assert_eq!(status(Some(key)), 403, "{attempt}");

        let answer = attempt.send(&server, Some(&outsider));
        assert!(answer.status < 500 && !shows(&answer, &[ANNS[0], ANNS[1], TENANTS]), "{attempt}: {answer:?}");
        if attempt.has_id_in_path && attempt.method == Method::GET {
            assert_eq!(answer.status, 404, "{attempt}: {answer:?}");
        }

        let answer = attempt.send(&server, Some(&bob));
        assert!(answer.status < 500 && !shows(&answer, &ANNS), "{attempt}: {answer:?}");
        if !attempt.takes_limited_keys {
            assert_eq!(answer.status, 403, "{attempt}");
        } else if attempt.aim == Aim::Id {
            assert!((400..500).contains(&answer.status), "{attempt}: {answer:?}");
        }
    }
    for (before, after) in before.iter().zip(state()) {
        assert_eq!(*before, after);
    }

    // The same requests do reach Ann's data for a key that may, so it was not their form that failed them.
    let reads = guarded.iter().filter(|attempt| attempt.scope.as_deref() == Some("read"));
    let reached =
        Vec::from_iter(reads.filter(|it| shows(&it.send(&server, Some(ADMIN_KEY)), &ANNS)).map(|it| &it.template));
    for path in ["/v1/conversations/{id}", "/v1/customers/{id}/facts", "/v1/search", "/v1/context"] {
        assert!(reached.iter().any(|it| *it == path), "{path} is not among {reached:?}");
    }
    for attempt in &guarded {
        let answer = attempt.send(&server, Some(ADMIN_KEY));
        assert!(answer.status < 500 && ![401, 403].contains(&answer.status), "{attempt}: {answer:?}");
    }
}
