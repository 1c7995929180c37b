//! Back-pressure on what adds work.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant},
};

use callmem_domain::Tenant;
use callmem_runtime::Ports;

use crate::Problem;

const COUNTED_EVERY: Duration = Duration::from_millis(250);
const RETRY_AFTER: Duration = Duration::from_secs(2);

/// When each tenant's backlog was last counted, and whether it was long. One's backfill puts off no other.
#[derive(Clone, Default)]
pub struct Backlog(Arc<Mutex<HashMap<Tenant, (Instant, bool)>>>);

impl Backlog {
    pub async fn check(&self, ports: &Ports, tenant: &Tenant, most: u32) -> Result<(), Problem> {
        let counts = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let recent = counts().get(tenant).copied().filter(|(at, _)| at.elapsed() < COUNTED_EVERY);
        let is_long = match recent {
            Some((_, is_long)) => is_long,
            None => {
                let is_long = ports.store.read(tenant).await?.has_backlog_of(most).await?;
                counts().insert(tenant.clone(), (Instant::now(), is_long));
                is_long
            }
        };
        if is_long { Err(Problem::put_off("too many calls are waiting to be read", RETRY_AFTER)) } else { Ok(()) }
    }
}
