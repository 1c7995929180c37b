//! Running the services for as long as a command has need of them.

use std::time::Duration;

use anyhow::{Result, anyhow};
use callmem_runtime::{Presence, Supervisor};

use crate::{
    app::{App, Role},
    output::Output,
};

/// A person is waiting, so an outage is reported sooner than it is outlasted.
const PATIENCE: Duration = Duration::from_secs(20);

/// Does `job` while the workers run, unless one of them fails or the user interrupts.
pub async fn with_workers<T>(app: &App, output: &Output, job: impl Future<Output = Result<T>>) -> Result<T> {
    beside(app.start_workers(Role::ALL, Some(PATIENCE)).await?, output, job).await
}

/// The same, with the deleter alone, so that an erasure waits for no other work.
pub async fn with_deleter<T>(app: &App, output: &Output, job: impl Future<Output = Result<T>>) -> Result<T> {
    beside(app.start_workers(&[Role::Deleter], Some(PATIENCE)).await?, output, job).await
}

/// The same, for workers that are already running.
pub async fn beside<T>(
    (mut workers, _presence): (Supervisor, Presence),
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

async fn interruption() {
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
