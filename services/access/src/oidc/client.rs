//! The authorization code flow, with PKCE.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use callmem_domain::Scope;
use callmem_http::{Code, Grant, Problem};
use callmem_store::Keyring;
use reqwest::Url;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use strum::VariantArray;

use super::{Oidc, refuse};
use crate::{OidcSettings, SettingsError};

/// Where the issuer sends the browser back to.
pub const CALLBACK: &str = "/console/oidc/callback";
const MAX_NAME_CHARS: usize = 200;

/// The console, as the issuer knows it.
pub struct Client {
    id: String,
    secret: Option<String>,
    callback: String,
    scope: String,
}

/// What ties the steps of one sign-in together.
pub struct Attempt {
    pub state: String,
    pub nonce: String,
    pub verifier: String,
}

#[derive(Deserialize)]
struct Tokens {
    id_token: String,
    access_token: String,
}

impl Client {
    pub fn new(settings: &OidcSettings, server: Option<&Url>) -> Result<Option<Self>, SettingsError> {
        let Some(id) = settings.client_id.clone() else { return Ok(None) };
        let callback = server.and_then(|server| server.join(CALLBACK).ok());
        let callback = callback.ok_or_else(|| SettingsError("server.oidc.client_id needs server.public_url".into()))?;
        let own = Scope::VARIANTS.iter().map(|scope| format!(" {}{scope}", settings.scope_prefix));
        let scope =
            settings.request_scope.clone().unwrap_or_else(|| format!("openid profile{}", String::from_iter(own)));
        Ok(Some(Self { id, secret: settings.client_secret.clone(), callback: callback.into(), scope }))
    }
}

impl Oidc {
    pub fn signs_in(&self) -> bool {
        self.client.is_some()
    }

    /// Where a browser goes to sign in.
    pub async fn address_for(&self, attempt: &Attempt) -> Result<Url, Problem> {
        let client = self.client.as_ref().ok_or_else(Problem::no_key)?;
        let mut address = self.issuer.endpoints().await?.authorization;
        address.query_pairs_mut().extend_pairs([
            ("response_type", "code"),
            ("client_id", &client.id),
            ("redirect_uri", &client.callback),
            ("scope", &client.scope),
            // Some issuers give a token for no audience unless they are asked; the others pass over this.
            ("audience", self.settings.audience.as_deref().unwrap_or_default()),
            ("state", &attempt.state),
            ("nonce", &attempt.nonce),
            ("code_challenge", &BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(&attempt.verifier))),
            ("code_challenge_method", "S256"),
        ]);
        Ok(address)
    }

    /// The person's name, from the ID token, and what the access token would be granted if a request bore it.
    pub async fn redeem(&self, code: &str, attempt: &Attempt, keys: &Keyring) -> Result<(Grant, String), Problem> {
        let Client { id, secret, callback, .. } = self.client.as_ref().ok_or_else(Problem::no_key)?;
        let form = [
            ("grant_type", "authorization_code"),
            ("code", code),
            ("client_id", id),
            ("redirect_uri", callback),
            ("code_verifier", &attempt.verifier),
        ];
        let (address, login) = (self.issuer.endpoints().await?.token, secret.as_deref().map(|secret| (&**id, secret)));
        let tokens = self.issuer.post(address, login, &form).await;
        let Tokens { id_token, access_token } =
            tokens.map_err(|cause| Code::Unauthorized.because(format!("the code was not redeemed: {cause}")))?;

        let person = self.verified(&id_token, id).await?;
        if person["nonce"] != attempt.nonce || person.get("azp").is_some_and(|party| party != id) {
            return Err(refuse("is for another sign-in"));
        }
        let name = ["name", "preferred_username", "email", "sub"].iter().find_map(|claim| person[claim].as_str());
        let name = name.unwrap_or_default().chars().take(MAX_NAME_CHARS).collect();
        Ok((self.grant_for(&access_token, keys).await?, name))
    }
}
