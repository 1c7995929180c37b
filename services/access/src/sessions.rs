//! From the cookie that a request bears to its grant. Sessions are in the store, so any process knows them all.

mod invitation;
mod routes;
mod single_sign_on;

use std::time::Duration;

use axum::{
    http::{HeaderMap, Method},
    response::{IntoResponse, Redirect, Response},
};
use callmem_domain::{Action, AuditOutcome, Deed};
use callmem_http::{CONSOLE, Code, Grant, Problem};
use callmem_store::{self as store, KeyName};
pub use invitation::Invitations;
use jiff::Timestamp;
pub use routes::{operations, routes};

use crate::{
    Gate,
    cookie::{Cookie, Kind, Secret},
};

const CSRF_HEADER: &str = "x-csrf-token";
/// What is derived from the cookie.
const CSRF: &str = "csrf";
const ROW: &str = "row";

/// What let somebody in. Their session ends if the server is started without it.
#[derive(Clone, Copy)]
pub enum Voucher {
    StoredKey,
    AdminKey,
    Issuer,
}

pub struct Session {
    secret: Secret,
    expires_at: Timestamp,
}

impl Gate {
    pub(crate) async fn session(&self, method: &Method, headers: &HeaderMap) -> Result<(Grant, Session), Problem> {
        let secret = self.cookie(Kind::Session, headers).read(headers).ok_or_else(Problem::no_key)?;
        from_own_page(headers)?;
        let is_vouched_for = |(_, row): &(_, store::Session)| {
            let vouchers = [Voucher::StoredKey, Voucher::AdminKey, Voucher::Issuer].into_iter();
            vouchers.filter_map(|voucher| self.vouching(voucher)).any(|words| secret.gives(&words, &row.voucher))
        };
        let found = self.ports.store.session_with(&secret.derive(ROW)).await?.filter(is_vouched_for);
        let (tenant, row) = found.ok_or_else(|| Code::Unauthorized.because("the session has ended; sign in again"))?;
        let has_token = headers.get(CSRF_HEADER).is_some_and(|token| secret.gives(CSRF, token));
        if !has_token && ![Method::GET, Method::HEAD].contains(method) {
            return Err(Code::Forbidden.because("with the cookie, send the session's `csrf` as X-CSRF-Token"));
        }
        let grant = Grant { tenant, actor: row.actor, scopes: row.scopes, customer: row.limited_to };
        Ok((grant, Session { secret, expires_at: store::time(row.expires_at) }))
    }

    /// `operation` says how, for the audit log.
    async fn sign_in(&self, grant: &Grant, voucher: Voucher, name: &str, operation: &str) -> Result<Session, Problem> {
        self.count(grant)?;
        let Grant { tenant, actor, scopes, customer } = grant.clone();
        let (secret, expires_at) = (Secret::generate(), Timestamp::now() + self.sessions.lasting);
        let row = store::Session {
            hash: secret.derive(ROW),
            actor,
            voucher: secret.derive(&self.vouching(voucher).ok_or_else(Problem::no_key)?),
            scopes,
            limited_to: customer,
            expires_at: expires_at.as_microsecond(),
        };
        let sealing = self.ports.keys.get_or_create(&tenant, KeyName::Access).await?;
        let mut tx = self.ports.store.write_api_keys(&tenant).await?;
        tx.add_session(&sealing, &row, name).await?;
        tx.commit().await?;
        self.note(grant, operation).await?;
        Ok(Session { secret, expires_at: store::time(row.expires_at) })
    }

    /// Signs in a browser that came by a link, and sends it on to the console.
    async fn welcome(
        &self,
        headers: &HeaderMap,
        (grant, voucher): (&Grant, Voucher),
        name: &str,
        operation: &str,
    ) -> Result<Response, Problem> {
        let session = self.sign_in(grant, voucher, name, operation).await?;
        let cookie = self.cookie(Kind::Session, headers).set(&session.secret, self.sessions.lasting);
        Ok((cookie, Redirect::to(CONSOLE)).into_response())
    }

    async fn sign_out(&self, grant: &Grant, session: &Session) -> Result<(), Problem> {
        let mut tx = self.ports.store.write_api_keys(&grant.tenant).await?;
        tx.end_session(&session.secret.derive(ROW)).await?;
        tx.commit().await?;
        self.note(grant, "DELETE /v1/session").await
    }

    async fn note(&self, grant: &Grant, operation: &str) -> Result<(), Problem> {
        let (actor, operation, action) = (grant.actor.clone(), operation.into(), Action::Admin);
        let deed = Deed { actor, action, operation, outcome: AuditOutcome::Done, customer: None, conversation: None };
        Ok(self.ports.audit.record(&grant.tenant, vec![deed]).await?)
    }

    fn vouching(&self, voucher: Voucher) -> Option<String> {
        match voucher {
            Voucher::StoredKey => Some("stored key".into()),
            Voucher::AdminKey => self.admin.as_ref().map(|(hash, grant)| format!("admin key {hash} {}", grant.tenant)),
            Voucher::Issuer => self.oidc.as_ref().map(|oidc| format!("issuer {}", oidc.issuer_name())),
        }
    }

    fn cookie(&self, kind: Kind, headers: &HeaderMap) -> Cookie {
        let is_behind_tls = headers.get("x-forwarded-proto").is_some_and(|it| it.as_bytes().starts_with(b"https"));
        Cookie { kind, is_secure: self.sessions.is_secure || is_behind_tls }
    }
}

pub struct SessionRules {
    pub lasting: Duration,
    /// The server is known to be reached over TLS.
    pub is_secure: bool,
}

/// Back to the console, which has words for each cause.
fn turned_away(cause: &str) -> Response {
    Redirect::to(&format!("{CONSOLE}?sign-in={cause}")).into_response()
}

/// SameSite alone would let through a page on another port, or another host of the same site.
fn from_own_page(headers: &HeaderMap) -> Result<(), Problem> {
    let is_own = headers.get("sec-fetch-site").is_none_or(|site| site == "same-origin" || site == "none");
    is_own.then_some(()).ok_or_else(|| Code::Forbidden.because("a session is for the console's own pages"))
}
