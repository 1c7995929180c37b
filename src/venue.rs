//! Where a command's work is done: by the services in this process, or by a server.

use std::env;

use anyhow::{Result, anyhow};
use callmem_domain::{Goal, Tenant};
use callmem_http::{Client, Url};
use callmem_runtime::Ports;

use crate::{app::App, args::not_remote};

pub struct Venue {
    pub client: Client,
    pub goal: Goal,
    /// None if the work is a server's.
    pub app: Option<App>,
}

impl Venue {
    /// With `tenant`, the server refuses a key that is another's.
    pub fn server(url: &Url, tenant: Option<&Tenant>, goal: Goal) -> Result<Self> {
        let key = env::var("CALLMEM_API_KEY").ok().filter(|key| !key.trim().is_empty());
        let key = key.ok_or_else(|| anyhow!("--server needs a key in CALLMEM_API_KEY"))?;
        Ok(Self { client: Client::remote(url, key.trim(), tenant)?, goal, app: None })
    }

    pub fn local(&self) -> Result<&App> {
        self.app.as_ref().ok_or_else(|| not_remote("this command acts on the installation itself"))
    }

    /// Whether it stands in for an installation that is not there.
    pub fn is_scratch(&self) -> bool {
        self.app.as_ref().is_some_and(App::is_scratch)
    }

    /// The installation's stores, if this process has them.
    pub fn own_stores(&self) -> Option<&Ports> {
        self.app.as_ref()?.own_stores()
    }

    pub async fn close(self) {
        if let Some(app) = self.app {
            app.close().await;
        }
    }
}

impl From<App> for Venue {
    fn from(app: App) -> Self {
        Self { client: app.client.clone(), goal: app.goal, app: Some(app) }
    }
}

pub fn url(text: &str) -> Result<Url> {
    let is_plain = |url: &Url| {
        ["http", "https"].contains(&url.scheme())
            && (url.username(), url.password(), url.query(), url.fragment()) == ("", None, None, None)
    };
    text.parse().ok().filter(is_plain).ok_or_else(|| anyhow!("write it as http://127.0.0.1:7470 or https://host"))
}
