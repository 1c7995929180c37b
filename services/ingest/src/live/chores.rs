//! What time alone does to live calls.

use std::{num::NonZeroU32, time::Duration};

use callmem_runtime::{Failure, Supervisor};
use callmem_sql::{micros, now};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::revise::Advancer;
use crate::Ingest;

const PAUSE: Duration = Duration::from_secs(1);
/// They mostly wait for the stores.
const ADVANCERS: usize = 2;

/// Calls that are sent while they go on.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LiveSettings {
    /// A call to which nothing is appended for this many seconds is closed.
    pub idle_s: NonZeroU32,
}

impl Default for LiveSettings {
    fn default() -> Self {
        Self { idle_s: const { NonZeroU32::new(60 * 60).unwrap() } }
    }
}

pub fn start(workers: &mut Supervisor, ingest: Ingest, settings: LiveSettings) {
    workers.work(Advancer(ingest.clone()), ADVANCERS);
    workers.every(PAUSE, async |ports| {
        for (tenant, conversation) in ports.store.rested_calls().await? {
            let mut tx = ports.store.write(&tenant, conversation).await?;
            if tx.live_call(conversation).await?.is_some() {
                tx.review(conversation).await?;
            }
            tx.commit().await?;
            ports.announce(&tenant, conversation).await?;
        }
        Ok(())
    });
    let idle = Duration::from_secs(settings.idle_s.get().into());
    workers.every(PAUSE.max(idle / 60), move |_| close_idle(ingest.clone(), idle));
}

async fn close_idle(ingest: Ingest, idle: Duration) -> Result<(), Failure> {
    let since = now() - micros(idle);
    for (tenant, conversation) in ingest.ports.store.idle_calls(since).await? {
        // One call's trouble holds up no other, and it comes round again.
        if let Err(problem) = ingest.close(&tenant, conversation, since).await {
            tracing::warn!(%conversation, "closing an idle call: {problem}");
        }
    }
    Ok(())
}
