//! Erasure, with its receipts, holds and retention, and the destruction of whatever else must not be kept.

mod deadlines;
mod erasures;
mod holds;
mod leftovers;
mod log;
mod originals;
mod receipt;
mod requests;
mod retention;
mod routes;
mod sweep;

use std::{num::NonZeroU16, sync::Arc, time::Duration};

use callmem_domain::Stage;
use callmem_runtime::{Ports, Supervisor};
use callmem_store::time;
pub use leftovers::sweep_uploads;
use leftovers::{Retirer, Shredder, UPLOAD_LIFETIME};
pub use log::{Entry as LogEntry, Log, LogError};
pub use receipt::{ReceiptError, verify};
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::sync::Mutex;

const WATCH_EVERY: Duration = Duration::from_secs(30);
const EXPIRE_EVERY: Duration = Duration::from_secs(60 * 60);

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ErasureSettings {
    /// The days that the law allows from a request to its erasure.
    pub deadline_days: NonZeroU16,
}

impl Default for ErasureSettings {
    fn default() -> Self {
        Self { deadline_days: const { NonZeroU16::new(30).unwrap() } }
    }
}

#[derive(Clone)]
pub struct Deleter {
    ports: Ports,
    settings: ErasureSettings,
    /// A survey holds one connection while it uses another, so several at once could wait on each other.
    surveying: Arc<Mutex<()>>,
}

impl Deleter {
    pub fn new(ports: Ports, settings: ErasureSettings) -> Self {
        Self { ports, settings, surveying: Arc::default() }
    }

    pub fn start(&self, workers: &mut Supervisor) {
        workers.work(Shredder, 1);
        workers.work(Retirer, 1);
        for stage in Stage::TOMBSTONES {
            workers.work(sweep::Sweeper { deleter: self.clone(), stage }, 1);
        }
        workers.every(UPLOAD_LIFETIME / 4, |ports| sweep_uploads(ports, UPLOAD_LIFETIME));
        let (watcher, expirer) = (self.clone(), self.clone());
        workers.every(WATCH_EVERY, move |_| watcher.clone().watch_deadlines());
        // A command that was run for something else should not delete as it goes.
        if workers.is_unattended() {
            workers.every(EXPIRE_EVERY, move |_| expirer.clone().expire_everywhere());
        }
    }
}
