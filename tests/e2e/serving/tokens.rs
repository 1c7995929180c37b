//! OIDC tokens, against an issuer on the loopback interface.

use std::{
    thread,
    time::{Duration, Instant},
};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use jsonwebtoken::{Algorithm, EncodingKey, get_current_timestamp};
use rcgen::{KeyPair, PKCS_ECDSA_P256_SHA256};
use reqwest::Method;
use serde_json::json;

use super::issuer::{Issuer, sign};
use crate::{
    harness::{Callmem, call, each, items},
    server::{Answer, Server, send},
};

#[test]
fn a_token_is_let_in_only_as_its_issuer_signed_it() {
    let issuer = Issuer::start();
    let key = issuer.rotate("first");
    let callmem = issuer.trusted_by(Callmem::new());
    callmem.write_calls("calls.jsonl", [call("c1", "ann", &["Hello."]), call("c2", "bob", &["Hello."])]);
    callmem.lines(&["ingest", "calls.jsonl", "--tenant", "acme"]);
    let (server, began) = (Server::start(&callmem), Instant::now());
    let get = |path, token: &str| send(server.request(Method::GET, path).bearer_auth(token));
    let list = |token: &str| get("/v1/conversations", token);
    let token = |changes| sign(Algorithm::ES256, "first", &key, &issuer.claims(changes));
    let count = |answer: Answer| items(&answer.ok()["conversations"]).len();

    assert_eq!(count(list(&token(json!({})))), 2);
    assert_eq!(count(list(&token(json!({"callmem_customer": "ann"})))), 1);
    assert_eq!(count(list(&token(json!({"org": {"id": "other"}})))), 0);
    assert_eq!(get("/v1/keys", &token(json!({}))).status, 403, "`admin` without the prefix is somebody else's scope");
    assert_eq!(get("/v1/keys", &token(json!({"scope": ["callmem:admin"]}))).status, 200);
    let entries = callmem.lines(&["audit", "list", "--tenant", "acme"]);
    assert!(each(&entries, "actor").last().is_some_and(|actor| actor.starts_with("token-") && !actor.contains("kim")));

    let (now, sound) = (get_current_timestamp(), issuer.claims(json!({})));
    let stranger = EncodingKey::from_ec_der(&KeyPair::generate_for(&PKCS_ECDSA_P256_SHA256).unwrap().serialize_der());
    let unsigned = [json!({"alg": "none"}), sound.clone()].map(|part| BASE64.encode(part.to_string()) + ".").concat();
    let mut refused = vec![
        unsigned,
        sign(Algorithm::ES256, "first", &stranger, &sound),
        sign(Algorithm::HS256, "shared", &EncodingKey::from_secret(b"public"), &sound),
    ];
    refused.extend((0..50).map(|id| sign(Algorithm::ES256, &id.to_string(), &key, &sound)));
    refused.extend(["iss", "aud", "sub", "exp", "org"].map(|claim| token(json!({claim: null}))));
    refused.extend(
        [
            json!({"exp": now - 600}),
            json!({"nbf": now + 600}),
            json!({"aud": "mail"}),
            json!({"iss": format!("{}/other", issuer.url)}),
            json!({"org": {"id": "../acme"}}),
            json!({"callmem_customer": ["ann"]}),
        ]
        .map(token),
    );
    for (at, token) in refused.iter().enumerate() {
        assert_eq!(list(token).problem(), (401, "unauthorized".into()), "{at}");
    }

    let rotated = sign(Algorithm::ES256, "second", &issuer.rotate("second"), &sound);
    let pause = |_| thread::sleep(Duration::from_millis(100));
    assert!((0..600).map(pause).any(|()| list(&rotated).status == 200));
    assert_eq!(list(&token(json!({}))).status, 401);
    assert!(issuer.published.lock().unwrap().fetches <= 1 + began.elapsed().as_secs() / 5);
}
