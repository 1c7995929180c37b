//! A request that bears an `Idempotency-Key` does its work once, however often it is sent.

use std::time::Duration;

use axum::{extract::FromRequestParts, http::request::Parts};
use callmem_domain::Tenant;
use callmem_http::{Access, Code, Grant, Input, Operation, Problem};
use callmem_store::{Attempt, Outcome, Precedent, Tx};
use serde::Serialize;

use crate::{Ingest, admit::fingerprint};

pub const KEY_LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);
const HEADER: &str = "Idempotency-Key";
const MAX_KEY_BYTES: usize = 255;

/// Who sends a request, and its idempotency key if it has one.
pub struct Sender {
    pub grant: Grant,
    key: Option<Vec<u8>>,
}

impl Sender {
    pub fn new(grant: Grant, key: Option<Vec<u8>>) -> Self {
        Self { grant, key }
    }
}

impl Input for Sender {
    fn describe(operation: &mut Operation) {
        let about = "Up to 255 bytes. For 24 hours, the same request with this key gives its first outcome.";
        *operation = operation.clone().header(HEADER, about);
    }
}

impl<S: Sync> FromRequestParts<S> for Sender {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Problem> {
        let grant = Access::from_request_parts(parts, state).await?.grant().clone();
        let key = parts.headers.get(HEADER).map(|key| key.as_bytes().to_vec());
        if key.as_ref().is_some_and(|key| !(1..=MAX_KEY_BYTES).contains(&key.len())) {
            return Err(Code::BadRequest.because(format!("an {HEADER} has 1 to {MAX_KEY_BYTES} bytes")));
        }
        Ok(Self { grant, key })
    }
}

impl Ingest {
    /// `request` names the operation, and holds all that decides its outcome.
    pub async fn attempt(&self, sender: &Sender, request: impl Serialize) -> Result<Option<Attempt>, Problem> {
        let Some(key) = &sender.key else { return Ok(None) };
        let hashes = self.ports.keys.hashes(&sender.grant.tenant).await?;
        // A limited key must not find out which keys others have used.
        let key = fingerprint(&hashes, &(HEADER, sender.grant.customer.map(|own| own.0), key))?;
        Ok(Some(Attempt { key, request: fingerprint(&hashes, &request)?, item: 0 }))
    }

    /// For a request of many conversations, which should be refused whole.
    pub async fn refuse_if_reused(&self, tenant: &Tenant, attempt: Option<Attempt>) -> Result<(), Problem> {
        match attempt {
            Some(it) if self.ports.store.read(tenant).await?.is_for_another_request(it).await? => Err(reused()),
            _ => Ok(()),
        }
    }
}

/// The outcome of the request's first attempt. If this is the first, `tx` must [`conclude`] it.
pub async fn first_outcome(tx: &mut Tx, attempt: Option<Attempt>) -> Result<Option<Outcome>, Problem> {
    let Some(attempt) = attempt else { return Ok(None) };
    match tx.reserve(attempt, KEY_LIFETIME).await? {
        Precedent::None => Ok(None),
        Precedent::Same(outcome) => Ok(Some(outcome)),
        Precedent::Other => Err(reused()),
    }
}

/// Commits the work and its outcome together.
pub async fn conclude(mut tx: Tx, attempt: Option<Attempt>, outcome: Outcome) -> Result<(), Problem> {
    if let Some(attempt) = attempt {
        tx.conclude(attempt, outcome).await?;
    }
    Ok(tx.commit().await?)
}

fn reused() -> Problem {
    Code::KeyReused.because(format!("this {HEADER} was used for another request; give each request its own"))
}
