//! How the ports are doing, for probes and scrapes.

use callmem_domain::{ConversationKey, Revision, Stage, Tenant};
use callmem_index::Selection;
use callmem_store::registry::{Place, STAGING_PREFIX};
use strum::VariantArray;

use crate::{Failure, Ports};

impl Ports {
    /// Fails unless the place answers a small read.
    pub async fn reach(&self, place: Place) -> Result<(), Failure> {
        let (tenant, nobody) = ("default".parse::<Tenant>().map_err(Failure::permanent)?, ConversationKey([0; 16]));
        match place {
            Place::Store => self.store.read(&tenant).await?.conversation(nobody).await.map(drop)?,
            Place::Keys => self.keys.of_conversations(&tenant, &[nobody]).await.map(drop)?,
            Place::Index => self
                .index
                .count(&tenant, Selection::Before(Revision { conversation: nobody, number: 1 }))
                .await
                .map(drop)?,
            Place::Bus => self.bus.ping().await?,
            Place::Audit => {
                self.audit.log.entries(&tenant, &[], callmem_store::audit::Walk::After(i64::MAX), 1).await.map(drop)?
            }
            Place::Blobs => self.blobs.get(&tenant, &format!("{STAGING_PREFIX}/{nobody}/0")).await.map(drop)?,
        }
        Ok(())
    }

    /// Sets the gauges of work that is waiting or has failed.
    pub async fn measure_work(self) -> Result<(), Failure> {
        let workloads = self.store.workloads().await?;
        for stage in Stage::VARIANTS {
            let (workload, labels) =
                (workloads.get(stage).copied().unwrap_or_default(), [("stage", <&str>::from(stage))]);
            metrics::gauge!("callmem_backlog", &labels).set(workload.open as f64);
            metrics::gauge!("callmem_backlog_age_seconds", &labels).set(workload.age);
            metrics::gauge!("callmem_dead_letters", &labels).set(workload.failed as f64);
        }
        Ok(())
    }
}
