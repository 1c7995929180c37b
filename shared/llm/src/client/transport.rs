//! Posts JSON to the one address that was configured.

use std::time::{Duration, SystemTime};

use callmem_outbound::{client_for, root_cause};
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderValue};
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
        let timeout = Duration::from_secs_f64(endpoint.timeout_s);
        let http = client_for(address.url())
            .default_headers(headers(endpoint, &address)?)
            .connect_timeout(CONNECT_TIMEOUT.min(timeout))
            .timeout(timeout);
        let unusable = |error| SettingsError::new("url", format!("cannot be used: {}", cause(error)));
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
        Error::Unreachable(cause(error))
    } else if error.is_timeout() {
        Error::TimedOut
    } else {
        Error::Interrupted
    }
}

/// Never with the URL, which may hold a key.
fn cause(error: reqwest::Error) -> String {
    root_cause(&error.without_url())
}
