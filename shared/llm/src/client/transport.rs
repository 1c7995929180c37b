//! Posts JSON to the one address that was configured.

use std::{
    error::Error as _,
    iter,
    time::{Duration, SystemTime},
};

use reqwest::{
    header::{CONTENT_TYPE, HeaderMap, HeaderValue},
    redirect,
};
use serde_json::Value;

use super::retry_after;
use crate::{Api, Endpoint, Error, SettingsError, endpoint::Address, guard::Failure};

const ANTHROPIC_VERSION: &str = "2023-06-01";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// A hundred thousand tokens, escaped, are well under this.
const LARGEST_REPLY: usize = 4 << 20;

pub struct Transport {
    http: reqwest::Client,
    address: Address,
}

pub struct Response {
    pub status: u16,
    headers: HeaderMap,
    /// A body that is not JSON is a string.
    pub body: Value,
}

impl Transport {
    pub fn new(endpoint: &Endpoint) -> Result<Self, SettingsError> {
        let address = Address::parse(&endpoint.url, endpoint.api)?;
        #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but is the program's one provider")]
        let _already_chosen = rustls::crypto::ring::default_provider().install_default();
        let timeout = Duration::from_secs_f64(endpoint.timeout_s);
        let mut http = reqwest::Client::builder()
            .user_agent(concat!("callmem/", env!("CARGO_PKG_VERSION")))
            .default_headers(headers(endpoint, &address)?)
            // A redirect would carry the text, and perhaps the key, to a server that nobody chose.
            .redirect(redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT.min(timeout))
            .timeout(timeout);
        if address.is_loopback() {
            http = http.no_proxy();
            if address.url().scheme() == "http" {
                // Loading the system's certificates takes time, and fails on a machine that has none.
                http = http.tls_certs_only([]);
            }
        }
        let unusable = |error| SettingsError::new("url", format!("cannot be used: {}", innermost(&error)));
        Ok(Self { http: http.build().map_err(unusable)?, address })
    }

    pub async fn post(&self, body: &Value) -> Result<Response, Error> {
        let request = self.http.post(self.address.url().clone()).body(body.to_string());
        let mut response = request.send().await.map_err(explain)?;
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(explain)? {
            if bytes.len() + chunk.len() > LARGEST_REPLY {
                return Err(Error::Oversized);
            }
            bytes.extend_from_slice(&chunk);
        }
        // A local model that is cut off may stop in the middle of a character.
        let text = String::from_utf8_lossy(&bytes);
        let body = serde_json::from_str(&text).unwrap_or_else(|_| text.into());
        Ok(Response { status: response.status().as_u16(), headers: response.headers().clone(), body })
    }
}

impl Response {
    pub fn failure(&self, error: Error) -> Failure {
        // Both providers' own clients obey this header.
        let forbidden = self.headers.get("x-should-retry").is_some_and(|value| value == "false");
        let wait = retry_after::read(&self.headers, SystemTime::now()).filter(|_| error.is_passing());
        Failure { worth_retrying: error.is_passing() && !forbidden, wait, error }
    }
}

fn headers(endpoint: &Endpoint, address: &Address) -> Result<HeaderMap, SettingsError> {
    let mut headers = HeaderMap::new();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    if endpoint.api == Api::Anthropic {
        headers.insert("anthropic-version", HeaderValue::from_static(ANTHROPIC_VERSION));
    }
    let Some(key) = endpoint.key.reveal() else { return Ok(headers) };
    let (name, value) = match endpoint.api {
        Api::Anthropic => ("x-api-key", key.to_owned()),
        Api::OpenAi if address.is_azure() => ("api-key", key.to_owned()),
        Api::OpenAi if address.has_credentials() => {
            return Err(SettingsError::new("key", "cannot be sent along with the user name in the url; drop one"));
        }
        Api::OpenAi => ("authorization", format!("Bearer {key}")),
    };
    let value = HeaderValue::try_from(value).ok().filter(|_| key.is_ascii());
    let mut value = value.ok_or_else(|| SettingsError::new("key", "must be one line of ASCII"))?;
    value.set_sensitive(true);
    headers.insert(name, value);
    Ok(headers)
}

fn explain(error: reqwest::Error) -> Error {
    if error.is_connect() || error.is_builder() {
        Error::Unreachable(innermost(&error))
    } else if error.is_timeout() {
        Error::TimedOut
    } else {
        Error::Interrupted
    }
}

/// The cause that says "connection refused". The error itself is never shown, as it holds the URL.
fn innermost(error: &reqwest::Error) -> String {
    let cause = iter::successors(error.source(), |&cause| cause.source()).last();
    cause.map_or_else(|| "no cause was given".into(), ToString::to_string)
}
