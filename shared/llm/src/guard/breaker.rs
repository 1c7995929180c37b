//! Stops calling a server that keeps failing, and lets one call through now and then to see whether it is back.

use std::{
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use tokio::{sync, time::Instant};

use crate::Error;

/// Calls in a row that failed, each after its retries.
pub const FAILURES_TO_OPEN: u32 = 3;
pub const PAUSE: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Breaker {
    state: Mutex<State>,
    /// Held by the one call that finds out whether the server is back.
    probe: sync::Mutex<()>,
}

#[derive(Default)]
struct State {
    failures: u32,
    /// While it is open: until when, and why.
    open: Option<(Instant, Error)>,
}

/// Leave to make one call. If it is dropped unused, as when the call is cancelled, the next call may probe.
pub struct Pass<'a> {
    breaker: &'a Breaker,
    probe: Option<sync::MutexGuard<'a, ()>>,
}

impl Breaker {
    /// During a probe it waits for the outcome. To fail at once would turn a whole backlog into gaps.
    pub async fn admit(&self) -> Result<Pass<'_>, Error> {
        let mut probe = None;
        if self.wants_probe()? {
            let turn = self.probe.lock().await;
            probe = self.wants_probe()?.then_some(turn);
        }
        Ok(Pass { breaker: self, probe })
    }

    fn wants_probe(&self) -> Result<bool, Error> {
        match &self.state().open {
            Some((until, cause)) if Instant::now() < *until => Err(Error::Paused(Box::new(cause.clone()))),
            open => Ok(open.is_some()),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Pass<'_> {
    pub fn is_probe(&self) -> bool {
        self.probe.is_some()
    }

    pub fn succeeded(self) {
        let mut state = self.breaker.state();
        (state.failures, state.open) = (0, None);
    }

    pub fn failed(self, error: &Error) {
        let mut state = self.breaker.state();
        state.failures = state.failures.saturating_add(1);
        if state.failures >= FAILURES_TO_OPEN {
            state.open = Some((Instant::now() + PAUSE, error.clone()));
        }
    }
}
