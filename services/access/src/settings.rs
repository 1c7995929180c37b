use std::{
    num::{NonZeroU32, NonZeroU64, NonZeroUsize},
    path::PathBuf,
    time::Duration,
};

use callmem_http::{Limits, Url};
use schemars::JsonSchema;
use serde::Deserialize;

/// How `serve` admits requests.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ServerSettings {
    /// A PEM file with the certificate chain. With `tls_key`, the server speaks HTTPS and nothing else.
    pub tls_certificate: Option<PathBuf>,
    /// A PEM file with the certificate's private key.
    pub tls_key: Option<PathBuf>,
    /// The largest body of a request that is not an upload.
    pub max_body_bytes: NonZeroU64,
    /// The largest upload. Each kind of file also has a limit of its own.
    pub max_upload_bytes: NonZeroU64,
    /// How deep the JSON of a request that is not an upload may be nested.
    pub max_nesting: NonZeroUsize,
    /// The largest `limit` of a listing.
    pub max_page_size: NonZeroU32,
    /// Requests a second that one key may make to one process; 0 is no limit.
    pub rate: u32,
    /// How many it may make at once, after a pause. Without it, one second's worth.
    pub burst: Option<NonZeroU32>,
    /// How many pieces of a tenant's work may be waiting before its new calls are put off; 0 is no limit.
    pub max_backlog: u32,
    /// Seconds that a client has to send a request's head, or the next of its body. Idle connections close then too.
    pub client_timeout_s: NonZeroU32,
    /// Seconds that the requests in hand have to finish, once the server is told to stop.
    pub shutdown_s: u32,
    /// Where people open the console, such as `https://calls.example.com`. Signing in with OIDC needs it.
    pub public_url: Option<String>,
    /// Seconds after signing in to the console at which a person has to do so again.
    pub session_s: NonZeroU32,
    pub oidc: OidcSettings,
}

/// Bearer tokens from an OpenID Connect issuer, beside keys.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct OidcSettings {
    /// The issuer's address, exactly as its tokens give it. Without one, no token is let in.
    pub issuer: Option<String>,
    /// What a token's `aud` must hold.
    pub audience: Option<String>,
    /// The claim that names the tenant. Without one, every token is for the server's `--tenant`.
    pub tenant_claim: Option<String>,
    /// The claim that lists scopes, as an array or with spaces between. In any claim's name, dots lead into objects.
    pub scope_claim: String,
    /// What stands before each of callmem's scopes in that claim.
    pub scope_prefix: String,
    /// The claim that, where a token has it, limits the token to one customer.
    pub customer_claim: String,
    /// The console's client at the issuer. With it, people can sign in there.
    pub client_id: Option<String>,
    /// That client's secret, if it has one.
    pub client_secret: Option<String>,
    /// What the console asks the issuer for. By default, `openid profile` and each of callmem's scopes.
    pub request_scope: Option<String>,
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct SettingsError(pub(crate) String);

impl Default for ServerSettings {
    fn default() -> Self {
        let Limits { body_bytes, nesting, page_size, .. } = Limits::default();
        Self {
            tls_certificate: None,
            tls_key: None,
            max_body_bytes: NonZeroU64::new(body_bytes).unwrap_or(NonZeroU64::MIN),
            max_upload_bytes: const { NonZeroU64::new(4100 << 20).unwrap() },
            max_nesting: NonZeroUsize::new(nesting).unwrap_or(NonZeroUsize::MIN),
            max_page_size: NonZeroU32::new(page_size).unwrap_or(NonZeroU32::MIN),
            rate: 1000,
            burst: None,
            max_backlog: 20_000,
            // Longer than the minute for which load balancers keep an idle connection.
            client_timeout_s: const { NonZeroU32::new(75).unwrap() },
            shutdown_s: 15,
            public_url: None,
            session_s: const { NonZeroU32::new(12 * 60 * 60).unwrap() },
            oidc: OidcSettings::default(),
        }
    }
}

impl Default for OidcSettings {
    fn default() -> Self {
        Self {
            issuer: None,
            audience: None,
            tenant_claim: None,
            scope_claim: "scope".into(),
            scope_prefix: "callmem:".into(),
            customer_claim: "callmem_customer".into(),
            client_id: None,
            client_secret: None,
            request_scope: None,
        }
    }
}

impl ServerSettings {
    pub fn limits(&self) -> Limits {
        Limits {
            body_bytes: self.max_body_bytes.get(),
            upload_bytes: self.max_upload_bytes.get(),
            nesting: self.max_nesting.get(),
            page_size: self.max_page_size.get(),
            patience: Some(self.client_timeout()),
            backlog: Some(self.max_backlog).filter(|&most| most > 0),
        }
    }

    pub(crate) fn public_url(&self) -> Result<Option<Url>, SettingsError> {
        let is_origin = |url: &Url| url.as_str() == format!("{}/", url.origin().ascii_serialization());
        let wrong = || SettingsError("server.public_url: write it as https://calls.example.com, with no path".into());
        self.public_url.as_ref().map(|url| url.parse().ok().filter(is_origin).ok_or_else(wrong)).transpose()
    }

    pub(crate) fn client_timeout(&self) -> Duration {
        Duration::from_secs(self.client_timeout_s.get().into())
    }
}
