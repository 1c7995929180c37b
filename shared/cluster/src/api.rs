//! A client of one process's routes.

use std::time::Duration;

use anyhow::{Result, ensure};
use reqwest::blocking::{Client, RequestBuilder};
use serde_json::Value;

use crate::patiently;

pub const KEY: &str = "the-admin-key-of-this-cluster";

#[derive(Clone)]
pub struct Api {
    pub url: String,
    pub key: &'static str,
    pub(crate) port: u16,
    client: Client,
}

impl Api {
    pub(crate) fn at(port: u16) -> Result<Self> {
        callmem_outbound::choose_cryptography();
        let client = Client::builder().no_proxy().tls_certs_only([]).timeout(Duration::from_secs(90)).build()?;
        Ok(Self { url: format!("http://127.0.0.1:{port}"), key: KEY, port, client })
    }

    /// `None` if there is no such thing.
    pub fn get(&self, path: &str) -> Result<Option<Value>> {
        self.send(|| self.client.get(format!("{}{path}", self.url)))
    }

    pub fn post(&self, path: &str, body: &Value) -> Result<Value> {
        Ok(self.send(|| self.client.post(format!("{}{path}", self.url)).json(body))?.unwrap_or_default())
    }

    /// Asked once.
    pub(crate) fn text(&self, path: &str) -> Result<String> {
        Ok(self.client.get(format!("{}{path}", self.url)).send()?.error_for_status()?.text()?)
    }

    /// Sends it again for as long as there is no answer, or the answer is to come back later.
    fn send(&self, request: impl Fn() -> RequestBuilder) -> Result<Option<Value>> {
        let (status, body) = patiently(|| {
            let response = request().bearer_auth(self.key).send()?;
            let (status, body) = (response.status().as_u16(), response.text()?);
            ensure!(![429, 503].contains(&status), "the server answered {status}: {body}");
            Ok((status, body))
        })?;
        ensure!(status < 300 || status == 404, "the server answered {status}: {body}");
        Ok(Some(serde_json::from_str(&body)?).filter(|_| status != 404))
    }
}
