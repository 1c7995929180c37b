use std::{sync::Arc, time::Duration};

use tokio::{task::JoinSet, time::sleep};
use tokio_util::sync::CancellationToken;

use crate::{
    Failure, Handler, Policy, Ports, RequestHandler,
    courier::{Courier, Round},
    requests::Requests,
    worker::Parts,
};

/// Owns a process's workers and chores. If one of them ends, the process must: it would look healthy and be idle.
pub struct Supervisor {
    ports: Ports,
    policy: Policy,
    stop: CancellationToken,
    tasks: JoinSet<Result<(), Failure>>,
}

impl Supervisor {
    /// Announces at once any open work that the bus lacks, in case this start follows a crash, and then now and again.
    pub async fn start(ports: Ports, policy: Policy) -> Result<Self, Failure> {
        ports.announce_overdue(Duration::ZERO).await?;
        let mut supervisor = Self { ports, policy, stop: CancellationToken::new(), tasks: JoinSet::new() };
        let age = policy.overdue_after;
        supervisor.every(age / 10, move |ports| async move { ports.announce_overdue(age).await });
        Ok(supervisor)
    }

    /// Runs `handler` on up to `at_once` messages at a time, and on as many more of live calls.
    pub fn work(&mut self, handler: impl Handler, at_once: usize) {
        let handler = Arc::new(handler);
        for subject in handler.stage().subjects() {
            self.start_round(Arc::new(Parts { handler: handler.clone(), subject }), at_once);
        }
    }

    /// Runs `handler` on up to `at_once` requests from other systems, if they can reach the bus.
    pub fn take_requests(&mut self, handler: impl RequestHandler, at_once: usize) {
        if self.ports.bus.public().is_some() {
            self.start_round(Arc::new(Requests(Arc::new(handler))), at_once);
        }
    }

    fn start_round(&mut self, round: Arc<dyn Round>, at_once: usize) {
        let courier = Courier { ports: self.ports.clone(), policy: self.policy, stop: self.stop.clone() };
        for courier in std::iter::repeat_n(courier, at_once) {
            self.tasks.spawn(courier.run(round.clone()));
        }
    }

    /// Runs `chore` now, and again after each `pause`.
    pub fn every<F>(&mut self, pause: Duration, chore: impl Fn(Ports) -> F + Send + Sync + 'static)
    where
        F: Future<Output = Result<(), Failure>> + Send,
    {
        let (ports, policy, stop) = (self.ports.clone(), self.policy, self.stop.clone());
        self.tasks.spawn(async move {
            loop {
                policy.outlast(&stop, || chore(ports.clone())).await?;
                if stop.run_until_cancelled(sleep(pause)).await.is_none() {
                    return Ok(());
                }
            }
        });
    }

    /// Whether this is a server, and not a command that a person is waiting for.
    pub fn is_unattended(&self) -> bool {
        self.policy.patience.is_none()
    }

    /// Resolves only if a task fails.
    pub async fn failure(&mut self) -> Failure {
        while let Some(ended) = self.tasks.join_next().await {
            if let Err(failure) = ended.unwrap_or_else(|panic| Err(panic.into())) {
                return failure;
            }
        }
        std::future::pending().await
    }

    /// Takes no more messages, and waits for those in hand.
    pub async fn stop(mut self) {
        self.stop.cancel();
        while let Some(ended) = self.tasks.join_next().await {
            if let Ok(Err(failure)) = ended {
                tracing::warn!("while stopping: {failure}");
            }
        }
    }
}
