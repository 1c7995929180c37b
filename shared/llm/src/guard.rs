//! When to try, and how often: bounded concurrency, backoff, the waits that a server asks for, and the breaker.

mod breaker;

use std::{
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use async_trait::async_trait;
use tokio::{
    sync::Semaphore,
    time::{Instant, sleep},
};

use self::breaker::Breaker;
use crate::{Error, Llm, Reply, Request};

/// Doubles after each attempt.
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const LONGEST_BACKOFF: Duration = Duration::from_secs(8);
/// The most that one call waits, in all, because the server asked. Rate limits are set by the minute.
const PATIENCE: Duration = Duration::from_secs(60);

pub(crate) trait Attempt: Send + Sync {
    fn attempt(&self, request: &Request) -> impl Future<Output = Result<Reply, Failure>> + Send;
}

#[derive(Clone, Debug)]
pub(crate) struct Failure {
    pub error: Error,
    pub worth_retrying: bool,
    /// What the server asked for.
    pub wait: Option<Duration>,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { worth_retrying: error.is_passing(), wait: None, error }
    }
}

pub(crate) struct Guarded<A> {
    inner: A,
    retries: u32,
    places: Semaphore,
    breaker: Breaker,
    /// No caller sends anything before this.
    quiet_until: Mutex<Instant>,
}

impl<A: Attempt> Guarded<A> {
    pub fn new(inner: A, concurrency: usize, retries: u32) -> Self {
        let (places, quiet_until) = (Semaphore::new(concurrency), Mutex::new(Instant::now()));
        Self { inner, retries, places, breaker: Breaker::default(), quiet_until }
    }

    /// If any attempt may have been billed, the error is that attempt's.
    async fn persist(&self, request: &Request, retries: u32) -> Result<Reply, Error> {
        let mut patience = PATIENCE;
        let mut billed = None;
        let mut retried = 0;
        let last = loop {
            if let Err(error) = self.keep_quiet(&mut patience).await {
                break error;
            }
            let Failure { error, worth_retrying, wait } = match self.inner.attempt(request).await {
                Ok(reply) => return Ok(reply),
                Err(failure) => failure,
            };
            if let Some(wait) = wait {
                let mut until = self.quiet_until();
                *until = until.max(Instant::now() + wait);
            }
            if !worth_retrying || retried == retries {
                break error;
            }
            tracing::debug!(%error, retried, "an LLM request failed");
            billed = Some(error).filter(Error::may_have_billed).or(billed);
            if wait.is_none_or(|wait| wait.is_zero()) {
                sleep(backoff(retried)).await;
            }
            retried += 1;
        };
        Err(billed.filter(|_| !last.may_have_billed()).unwrap_or(last))
    }

    /// Another caller may prolong the wait meanwhile.
    async fn keep_quiet(&self, patience: &mut Duration) -> Result<(), Error> {
        loop {
            let wait = self.quiet_until().saturating_duration_since(Instant::now());
            if wait.is_zero() {
                return Ok(());
            }
            let seconds = wait.as_secs_f64().ceil() as u64;
            *patience = patience.checked_sub(wait).ok_or(Error::AskedToWait { seconds })?;
            sleep(wait).await;
        }
    }

    fn quiet_until(&self) -> MutexGuard<'_, Instant> {
        self.quiet_until.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[async_trait]
impl<A: Attempt> Llm for Guarded<A> {
    async fn complete(&self, request: &Request) -> Result<Reply, Error> {
        // A call keeps its place while it backs off, and meets the breaker only once it has one. So the calls queued
        // behind a failing server add no load to it, and fail as soon as the breaker opens.
        let _place = self.places.acquire().await.expect("the semaphore is never closed");
        let pass = self.breaker.admit().await?;
        let outcome = self.persist(request, if pass.is_probe() { 0 } else { self.retries }).await;
        match &outcome {
            Err(error) if !error.blames_the_request() => pass.failed(error),
            _ => pass.succeeded(),
        }
        outcome
    }
}

/// Shortened at random by up to half, so that callers that failed together do not return together.
fn backoff(retried: u32) -> Duration {
    (FIRST_BACKOFF * (1 << retried)).min(LONGEST_BACKOFF).mul_f64(1.0 - fastrand::f64() / 2.0)
}

#[cfg(test)]
mod tests;
