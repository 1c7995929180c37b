//! Takes messages, keeps them alive while they are dealt with, and answers them.

use std::{convert::Infallible, sync::Arc};

use async_trait::async_trait;
use callmem_bus::{Bus, BusError, Delivery, Subscription};
use tokio::time::{Instant, sleep, timeout};
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};
use tracing::{Instrument, field};

use crate::{Failure, Policy, Ports};

/// One queue, and what to do about its messages.
#[async_trait]
pub(crate) trait Round: Send + Sync + 'static {
    /// In spans and metrics.
    fn name(&self) -> &'static str;

    async fn subscribe(&self, bus: &dyn Bus) -> Result<Box<dyn Subscription>, BusError>;

    /// An outage is waited out with the message in hand, because handing it back would cost an attempt.
    async fn decide(&self, courier: &Courier, payload: &[u8], attempt: u32) -> Result<Outcome, Failure>;
}

#[derive(strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Outcome {
    Done,
    Dropped,
    Retried,
    Dead(String),
}

#[derive(Clone)]
pub(crate) struct Courier {
    pub ports: Ports,
    pub policy: Policy,
    pub stop: CancellationToken,
}

impl Courier {
    /// Works until told to stop, and then finishes the message in hand. Fails if an outage outlasts its patience.
    pub async fn run(self, round: Arc<dyn Round>) -> Result<(), Failure> {
        let stage = round.name();
        let subscription = self.patiently(|| round.subscribe(&*self.ports.bus)).await?;
        while let Some(delivery) = self.patiently(|| subscription.next(&self.stop)).await? {
            let attempt = delivery.attempt();
            let span = tracing::info_span!("message", stage, attempt, conversation = field::Empty, part = field::Empty);
            let began = Instant::now();
            let outcome = self.process(&*round, delivery).instrument(span.clone()).await?;
            tracing::debug!(parent: &span, outcome, seconds = began.elapsed().as_secs_f64());
            metrics::counter!("callmem_messages_total", "stage" => stage, "outcome" => outcome).increment(1);
            metrics::histogram!("callmem_message_seconds", "stage" => stage).record(began.elapsed());
            self.ports.progress.notify_waiters();
        }
        Ok(())
    }

    /// Answers the delivery, and names the outcome.
    async fn process(&self, round: &dyn Round, delivery: Box<dyn Delivery>) -> Result<&'static str, Failure> {
        let outcome = tokio::select! {
            outcome = round.decide(self, delivery.payload(), delivery.attempt()) => outcome?,
            never = self.keep_alive(&*delivery) => match never {},
        };
        let backoff = self.policy.backoff(delivery.attempt());
        let answered = match &outcome {
            Outcome::Done | Outcome::Dropped => delivery.ack().await,
            Outcome::Retried => delivery.retry(backoff).await,
            Outcome::Dead(reason) => delivery.dead_letter(reason).await,
        };
        if let Err(error) = answered {
            tracing::warn!("could not answer, so the message will come again: {error}");
        }
        Ok(outcome.into())
    }

    pub async fn patiently<T, E: Into<Failure>, F: Future<Output = Result<T, E>>>(
        &self,
        operation: impl FnMut() -> F,
    ) -> Result<T, Failure> {
        self.policy.outlast(&self.stop, operation).await
    }

    /// Runs a handler as a task of its own, so that its panic fails the message and not the worker.
    pub async fn apart(&self, work: impl Future<Output = Result<(), Failure>> + Send + 'static) -> Result<(), Failure> {
        let task = AbortOnDropHandle::new(tokio::spawn(work.in_current_span()));
        timeout(self.policy.handler_timeout, task).await.map_err(|_| Failure::transient("the work took too long"))??
    }

    async fn keep_alive(&self, delivery: &dyn Delivery) -> Infallible {
        loop {
            sleep(self.ports.bus.lease() / 3).await;
            if let Err(error) = delivery.heartbeat().await {
                tracing::warn!("missed a heartbeat, so the work may be done twice: {error}");
            }
        }
    }
}
