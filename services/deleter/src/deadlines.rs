//! Erasures that are still open, against the time that the law allows.

use callmem_domain::erasure::ErasureStatus;
use callmem_runtime::Failure;
use callmem_store::erasure::Erasure;
use jiff::{SignedDuration, Timestamp};
use strum::VariantArray;

use crate::{Deleter, time};

impl Deleter {
    pub(crate) fn due_at(&self, erasure: &Erasure) -> Option<Timestamp> {
        time(erasure.requested_at).checked_add(self.allowed()).ok().filter(|_| !erasure.scope.is_retention())
    }

    /// Reports the open erasures, and begins any whose hold was released by a process that then died.
    pub(crate) async fn watch_deadlines(self) -> Result<(), Failure> {
        for tenant in self.ports.store.tenants_with_held_erasures().await? {
            self.resume_held(&tenant).await?;
        }
        for &status in ErasureStatus::VARIANTS.iter().filter(|status| status.is_open()) {
            let (count, oldest) = self.ports.store.erasures_that_are(status).await?;
            let age = oldest.map_or(0.0, |oldest| Timestamp::now().duration_since(time(oldest)).as_secs_f64());
            let labels = [("status", status.to_string())];
            metrics::gauge!("callmem_erasures_pending", &labels).set(count as f64);
            metrics::gauge!("callmem_erasure_oldest_age_seconds", &labels).set(age);
            metrics::gauge!("callmem_erasure_deadline_ratio", &labels).set(age / self.allowed().as_secs_f64());
        }
        Ok(())
    }

    fn allowed(&self) -> SignedDuration {
        SignedDuration::from_hours(24 * i64::from(self.settings.deadline_days.get()))
    }
}
