//! From the key, token or cookie that a request bears to its grant.

use std::{num::NonZeroU32, sync::Arc, time::Duration};

use axum::{
    Router,
    extract::{Request, State},
    http::{
        HeaderMap, HeaderValue, Method,
        header::{AUTHORIZATION, CACHE_CONTROL, CONTENT_SECURITY_POLICY, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS},
    },
    middleware::{Next, from_fn_with_state},
    response::Response,
};
use callmem_domain::Tenant;
use callmem_http::{Code, Grant, Limits, Problem, TENANT_HEADER};
use callmem_runtime::Ports;
use governor::{DefaultKeyedRateLimiter, Quota, clock::Clock};

use crate::{
    Invitations, ServerSettings, SettingsError,
    linger::lingering,
    oidc::Oidc,
    secret,
    sessions::{self, Session, SessionRules, Voucher},
};

/// Past this many callers, those who have been idle are forgotten.
const CALLERS_KEPT: usize = 10_000;

pub struct Gate {
    pub(crate) ports: Ports,
    pub(crate) admin: Option<(blake3::Hash, Grant)>,
    pub(crate) oidc: Option<Oidc>,
    pub(crate) sessions: SessionRules,
    pub(crate) invitations: Option<Invitations>,
    rates: Option<DefaultKeyedRateLimiter<(Tenant, String)>>,
    limits: Limits,
}

impl Gate {
    /// `admin_key` has every scope over `tenant`, which is also that of tokens that name none.
    pub fn new(
        ports: Ports,
        settings: &ServerSettings,
        tenant: &Tenant,
        admin_key: Option<&str>,
    ) -> Result<Self, SettingsError> {
        let quota = |rate| Quota::per_second(rate).allow_burst(settings.burst.unwrap_or(rate));
        let url = settings.public_url()?;
        let is_secure = settings.tls_certificate.is_some() || url.as_ref().is_some_and(|url| url.scheme() == "https");
        Ok(Self {
            ports,
            admin: admin_key.map(|key| (secret::hash(key), Grant::full(tenant.clone(), "admin-key"))),
            oidc: Oidc::new(&settings.oidc, url.as_ref(), tenant)?,
            sessions: SessionRules { lasting: Duration::from_secs(settings.session_s.get().into()), is_secure },
            invitations: None,
            rates: NonZeroU32::new(settings.rate).map(quota).map(DefaultKeyedRateLimiter::keyed),
            limits: settings.limits(),
        })
    }

    /// Also lets in, as the admin key, whoever follows one of these links.
    pub fn inviting(self, invitations: Option<Invitations>) -> Self {
        Self { invitations, ..self }
    }

    /// `routes`, refusing every request that bears no valid key, token or cookie, and the routes that give a cookie.
    pub fn before(self, routes: Router) -> Router {
        let gate = Arc::new(self);
        routes.layer(from_fn_with_state(gate.clone(), admit)).merge(sessions::routes(gate))
    }

    /// A request that bears a key is judged by that alone.
    pub(crate) async fn caller(
        &self,
        method: &Method,
        headers: &HeaderMap,
    ) -> Result<(Grant, Option<Session>), Problem> {
        let (grant, session) = match bearer(headers) {
            Some(bearer) => (self.grant_for(&bearer).await?, None),
            None => self.session(method, headers).await.map(|(grant, session)| (grant, Some(session)))?,
        };
        self.count(&grant)?;
        Ok((grant, session))
    }

    pub(crate) async fn key(&self, key: &str) -> Result<Option<(Grant, Voucher)>, Problem> {
        let hash = secret::hash(key);
        Ok(match &self.admin {
            Some((admin, grant)) if *admin == hash => Some((grant.clone(), Voucher::AdminKey)),
            _ if secret::is_key(key) => self.ports.store.api_key_with(&hash.to_hex()).await?.map(|(tenant, key)| {
                (Grant { tenant, actor: key.id, scopes: key.scopes, customer: key.limited_to }, Voucher::StoredKey)
            }),
            _ => None,
        })
    }

    async fn grant_for(&self, bearer: &str) -> Result<Grant, Problem> {
        match (self.key(bearer).await?, &self.oidc) {
            (Some((grant, _)), _) => Ok(grant),
            (None, Some(oidc)) => oidc.grant_for(bearer, &self.ports.keys).await,
            (None, None) => Err(Problem::no_key()),
        }
    }

    pub(crate) fn count(&self, grant: &Grant) -> Result<(), Problem> {
        let Some(rates) = &self.rates else { return Ok(()) };
        if rates.len() > CALLERS_KEPT {
            rates.retain_recent();
        }
        rates.check_key(&(grant.tenant.clone(), grant.actor.clone())).map_err(|until| {
            Problem::put_off("this key is making too many requests", until.wait_time_from(rates.clock().now()))
        })
    }
}

async fn admit(State(gate): State<Arc<Gate>>, request: Request, next: Next) -> Result<Response, Problem> {
    let (mut head, body) = request.map(lingering).into_parts();
    let (grant, session) = gate.caller(&head.method, &head.headers).await?;
    if head.headers.get(TENANT_HEADER).is_some_and(|meant| meant != grant.tenant.as_str()) {
        return Err(Code::Forbidden.because(format!("the key is for the tenant {}", grant.tenant)));
    }
    head.extensions.insert(grant.tenant.clone());
    head.extensions.insert(grant);
    head.extensions.insert(gate.limits);
    let response = next.run(Request::from_parts(head, body)).await;
    Ok(if session.is_some() { private(response) } else { response })
}

/// Nothing of it stays in a browser's cache, where no erasure reaches, or runs as one of the console's pages.
pub(crate) fn private(mut response: Response) -> Response {
    let headers = [
        (CACHE_CONTROL, "no-store"),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (REFERRER_POLICY, "no-referrer"),
        (
            CONTENT_SECURITY_POLICY,
            "default-src 'none'; style-src 'unsafe-inline'; media-src 'self'; frame-ancestors 'none'",
        ),
    ];
    response.headers_mut().extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

fn bearer(headers: &HeaderMap) -> Option<String> {
    let (scheme, bearer) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| bearer.trim().into())
}
