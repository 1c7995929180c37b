//! Holding an answer until some work is done, by this process or another.

use std::{pin::Pin, time::Duration};

use tokio::{
    sync::{Notify, futures::Notified},
    time::{Instant, sleep, timeout},
};

use crate::Ports;

const LONGEST: Duration = Duration::from_secs(60);
/// How soon a wait notices that another process has done the work.
const POLL: Duration = Duration::from_millis(200);
/// Every finished message is progress, and under load a look after each would slow the work.
const LEAST_PAUSE: Duration = Duration::from_millis(15);

/// Look at the store, and [`Self::pause`] before looking again, until it is as wanted or the wait [`Self::is_over`].
pub struct Wait<'a> {
    deadline: Instant,
    progress: &'a Notify,
    /// Made before each look, so that what is done during the look is not slept through.
    next: Pin<Box<Notified<'a>>>,
}

impl Ports {
    /// For a minute at most.
    pub fn wait(&self, seconds: u64) -> Wait<'_> {
        let deadline = Instant::now() + Duration::from_secs(seconds).min(LONGEST);
        Wait { deadline, progress: &self.progress, next: Box::pin(self.progress.notified()) }
    }
}

impl Wait<'_> {
    pub fn is_over(&self) -> bool {
        Instant::now() >= self.deadline
    }

    pub async fn pause(&mut self) {
        sleep(LEAST_PAUSE).await;
        timeout(POLL - LEAST_PAUSE, self.next.as_mut()).await.ok();
        self.next.set(self.progress.notified());
    }
}
