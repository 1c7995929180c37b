//! Running the services for as long as a command has need of them.

use std::time::Duration;

use anyhow::{Result, anyhow};
use callmem_runtime::Supervisor;

use crate::{app::Role, output::Output, venue::Venue};

/// A person is waiting, so an outage is reported sooner than it is outlasted.
pub const PATIENCE: Duration = Duration::from_secs(20);

/// Does `job` while the workers run, unless one of them fails or the user interrupts.
pub async fn with_workers<T>(venue: &Venue, output: &Output, job: impl Future<Output = Result<T>>) -> Result<T> {
    beside(Role::ALL, venue, output, job).await
}

/// The same, with the deleter alone, so that an erasure waits for no other work.
pub async fn with_deleter<T>(venue: &Venue, output: &Output, job: impl Future<Output = Result<T>>) -> Result<T> {
    beside(&[Role::Deleter], venue, output, job).await
}

pub async fn beside<T>(
    roles: &[Role],
    venue: &Venue,
    output: &Output,
    job: impl Future<Output = Result<T>>,
) -> Result<T> {
    // A server has workers of its own.
    let Some(app) = &venue.app else {
        let outcome = job.await;
        output.working_on(None);
        return outcome;
    };
    let (workers, _presence) = app.start_workers(roles, Some(PATIENCE)).await?;
    supervising(workers, output, job).await
}

/// Does `job`, and then stops the workers.
pub async fn supervising<T>(
    mut workers: Supervisor,
    output: &Output,
    job: impl Future<Output = Result<T>>,
) -> Result<T> {
    let outcome = tokio::select! {
        biased;
        failure = workers.failure() => Err(failure.into()),
        () = interruption() => {
            output.note("finishing the work in hand; interrupt again to stop at once");
            Err(anyhow!(Interrupted))
        }
        outcome = job => outcome,
    };
    output.working_on(None);
    tokio::select! {
        () = workers.stop() => {}
        () = interruption() => {}
    }
    outcome
}

#[derive(Debug, thiserror::Error)]
#[error("interrupted; run the same command again to go on")]
pub struct Interrupted;

pub async fn interruption() {
    #[cfg(unix)]
    if let Ok(mut terminate) = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate()) {
        return tokio::select! {
            _ = terminate.recv() => {}
            _ = tokio::signal::ctrl_c() => {}
        };
    }
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending().await
    }
}
