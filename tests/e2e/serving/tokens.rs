//! OIDC, against an issuer on the loopback interface.

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    sync::{Arc, Mutex},
    thread,
    time::{Duration, Instant},
};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use jsonwebtoken::{Algorithm, EncodingKey, Header, encode, get_current_timestamp};
use rcgen::{KeyPair, PKCS_ECDSA_P256_SHA256};
use reqwest::Method;
use serde_json::{Value, json};

use crate::{
    harness::{Callmem, call, each, items},
    server::{Answer, Server, send},
};

#[derive(Default)]
struct Published {
    keys: Vec<Value>,
    fetches: u64,
}

struct Issuer {
    url: String,
    published: Arc<Mutex<Published>>,
}

impl Issuer {
    fn start() -> Self {
        let socket = TcpListener::bind("127.0.0.1:0").unwrap();
        let issuer = Self { url: format!("http://{}", socket.local_addr().unwrap()), published: Arc::default() };
        let (url, published) = (issuer.url.clone(), issuer.published.clone());
        thread::spawn(move || {
            for mut stream in socket.incoming().flatten() {
                let head = Vec::from_iter(
                    BufReader::new(&stream).lines().map_while(Result::ok).take_while(|it| !it.is_empty()),
                );
                let mut published = published.lock().unwrap();
                let body = if head[0].starts_with("GET /.well-known/openid-configuration ") {
                    json!({"issuer": url, "jwks_uri": format!("{url}/keys")})
                } else {
                    published.fetches += 1;
                    json!({"keys": published.keys})
                };
                write!(stream, "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n{body}").unwrap();
            }
        });
        issuer
    }

    /// Publishes a new key in place of the old, beside one of a kind that nobody knows.
    fn rotate(&self, id: &str) -> EncodingKey {
        let pair = KeyPair::generate_for(&PKCS_ECDSA_P256_SHA256).unwrap();
        let (x, y) = pair.public_key_raw()[1..].split_at(32);
        let key = json!({"kty": "EC", "crv": "P-256", "kid": id, "x": BASE64.encode(x), "y": BASE64.encode(y)});
        let shared = json!({"kty": "oct", "kid": "shared", "k": BASE64.encode("public")});
        self.published.lock().unwrap().keys = vec![json!({"kty": "new"}), shared, key];
        EncodingKey::from_ec_der(&pair.serialize_der())
    }

    /// Sound claims but for `changes`, in which null takes one away.
    fn claims(&self, changes: Value) -> Value {
        let mut claims = json!({
            "iss": self.url, "aud": ["mail", "callmem"], "sub": "kim@example.com", "exp": get_current_timestamp() + 3600,
            "org": {"id": "acme"}, "scope": "openid callmem:read admin",
        });
        claims.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        claims.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        claims
    }
}

fn sign(algorithm: Algorithm, id: &str, key: &EncodingKey, claims: &Value) -> String {
    encode(&Header { kid: Some(id.into()), ..Header::new(algorithm) }, claims, key).unwrap()
}

#[test]
fn a_token_is_let_in_only_as_its_issuer_signed_it() {
    let issuer = Issuer::start();
    let key = issuer.rotate("first");
    let settings = [("ISSUER", &*issuer.url), ("AUDIENCE", "callmem"), ("TENANT_CLAIM", "org.id")];
    let callmem = settings
        .iter()
        .fold(Callmem::new(), |it, (name, value)| it.with(&format!("CALLMEM_SERVER_OIDC_{name}"), value));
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
