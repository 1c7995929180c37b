//! From the key or token that a request bears to its grant.

use std::{num::NonZeroU32, sync::Arc};

use axum::{
    Router,
    extract::{Request, State},
    http::{HeaderMap, header::AUTHORIZATION},
    middleware::{Next, from_fn_with_state},
    response::Response,
};
use callmem_domain::Tenant;
use callmem_http::{Code, Grant, Limits, Problem, TENANT_HEADER};
use callmem_runtime::Ports;
use governor::{DefaultKeyedRateLimiter, Quota, clock::Clock};

use crate::{ServerSettings, SettingsError, linger::lingering, oidc::Oidc, secret};

/// Past this many callers, those who have been idle are forgotten.
const CALLERS_KEPT: usize = 10_000;

pub struct Gate {
    ports: Ports,
    admin: Option<(blake3::Hash, Grant)>,
    oidc: Option<Oidc>,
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
        Ok(Self {
            ports,
            admin: admin_key.map(|key| (secret::hash(key), Grant::full(tenant.clone(), "admin-key"))),
            oidc: Oidc::new(&settings.oidc, tenant)?,
            rates: NonZeroU32::new(settings.rate).map(quota).map(DefaultKeyedRateLimiter::keyed),
            limits: settings.limits(),
        })
    }

    /// `routes`, refusing every request that bears no valid key or token.
    pub fn before(self, routes: Router) -> Router {
        routes.layer(from_fn_with_state(Arc::new(self), admit))
    }

    async fn grant_for(&self, bearer: &str) -> Result<Grant, Problem> {
        let hash = secret::hash(bearer);
        match (&self.admin, &self.oidc) {
            (Some((admin, grant)), _) if *admin == hash => Ok(grant.clone()),
            _ if secret::is_key(bearer) => {
                let (tenant, key) = self.ports.store.api_key_with(&hash.to_hex()).await?.ok_or_else(Problem::no_key)?;
                Ok(Grant { tenant, actor: key.id, scopes: key.scopes, customer: key.limited_to })
            }
            (_, Some(oidc)) => oidc.grant_for(bearer, &self.ports.keys).await,
            (_, None) => Err(Problem::no_key()),
        }
    }

    fn count(&self, grant: &Grant) -> Result<(), Problem> {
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
    let mut request = request.map(lingering);
    let headers = request.headers();
    let (bearer, meant) = (bearer(headers).ok_or_else(Problem::no_key)?, headers.get(TENANT_HEADER).cloned());
    let grant = gate.grant_for(&bearer).await?;
    gate.count(&grant)?;
    if meant.is_some_and(|meant| meant != grant.tenant.as_str()) {
        return Err(Code::Forbidden.because(format!("the key is for the tenant {}", grant.tenant)));
    }
    request.extensions_mut().insert(grant.tenant.clone());
    request.extensions_mut().insert(grant);
    request.extensions_mut().insert(gate.limits);
    Ok(next.run(request).await)
}

fn bearer(headers: &HeaderMap) -> Option<String> {
    let (scheme, bearer) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| bearer.trim().into())
}
