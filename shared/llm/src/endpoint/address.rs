use reqwest::Url;

use crate::{Api, SettingsError};

/// Where requests are posted. It has no `Debug`, since it may hold a password or a key.
pub(crate) struct Address(Url);

impl Address {
    /// Takes a bare host, a base such as `/v1`, or the whole path. A query is kept.
    pub fn parse(typed: &str, api: Api) -> Result<Self, SettingsError> {
        let bad = |problem: String| SettingsError::new("url", problem);
        let typed = typed.trim();
        if !["http://", "https://"].iter().any(|scheme| typed.to_ascii_lowercase().starts_with(scheme)) {
            return Err(bad("must begin with http:// or https://, as http://127.0.0.1:8080/v1 does".into()));
        }
        let mut url = Url::parse(typed).map_err(|error| bad(format!("is not valid: {error}")))?;
        let base = url.path().trim_end_matches('/');
        let of_api = [Api::OpenAi, Api::Anthropic].into_iter().find(|&api| base.ends_with(route(api)));
        let path = match of_api {
            Some(other) if other != api => {
                return Err(bad(format!("ends in {}, so api must be {other}", route(other))));
            }
            Some(_) => base.to_owned(),
            // An OpenAI-compatible base has its version in it, whatever that is called. Anthropic's has none.
            None if base.is_empty() || api == Api::Anthropic && !base.ends_with("/v1") => {
                format!("{base}/v1{}", route(api))
            }
            None => format!("{base}{}", route(api)),
        };
        url.set_path(&path);
        url.set_fragment(None);
        Ok(Self(url))
    }

    pub fn url(&self) -> &Url {
        &self.0
    }

    pub fn has_credentials(&self) -> bool {
        !self.0.username().is_empty() || self.0.password().is_some()
    }

    pub fn is_azure(&self) -> bool {
        self.host().ends_with(".azure.com") || self.0.query_pairs().any(|(name, _)| name == "api-version")
    }

    fn host(&self) -> &str {
        self.0.host_str().unwrap_or_default().trim_end_matches('.')
    }
}

fn route(api: Api) -> &'static str {
    match api {
        Api::OpenAi => "/chat/completions",
        Api::Anthropic => "/messages",
    }
}
