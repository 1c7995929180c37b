use std::{convert::Infallible, sync::Arc};

use async_trait::async_trait;
use callmem_bus::Delivery;
use callmem_domain::{Stage, Work};
use tokio::time::{Instant, sleep, timeout};
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};
use tracing::{Instrument, Span, field};

use crate::{Failure, Policy, Ports, priority::giving_way};

/// Beside a query or a live call, a backlog gets a tenth of a core.
const BACKLOG_NICENESS: i32 = 10;

/// What a service does about one kind of event. It knows nothing of the bus.
#[async_trait]
pub trait Handler: Send + Sync + 'static {
    fn stage(&self) -> Stage;

    /// Ends by committing `ports.store.finish(work)`. It may be called again, even at the same time, for the same
    /// work, so whatever it writes outside that transaction must be safe to repeat.
    async fn handle(&self, ports: &Ports, work: &Work) -> Result<(), Failure>;
}

#[derive(strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
enum Outcome {
    Done,
    Dropped,
    Retried,
    Dead(String),
}

#[derive(Clone)]
pub(crate) struct Worker {
    pub handler: Arc<dyn Handler>,
    pub subject: String,
    pub ports: Ports,
    pub policy: Policy,
    pub stop: CancellationToken,
}

impl Worker {
    /// Works until told to stop, and then finishes the message in hand. Fails if an outage outlasts its patience.
    pub async fn run(self) -> Result<(), Failure> {
        let stage: &'static str = self.handler.stage().into();
        let subscription = self.patiently(|| self.ports.bus.subscribe(&self.subject)).await?;
        while let Some(delivery) = self.patiently(|| subscription.next(&self.stop)).await? {
            let attempt = delivery.attempt();
            let span = tracing::info_span!(
                "message",
                otel.name = stage,
                stage,
                attempt,
                conversation = field::Empty,
                part = field::Empty
            );
            let began = Instant::now();
            let outcome = self.process(delivery).instrument(span.clone()).await?;
            tracing::debug!(parent: &span, outcome, seconds = began.elapsed().as_secs_f64());
            metrics::counter!("callmem_messages_total", "stage" => stage, "outcome" => outcome).increment(1);
            metrics::histogram!("callmem_message_seconds", "stage" => stage).record(began.elapsed());
            self.ports.progress.notify_waiters();
        }
        Ok(())
    }

    /// Answers the delivery, and names the outcome.
    async fn process(&self, delivery: Box<dyn Delivery>) -> Result<&'static str, Failure> {
        let outcome = tokio::select! {
            outcome = self.decide(delivery.payload(), delivery.attempt()) => outcome?,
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

    /// An outage is waited out with the message in hand, because handing it back would cost an attempt.
    async fn decide(&self, payload: &[u8], attempt: u32) -> Result<Outcome, Failure> {
        let work = match callmem_schemas::decode(payload) {
            Ok(work) => work,
            Err(error) => return Ok(Outcome::Dead(error.to_string())),
        };
        Span::current().record("conversation", field::display(work.revision.conversation)).record("part", work.part);

        if work.stage.is_background() {
            self.give_way().await;
        }
        let outcome = match self.patiently(|| self.attempt(&work, attempt)).await {
            Ok(()) => Outcome::Done,
            Err(Failure::Stale) => Outcome::Dropped,
            Err(Failure::Outage(_) | Failure::NoModel(_)) if self.stop.is_cancelled() => return Ok(Outcome::Retried),
            Err(outage @ Failure::Outage(_)) => return Err(outage),
            Err(failure) if work.stage.is_tombstone() => {
                tracing::warn!("an erasure will be tried again: {failure}");
                return Ok(Outcome::Retried);
            }
            Err(Failure::Transient(reason)) if attempt < self.policy.max_attempts => {
                tracing::info!("will try again: {reason}");
                return Ok(Outcome::Retried);
            }
            Err(Failure::Transient(reason) | Failure::NoModel(reason) | Failure::Permanent(reason)) => {
                tracing::info!("giving up: {reason}");
                self.patiently(|| self.ports.store.fail(&work, &reason)).await?;
                Outcome::Dead(reason)
            }
        };
        // After stale work too: its last worker may have died between committing and announcing.
        self.patiently(|| self.ports.announce(&work.tenant, work.revision.conversation)).await?;
        Ok(outcome)
    }

    /// Lets a burst pass, so that it is not slowed and its sleep-time work can be done at one go.
    async fn give_way(&self) {
        let lull = async {
            while self.ports.store.is_busy().await.unwrap_or(false) {
                sleep(self.policy.deference / 50).await;
            }
        };
        self.stop.run_until_cancelled(timeout(self.policy.deference, lull)).await;
    }

    async fn patiently<T, E: Into<Failure>, F: Future<Output = Result<T, E>>>(
        &self,
        operation: impl FnMut() -> F,
    ) -> Result<T, Failure> {
        self.policy.outlast(&self.stop, operation).await
    }

    async fn attempt(&self, work: &Work, attempt: u32) -> Result<(), Failure> {
        self.ensure_wanted(work).await?;
        tracing::debug!("begun");
        if attempt > self.policy.max_attempts && !work.stage.is_tombstone() {
            return Err(Failure::permanent("every worker that took this on was stopped or crashed"));
        }
        let result = self.handle(work.clone()).await;
        if result.is_err() {
            // Its input may be gone only because another worker has just finished it.
            self.ensure_wanted(work).await?;
        }
        result
    }

    async fn ensure_wanted(&self, work: &Work) -> Result<(), Failure> {
        self.ports.store.is_wanted(work).await?.then_some(()).ok_or(Failure::Stale)
    }

    /// Runs the handler as a task of its own, so that its panic fails the message and not the worker.
    async fn handle(&self, work: Work) -> Result<(), Failure> {
        let (handler, ports) = (self.handler.clone(), self.ports.clone());
        let is_live = work.stage.live_subject().as_ref() == Some(&self.subject);
        let niceness = self.policy.yields_to_queries.then_some(if is_live { 0 } else { BACKLOG_NICENESS });
        let handle = giving_way(niceness, async move { handler.handle(&ports, &work).await });
        let task = tokio::spawn(handle.in_current_span());
        let finished = timeout(self.policy.handler_timeout, AbortOnDropHandle::new(task)).await;
        finished.map_err(|_| Failure::transient("the work took too long"))??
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
