//! An issuer's public keys and endpoints, found by discovery and fetched again within bounds.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use callmem_http::{Code, Problem};
use callmem_outbound::{client_for, is_loopback, root_cause};
use jsonwebtoken::{
    DecodingKey,
    jwk::{AlgorithmParameters, Jwk, PublicKeyUse},
};
use reqwest::{RequestBuilder, Url, header::CONTENT_TYPE};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

use crate::SettingsError;

const FRESH_FOR: Duration = Duration::from_secs(10 * 60);
/// How long the keys outlast an issuer that is down.
const TRUSTED_FOR: Duration = Duration::from_secs(24 * 60 * 60);
/// Tokens that name unknown keys cannot have the issuer asked more often than this.
const LEAST_PAUSE: Duration = Duration::from_secs(5);
const TIMEOUT: Duration = Duration::from_secs(5);
const LARGEST_ANSWER: usize = 1 << 20;

#[derive(Clone)]
pub struct Issuer {
    name: Arc<str>,
    http: reqwest::Client,
    known: Arc<Mutex<Known>>,
    /// When the last fetch ended. It is held through each.
    fetching: Arc<tokio::sync::Mutex<Option<Instant>>>,
}

#[derive(Default)]
struct Known {
    keys: Vec<Jwk>,
    endpoints: Option<Endpoints>,
    fetched_at: Option<Instant>,
}

/// For signing in, which an issuer of tokens for programs need not offer.
#[derive(Clone)]
pub struct Endpoints {
    pub authorization: Url,
    pub token: Url,
}

#[derive(Deserialize)]
struct Discovery {
    issuer: String,
    jwks_uri: String,
    authorization_endpoint: Option<String>,
    token_endpoint: Option<String>,
}

#[derive(Deserialize)]
struct KeySet {
    keys: Vec<Value>,
}

impl Issuer {
    pub fn new(name: &str) -> Result<Self, SettingsError> {
        let wrong = |cause| SettingsError(format!("server.oidc.issuer: {cause}"));
        let http = client_for(&secure(name).map_err(wrong)?).timeout(TIMEOUT).build();
        let http = http.map_err(|error| wrong(root_cause(&error)))?;
        Ok(Self { name: name.into(), http, known: Arc::default(), fetching: Arc::default() })
    }

    /// The key with this id or, for a token that names none, the issuer's only one.
    pub async fn key(&self, id: Option<&str>) -> Result<Option<DecodingKey>, Problem> {
        let (found, is_fresh) = {
            let known = self.known();
            (known.find(id), known.is_younger_than(FRESH_FOR))
        };
        if found.is_some() {
            if !is_fresh && self.fetching.try_lock().is_ok() {
                tokio::spawn(self.clone().refresh());
            }
            return Ok(found);
        }
        // In a task, or a caller who hung up each time could have it fetched without pause.
        tokio::spawn(self.clone().refresh()).await.ok();
        let known = self.known();
        match known.is_younger_than(TRUSTED_FOR) {
            true => Ok(known.find(id)),
            false => Err(Code::Unavailable.because("the token issuer's keys cannot be fetched")),
        }
    }

    pub async fn endpoints(&self) -> Result<Endpoints, Problem> {
        if !self.known().is_younger_than(FRESH_FOR) {
            tokio::spawn(self.clone().refresh()).await.ok();
        }
        let unknown =
            || Code::Unavailable.because("the issuer cannot be reached, or names no endpoints for signing in");
        self.known().endpoints.clone().ok_or_else(unknown)
    }

    /// Posts a form, as the client whose id and secret `login` has.
    pub async fn post<T: DeserializeOwned>(
        &self,
        address: Url,
        login: Option<(&str, &str)>,
        form: &[(&str, &str)],
    ) -> Result<T, String> {
        let mut request = self.http.post(address).header(CONTENT_TYPE, "application/x-www-form-urlencoded");
        if let Some((id, secret)) = login {
            let encoded = |text: &str| String::from_iter(form_urlencoded::byte_serialize(text.as_bytes()));
            request = request.basic_auth(encoded(id), Some(encoded(secret)));
        }
        let form = form_urlencoded::Serializer::new(String::new()).extend_pairs(form).finish();
        read(request.body(form)).await
    }

    async fn refresh(self) {
        let mut last = self.fetching.lock().await;
        if last.is_some_and(|at| at.elapsed() < LEAST_PAUSE) {
            return;
        }
        match self.fetch().await {
            Ok(known) => *self.known() = known,
            Err(cause) => tracing::warn!("cannot fetch the keys of {}: {cause}", self.name),
        }
        *last = Some(Instant::now());
    }

    async fn fetch(&self) -> Result<Known, String> {
        let address = format!("{}/.well-known/openid-configuration", self.name.trim_end_matches('/'));
        let Discovery { issuer, jwks_uri, authorization_endpoint, token_endpoint } = self.get(&address).await?;
        if issuer != *self.name {
            return Err(format!("it calls itself {issuer:.200?}"));
        }
        let KeySet { keys } = self.get(&jwks_uri).await?;
        let signs = |key: &Jwk| {
            key.common.public_key_use.as_ref().is_none_or(|usage| *usage == PublicKeyUse::Signature)
                && !matches!(key.algorithm, AlgorithmParameters::OctetKey(_))
        };
        // One key of a kind that is not known does not spoil the rest.
        let keys = keys.into_iter().filter_map(|key| serde_json::from_value(key).ok()).filter(signs).collect();
        let [authorization, token] = [authorization_endpoint, token_endpoint].map(|address| secure(&address?).ok());
        let endpoints = authorization.zip(token).map(|(authorization, token)| Endpoints { authorization, token });
        Ok(Known { keys, endpoints, fetched_at: Some(Instant::now()) })
    }

    async fn get<T: DeserializeOwned>(&self, address: &str) -> Result<T, String> {
        read(self.http.get(secure(address)?)).await
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Known {
    fn is_younger_than(&self, age: Duration) -> bool {
        self.fetched_at.is_some_and(|at| at.elapsed() < age)
    }

    fn find(&self, id: Option<&str>) -> Option<DecodingKey> {
        let is_meant = |key: &&Jwk| id.map_or(self.keys.len() == 1, |id| key.common.key_id.as_deref() == Some(id));
        let key = self.keys.iter().find(is_meant).filter(|_| self.is_younger_than(TRUSTED_FOR))?;
        DecodingKey::from_jwk(key).ok()
    }
}

async fn read<T: DeserializeOwned>(request: RequestBuilder) -> Result<T, String> {
    let failed = |error: reqwest::Error| root_cause(&error);
    let response = request.send().await.and_then(|it| it.error_for_status());
    let (mut response, mut body) = (response.map_err(failed)?, Vec::new());
    while let Some(chunk) = response.chunk().await.map_err(failed)? {
        body.extend_from_slice(&chunk);
        if body.len() > LARGEST_ANSWER {
            return Err("its answer is too long".into());
        }
    }
    serde_json::from_slice(&body).map_err(|error| format!("its answer is not as OpenID Connect has it: {error}"))
}

fn secure(address: &str) -> Result<Url, String> {
    let is_secure = |url: &Url| url.scheme() == "https" || url.scheme() == "http" && is_loopback(url);
    address.parse().ok().filter(is_secure).ok_or_else(|| "the address must be https://, or on loopback".into())
}
