//! What the server makes of requests that will not do.

use reqwest::Method;
use serde_json::json;

use crate::{
    harness::Callmem,
    server::{ADMIN_KEY, Server, send},
};

#[test]
fn every_refusal_is_a_problem_document() {
    let callmem = Callmem::new();
    let server = Server::start(&callmem);
    assert_eq!(server.get("/v1/conversations").ok()["conversations"], json!([]));
    let raw = |path, body: Vec<u8>| send(server.request(Method::POST, path).bearer_auth(ADMIN_KEY).body(body));
    for (answer, status, code) in [
        (send(server.request(Method::GET, "/v1/conversations")), 401, "unauthorized"),
        (server.get("/v1/nothing"), 404, "not_found"),
        (server.get("/v1/search"), 405, "method_not_allowed"),
        (server.get("/v1/conversations/a%00b"), 400, "bad_request"),
        (server.get("/v1/conversations/%FF"), 400, "bad_request"),
        (server.get("/v1/conversations/c?wait=99999999999999999999999"), 400, "bad_request"),
        (server.get("/v1/conversations?cursor=-"), 400, "bad_request"),
        (server.get("/v1/costs?since=2026-02-30"), 400, "bad_request"),
        (server.post("/v1/search", &json!({"query": "card", "k": 1e300})), 400, "bad_request"),
        (server.post("/v1/imports", &json!({})), 400, "bad_request"),
        (raw("/v1/search", b"{\"query\": \"\xff\"}".into()), 400, "bad_request"),
        (raw("/v1/search", vec![b'['; 10_000]), 413, "too_large"),
    ] {
        assert_eq!(answer.problem(), (status, code.into()), "{answer:?}");
    }
}
