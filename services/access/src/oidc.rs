//! Bearer tokens from an OpenID Connect issuer.

mod client;
mod issuer;

use callmem_domain::Tenant;
use callmem_http::{Code, Grant, Problem, Url};
use callmem_store::Keyring;
use client::Client;
pub use client::{Attempt, CALLBACK};
use issuer::Issuer;
use jsonwebtoken::{Algorithm::*, Validation, decode, decode_header, errors::ErrorKind};
use serde_json::Value;

use crate::{OidcSettings, SettingsError};

pub struct Oidc {
    issuer: Issuer,
    client: Option<Client>,
    validation: Validation,
    settings: OidcSettings,
    tenant: Tenant,
}

impl Oidc {
    /// `server` is where people open the console.
    pub fn new(settings: &OidcSettings, server: Option<&Url>, tenant: &Tenant) -> Result<Option<Self>, SettingsError> {
        let issuer = match (&settings.issuer, &settings.audience) {
            (None, None) if settings.client_id.is_none() => return Ok(None),
            (Some(issuer), Some(_)) => issuer,
            _ => return Err(SettingsError("server.oidc.issuer and server.oidc.audience must be set together".into())),
        };
        let mut validation = Validation::default();
        validation.set_issuer(&[issuer]);
        validation.set_required_spec_claims(&["iss", "aud", "sub", "exp"]);
        validation.validate_nbf = true;
        let (issuer, client) = (Issuer::new(issuer)?, Client::new(settings, server)?);
        Ok(Some(Self { issuer, client, validation, settings: settings.clone(), tenant: tenant.clone() }))
    }

    pub fn issuer_name(&self) -> &str {
        self.settings.issuer.as_deref().unwrap_or_default()
    }

    pub async fn grant_for(&self, token: &str, keys: &Keyring) -> Result<Grant, Problem> {
        let claims = self.verified(token, self.settings.audience.as_deref().unwrap_or_default()).await?;
        let OidcSettings { tenant_claim, scope_claim, scope_prefix, customer_claim, .. } = &self.settings;
        let tenant = match tenant_claim {
            Some(name) => {
                text(&claims, name)?.and_then(|it| it.parse().ok()).ok_or_else(|| refuse("names no tenant"))?
            }
            None => self.tenant.clone(),
        };
        let words: Vec<&str> = match claim(&claims, scope_claim) {
            Some(Value::String(words)) => words.split_whitespace().collect(),
            Some(Value::Array(words)) => words.iter().filter_map(Value::as_str).collect(),
            _ => Vec::new(),
        };
        let scopes = words.iter().filter_map(|word| word.strip_prefix(scope_prefix)?.parse().ok()).collect();

        let hashes = keys.hashes(&tenant).await?;
        // A subject is often an e-mail address.
        let subject = hashes.fingerprint(format!("subject {}", text(&claims, "sub")?.unwrap_or_default()).as_bytes());
        let customer = text(&claims, customer_claim)?.map(|id| hashes.customer(&id));
        Ok(Grant { tenant, actor: format!("token-{subject}"), scopes, customer })
    }

    async fn verified(&self, token: &str, audience: &str) -> Result<Value, Problem> {
        let header = decode_header(token).map_err(|_| Problem::no_key())?;
        // With these, whoever knows the public key could sign.
        if matches!(header.alg, HS256 | HS384 | HS512) {
            return Err(refuse("is not signed with a private key"));
        }
        let key =
            self.issuer.key(header.kid.as_deref()).await?.ok_or_else(|| refuse("is signed with an unknown key"))?;
        let mut validation = self.validation.clone();
        validation.set_audience(&[audience]);
        validation.algorithms = vec![header.alg];
        decode(token, &key, &validation).map(|token| token.claims).map_err(|error| match error.kind() {
            ErrorKind::ExpiredSignature => refuse("has expired"),
            ErrorKind::ImmatureSignature => refuse("is not valid yet"),
            ErrorKind::InvalidIssuer => refuse("is from another issuer"),
            ErrorKind::InvalidAudience => refuse("is for another audience"),
            ErrorKind::MissingRequiredClaim(name) => refuse(&format!("has no `{name}`")),
            _ => refuse("does not verify"),
        })
    }
}

/// A name may itself hold dots, as one that is an address does.
fn claim<'a>(claims: &'a Value, name: &str) -> Option<&'a Value> {
    claims.get(name).or_else(|| name.split('.').try_fold(claims, |within, part| within.get(part)))
}

/// A claim that is there but is no id is refused: passing over it would lift a limit.
fn text(claims: &Value, name: &str) -> Result<Option<String>, Problem> {
    match claim(claims, name) {
        None => Ok(None),
        Some(Value::String(text)) => Ok(Some(text.clone())),
        Some(Value::Number(number)) => Ok(Some(number.to_string())),
        Some(_) => Err(refuse(&format!("has a `{name}` that is not text"))),
    }
}

fn refuse(fault: &str) -> Problem {
    Code::Unauthorized.because(format!("the token {fault}"))
}
