//! A stand-in OIDC issuer on the loopback interface.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use axum::{
    Json, Router,
    extract::State,
    http::{HeaderMap, StatusCode},
    routing::{get, post},
};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use jsonwebtoken::{Algorithm, EncodingKey, Header, encode, get_current_timestamp};
use rcgen::{KeyPair, PKCS_ECDSA_P256_SHA256};
use reqwest::Url;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tokio::{net::TcpListener, runtime::Runtime};

use crate::harness::Callmem;

pub const CLIENT: &str = "console";
pub const CLIENT_SECRET: &str = "s3cret: 100%";
/// Those two, each form-encoded, and then as basic authentication has them.
const LOGIN: &str = "Basic Y29uc29sZTpzM2NyZXQlM0ErMTAwJTI1";

#[derive(Default)]
pub struct Published {
    keys: Vec<Value>,
    pub fetches: u64,
    /// By code: what was asked for, and the tokens to give for it.
    granted: HashMap<String, (Parameters, Value)>,
}

pub struct Issuer {
    pub url: String,
    pub published: Shared,
    _runtime: Runtime,
}

type Shared = Arc<Mutex<Published>>;
pub type Parameters = HashMap<String, String>;

impl Issuer {
    pub fn start() -> Self {
        let (runtime, published) = (Runtime::new().unwrap(), Shared::default());
        let socket = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}", socket.local_addr().unwrap());
        let discovery = json!({
            "issuer": url, "jwks_uri": format!("{url}/keys"),
            "authorization_endpoint": format!("{url}/authorize?realm=support"), "token_endpoint": format!("{url}/token"),
        });
        let routes = Router::new()
            .route("/.well-known/openid-configuration", get(Json(discovery)))
            .route("/keys", get(keys))
            .route("/token", post(token));
        runtime.spawn(axum::serve(socket, routes.with_state(published.clone())).into_future());
        Self { url, published, _runtime: runtime }
    }

    pub fn trusted_by(&self, callmem: Callmem) -> Callmem {
        let settings = [("ISSUER", &*self.url), ("AUDIENCE", "callmem"), ("TENANT_CLAIM", "org.id")];
        settings.iter().fold(callmem, |it, (name, value)| it.with(&format!("CALLMEM_SERVER_OIDC_{name}"), value))
    }

    /// As if a person had signed in at the address with these parameters. Gives the code for `tokens`.
    pub fn grant(&self, asked: &Parameters, tokens: Value) -> String {
        let code = format!("code {}", fastrand::u64(..));
        self.published.lock().unwrap().granted.insert(code.clone(), (asked.clone(), tokens));
        code
    }

    /// Publishes a new key in place of the old, beside one of a kind that nobody knows.
    pub fn rotate(&self, id: &str) -> EncodingKey {
        let pair = KeyPair::generate_for(&PKCS_ECDSA_P256_SHA256).unwrap();
        let (x, y) = pair.public_key_raw()[1..].split_at(32);
        let key = json!({"kty": "EC", "crv": "P-256", "kid": id, "x": BASE64.encode(x), "y": BASE64.encode(y)});
        let shared = json!({"kty": "oct", "kid": "shared", "k": BASE64.encode("public")});
        self.published.lock().unwrap().keys = vec![json!({"kty": "new"}), shared, key];
        EncodingKey::from_ec_der(&pair.serialize_der())
    }

    /// Sound claims but for `changes`, in which null takes one away.
    pub fn claims(&self, changes: Value) -> Value {
        let mut claims = json!({
            "iss": self.url, "aud": ["mail", "callmem"], "sub": "kim@example.com", "exp": get_current_timestamp() + 3600,
            "org": {"id": "acme"}, "scope": "openid callmem:read admin",
        });
        claims.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        claims.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        claims
    }
}

pub fn sign(algorithm: Algorithm, id: &str, key: &EncodingKey, claims: &Value) -> String {
    encode(&Header { kid: Some(id.into()), ..Header::new(algorithm) }, claims, key).unwrap()
}

pub fn parameters(url: &str) -> Parameters {
    url.parse::<Url>().unwrap().query_pairs().into_owned().collect()
}

async fn keys(State(published): State<Shared>) -> Json<Value> {
    let mut published = published.lock().unwrap();
    published.fetches += 1;
    Json(json!({"keys": published.keys}))
}

async fn token(State(published): State<Shared>, headers: HeaderMap, form: String) -> Result<Json<Value>, StatusCode> {
    let form = parameters(&format!("form:?{form}"));
    let (asked, tokens) = published.lock().unwrap().granted.remove(&form["code"]).ok_or(StatusCode::BAD_REQUEST)?;
    let is_sound = headers["authorization"] == LOGIN
        && form["grant_type"] == "authorization_code"
        && form["redirect_uri"] == asked["redirect_uri"]
        && BASE64.encode(Sha256::digest(&form["code_verifier"])) == asked["code_challenge"];
    is_sound.then_some(Json(tokens)).ok_or(StatusCode::BAD_REQUEST)
}
