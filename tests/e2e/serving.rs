//! The server: whom it lets in, what it refuses, and what it records.

mod audit;
mod issuer;
mod keys;
mod limits;
mod remote;
mod sessions;
mod tokens;
mod walk;

use std::{env, fs};

use reqwest::Method;
use serde_json::json;

use crate::{
    harness::Callmem,
    server::{ADMIN_KEY, Server, client, send},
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
        (server.get("/v1/conversations?custmer=ann"), 400, "bad_request"),
        (server.get("/v1/conversations/c?wiat=5"), 400, "bad_request"),
        (server.get("/v1/customers?limt=1"), 400, "bad_request"),
        (server.get("/v1/reviews?kind=phone"), 400, "bad_request"),
        (server.get("/v1/costs?since=2026-02-30"), 400, "bad_request"),
        (server.post("/v1/search", &json!({"query": "card", "k": 1e300})), 400, "bad_request"),
        (server.post("/v1/imports", &json!({})), 400, "bad_request"),
        (raw("/v1/search", b"{\"query\": \"\xff\"}".into()), 400, "bad_request"),
        (raw("/v1/search", vec![b'['; 10_000]), 413, "too_large"),
    ] {
        assert_eq!(answer.problem(), (status, code.into()), "{answer:?}");
    }
}

#[test]
fn the_openapi_file_is_current() {
    let (callmem, file) = (Callmem::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/schemas/openapi.json"));
    let server = Server::start(&callmem);
    let served = send(server.request(Method::GET, "/openapi.json"));
    assert_eq!(served.ok()["openapi"], "3.1.0");
    if env::var_os("CALLMEM_TEST_REWRITE").is_some() {
        fs::write(file, &served.text).unwrap();
    }
    let is_current = fs::read_to_string(file).is_ok_and(|kept| kept == served.text);
    assert!(is_current, "schemas/openapi.json is out of date; run this test with CALLMEM_TEST_REWRITE=1");
}

#[test]
fn the_openapi_components_have_plain_names() {
    let callmem = Callmem::new();
    let document = send(Server::without_workers(&callmem).request(Method::GET, "/openapi.json")).ok();
    // Left to itself, schemars numbers the types that share a name.
    for name in document["components"]["schemas"].as_object().unwrap().keys() {
        assert!(name.starts_with(char::is_uppercase) && name.chars().all(char::is_alphabetic), "{name}");
    }
}

#[test]
fn with_a_certificate_it_speaks_only_tls() {
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let callmem = Callmem::new().with("CALLMEM_SERVER_TLS_CERTIFICATE", "certificate.pem");
    callmem.write("certificate.pem", made.cert.pem());
    callmem.write("key.pem", made.signing_key.serialize_pem());
    assert!(callmem.error(&["serve", "--listen", "127.0.0.1:0"]).ends_with("must be set together"));

    let callmem = callmem.with("CALLMEM_SERVER_TLS_KEY", "key.pem");
    let mut server = Server::start(&callmem);
    assert!(server.request(Method::GET, "/healthz").send().is_err(), "nobody vouches for the certificate");
    assert!(server.client.get(server.url.replace("https", "http") + "/healthz").send().is_err());
    server.client =
        client().tls_certs_only([reqwest::Certificate::from_der(made.cert.der()).unwrap()]).build().unwrap();
    assert_eq!(server.get("/v1/conversations").ok()["conversations"], json!([]));

    let remote = server.remote(ADMIN_KEY).with("SSL_CERT_FILE", &callmem.path("certificate.pem").display().to_string());
    assert_eq!(remote.one(&["audit", "verify"])["entries"], 1);
}
