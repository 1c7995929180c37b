use std::time::Duration;

use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use crate::Failure;

/// The bounds on trying.
#[derive(Clone, Copy, Debug)]
pub struct Policy {
    /// Deliveries of one message. One that ends in a crash counts.
    pub max_attempts: u32,
    pub first_backoff: Duration,
    pub max_backoff: Duration,
    pub handler_timeout: Duration,
    /// How long to wait out an outage. Set it where a person is waiting: a missing model is then reported at once.
    pub patience: Option<Duration>,
    /// An open part is announced again after this long. Keep it above the bus's memory for duplicates.
    pub overdue_after: Duration,
    /// How long a piece of background work waits for other work to end before it goes ahead anyway.
    pub deference: Duration,
    /// The process also answers queries, so its workers' models give way to them.
    pub yields_to_queries: bool,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            max_attempts: 6,
            first_backoff: Duration::from_millis(250),
            max_backoff: Duration::from_secs(30),
            handler_timeout: Duration::from_secs(2 * 60 * 60),
            patience: None,
            overdue_after: Duration::from_secs(5 * 60),
            deference: Duration::from_secs(5),
            yields_to_queries: false,
        }
    }
}

impl Policy {
    /// Doubles with each try. Up to half is left to chance, so that workers do not return all at once.
    pub(crate) fn backoff(&self, tries: u32) -> Duration {
        let full =
            self.first_backoff.saturating_mul(2u32.saturating_pow(tries.saturating_sub(1))).min(self.max_backoff);
        let [chance] = callmem_seal::random();
        full.mul_f64(1.0 - f64::from(chance) / 512.0)
    }

    /// Repeats `operation` while an outage fails it, until patience runs out or `stop` is cancelled.
    pub(crate) async fn outlast<T, E: Into<Failure>, F: Future<Output = Result<T, E>>>(
        &self,
        stop: &CancellationToken,
        mut operation: impl FnMut() -> F,
    ) -> Result<T, Failure> {
        let mut failing_since = None;
        let mut tries = 0;
        loop {
            let failure = match operation().await {
                Ok(done) => return Ok(done),
                Err(failure) => failure.into(),
            };
            let waited = failing_since.get_or_insert_with(Instant::now).elapsed();
            let time_left = match (&failure, self.patience) {
                (Failure::Outage(_) | Failure::NoModel(_), None) => Duration::MAX,
                (Failure::Outage(_), Some(patience)) if waited < patience => patience - waited,
                _ => return Err(failure),
            };
            tries += 1;
            if tries == 1 {
                tracing::warn!("waiting: {failure}");
            }
            stop.run_until_cancelled(sleep(self.backoff(tries).min(time_left))).await.ok_or(failure)?;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn backoff_doubles_up_to_its_limit() {
        let policy = Policy::default();
        for (tries, full_ms) in [(1, 250), (2, 500), (5, 4000), (9, 30_000), (u32::MAX, 30_000)] {
            assert!((full_ms / 2..=full_ms).contains(&policy.backoff(tries).as_millis()), "try {tries}");
        }
    }
}
