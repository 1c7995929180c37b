//! Stops calling a server that keeps failing, and lets one call through now and then to see whether it is back.

use std::{
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use tokio::time::Instant;

use crate::Error;

/// Calls in a row that failed, each after its retries.
pub const FAILURES_TO_OPEN: u32 = 3;
pub const PAUSE: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Breaker(Mutex<State>);

#[derive(Default)]
struct State {
    failures: u32,
    /// While it is open: until when, and why.
    open: Option<(Instant, Error)>,
    probing: bool,
}

/// Leave to make one call. If it is dropped unused, as when the call is cancelled, the next call may probe.
pub struct Pass<'a> {
    breaker: &'a Breaker,
    probe: bool,
}

impl Breaker {
    pub fn admit(&self) -> Result<Pass<'_>, Error> {
        let mut state = self.state();
        let probe = match &state.open {
            Some((until, cause)) if state.probing || Instant::now() < *until => {
                return Err(Error::Paused(Box::new(cause.clone())));
            }
            open => open.is_some(),
        };
        state.probing |= probe;
        Ok(Pass { breaker: self, probe })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Pass<'_> {
    pub fn is_probe(&self) -> bool {
        self.probe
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

impl Drop for Pass<'_> {
    fn drop(&mut self) {
        if self.probe {
            self.breaker.state().probing = false;
        }
    }
}
