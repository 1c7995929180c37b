use std::sync::Arc;

use async_trait::async_trait;
use callmem_bus::{Bus, BusError, Subscription};
use callmem_domain::{Stage, Work};
use tokio::time::{sleep, timeout};
use tracing::{Span, field};

use crate::{
    Failure, Ports,
    courier::{Courier, Outcome, Round},
    priority::giving_way,
};

/// Beside a query or a live call, a backlog gets a tenth of a core.
const BACKLOG_NICENESS: i32 = 10;
/// A candidate pack gets what all else leaves.
const TRIAL_NICENESS: i32 = 19;

/// What a service does about one kind of event. It knows nothing of the bus.
#[async_trait]
pub trait Handler: Send + Sync + 'static {
    fn stage(&self) -> Stage;

    /// Ends by committing `ports.store.finish(work)`. It may be called again, even at the same time, for the same
    /// work, so whatever it writes outside that transaction must be safe to repeat.
    async fn handle(&self, ports: &Ports, work: &Work) -> Result<(), Failure>;
}

/// The parts of one stage, on one subject.
pub(crate) struct Parts {
    pub handler: Arc<dyn Handler>,
    pub subject: String,
}

#[async_trait]
impl Round for Parts {
    fn name(&self) -> &'static str {
        self.handler.stage().into()
    }

    async fn subscribe(&self, bus: &dyn Bus) -> Result<Box<dyn Subscription>, BusError> {
        bus.subscribe(&self.subject).await
    }

    async fn decide(&self, courier: &Courier, payload: &[u8], attempt: u32) -> Result<Outcome, Failure> {
        let work = match callmem_schemas::decode(payload) {
            Ok(work) => work,
            Err(error) => return Ok(Outcome::Dead(error.to_string())),
        };
        Span::current().record("conversation", field::display(work.revision.conversation)).record("part", work.part);

        if work.stage.is_background() && !courier.policy.deference.is_zero() {
            courier.give_way().await;
        }
        let outcome = match courier.patiently(|| self.attempt(courier, &work, attempt)).await {
            Ok(()) => Outcome::Done,
            Err(Failure::Stale) => Outcome::Dropped,
            Err(Failure::Outage(_) | Failure::NoModel(_)) if courier.stop.is_cancelled() => {
                return Ok(Outcome::Retried);
            }
            Err(outage @ Failure::Outage(_)) => return Err(outage),
            Err(failure) if work.stage.is_tombstone() => {
                tracing::warn!("an erasure will be tried again: {failure}");
                return Ok(Outcome::Retried);
            }
            Err(Failure::Transient(reason)) if attempt < courier.policy.max_attempts => {
                tracing::info!("will try again: {reason}");
                return Ok(Outcome::Retried);
            }
            Err(Failure::Transient(reason) | Failure::NoModel(reason) | Failure::Permanent(reason)) => {
                tracing::info!("giving up: {reason}");
                courier.patiently(|| courier.ports.store.fail(&work, &reason)).await?;
                Outcome::Dead(reason)
            }
        };
        // After stale work too: its last worker may have died between committing and announcing.
        courier.patiently(|| courier.ports.announce(&work.tenant, work.revision.conversation)).await?;
        Ok(outcome)
    }
}

impl Parts {
    async fn attempt(&self, courier: &Courier, work: &Work, attempt: u32) -> Result<(), Failure> {
        courier.ensure_wanted(work).await?;
        tracing::debug!("begun");
        if attempt > courier.policy.max_attempts && !work.stage.is_tombstone() {
            return Err(Failure::permanent("every worker that took this on was stopped or crashed"));
        }
        let (handler, ports, own) = (self.handler.clone(), courier.ports.clone(), work.clone());
        let is_live = work.stage.live_subject().as_ref() == Some(&self.subject);
        let niceness = courier.policy.yields_to_queries.then_some(if is_live { 0 } else { BACKLOG_NICENESS });
        let niceness = work.stage.is_trial().then_some(TRIAL_NICENESS).or(niceness);
        let result = courier.apart(giving_way(niceness, async move { handler.handle(&ports, &own).await })).await;
        if result.is_err() {
            // Its input may be gone only because another worker has just finished it.
            courier.ensure_wanted(work).await?;
        }
        result
    }
}

impl Courier {
    /// Lets a burst pass, so that it is not slowed and its background work can be done at one go.
    async fn give_way(&self) {
        let lull = async {
            while self.ports.store.is_busy().await.unwrap_or(false) {
                sleep(self.policy.deference / 50).await;
            }
        };
        self.stop.run_until_cancelled(timeout(self.policy.deference, lull)).await;
    }

    async fn ensure_wanted(&self, work: &Work) -> Result<(), Failure> {
        self.ports.store.is_wanted(work).await?.then_some(()).ok_or(Failure::Stale)
    }
}
