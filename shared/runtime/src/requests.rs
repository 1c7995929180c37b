//! Messages from other systems. Unlike a part, such a message is the only record of what was asked.

use std::sync::Arc;

use async_trait::async_trait;
use callmem_bus::{Bus, BusError, Subscription, Topic};

use crate::{
    Failure,
    courier::{Courier, Outcome, Round},
};

/// With backoff, over half an hour: what fails it is usually somebody else's outage.
const MAX_ATTEMPTS: u32 = 100;

/// What a service does about a request to ingest.
#[async_trait]
pub trait RequestHandler: Send + Sync + 'static {
    /// It may be called again for the same request. A failure's message is kept on the broker.
    async fn handle(&self, payload: &[u8]) -> Result<(), Failure>;
}

pub(crate) struct Requests(pub Arc<dyn RequestHandler>);

#[async_trait]
impl Round for Requests {
    fn name(&self) -> &'static str {
        "ingest.requested"
    }

    async fn subscribe(&self, bus: &dyn Bus) -> Result<Box<dyn Subscription>, BusError> {
        bus.public().ok_or_else(|| BusError::new("it has no public topics"))?.consume(Topic::IngestRequested).await
    }

    async fn decide(&self, courier: &Courier, payload: &[u8], attempt: u32) -> Result<Outcome, Failure> {
        if attempt > MAX_ATTEMPTS {
            return Ok(Outcome::Dead("every worker that took this on was stopped or crashed".into()));
        }
        let handle = || {
            let (handler, payload) = (self.0.clone(), payload.to_vec());
            courier.apart(async move { handler.handle(&payload).await })
        };
        match courier.patiently(handle).await {
            Ok(()) => Ok(Outcome::Done),
            Err(Failure::Outage(_)) if courier.stop.is_cancelled() => Ok(Outcome::Retried),
            Err(outage @ Failure::Outage(_)) => Err(outage),
            Err(Failure::Transient(reason)) if attempt < MAX_ATTEMPTS => {
                tracing::info!("will try again: {reason}");
                Ok(Outcome::Retried)
            }
            Err(failure) => {
                tracing::warn!("a request was refused: {failure}");
                Ok(Outcome::Dead(failure.to_string()))
            }
        }
    }
}
