//! A worker's view of a group's partitions, and the messages taken from them.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use async_trait::async_trait;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::{
    DEAD, KafkaBus,
    dead::REASON,
    ledger::{Ledger, Taken},
    member::Member,
};
use crate::{Bus, BusError, Delivery, Subscription};

/// How soon a subscriber sees an expired lease or the end of a backoff.
const POLL: Duration = Duration::from_millis(200);

#[derive(Clone)]
pub struct Queue {
    pub bus: KafkaBus,
    pub member: Arc<Member>,
}

impl Queue {
    fn take(&self) -> Option<Loan> {
        let (now, mut partitions) = (Instant::now(), self.member.books.partitions());
        let mut in_turn = Vec::from_iter(partitions.iter_mut());
        in_turn.sort_by_key(|(_, partition)| partition.served);
        in_turn.into_iter().find_map(|(&number, partition)| {
            let taken = partition.ledger.take(now, self.bus.lease())?;
            partition.served = now;
            Some(Loan { queue: self.clone(), partition: number, taken })
        })
    }
}

#[async_trait]
impl Subscription for Queue {
    async fn next(&self, stop: &CancellationToken) -> Result<Option<Box<dyn Delivery>>, BusError> {
        while !stop.is_cancelled() {
            if let Some(loan) = self.take() {
                // Before the work begins, so that a message which kills its process runs out of attempts.
                // If the broker is down, waiting any longer would see the lease out and cost it one.
                if !matches!(timeout(self.bus.lease() / 3, self.member.commit()).await, Ok(Ok(()))) {
                    tracing::debug!("an attempt went uncounted");
                }
                loan.heartbeat().await?;
                return Ok(Some(Box::new(loan)));
            }
            stop.run_until_cancelled(timeout(POLL, self.member.books.bell.notified())).await;
        }
        Ok(None)
    }
}

struct Loan {
    queue: Queue,
    partition: i32,
    taken: Taken,
}

impl Loan {
    /// Does nothing if the partition has gone to another process, which has the message again.
    fn note(&self, change: impl FnOnce(&mut Ledger)) {
        self.queue.member.books.partitions().entry(self.partition).and_modify(|it| change(&mut it.ledger));
    }
}

#[async_trait]
impl Delivery for Loan {
    fn payload(&self) -> &[u8] {
        &self.taken.payload
    }

    fn attempt(&self) -> u32 {
        self.taken.attempt
    }

    async fn heartbeat(&self) -> Result<(), BusError> {
        self.note(|ledger| ledger.hide(&self.taken, Instant::now() + self.queue.bus.lease(), true));
        Ok(())
    }

    async fn ack(self: Box<Self>) -> Result<(), BusError> {
        self.note(|ledger| ledger.close(self.taken.offset));
        self.queue.member.commit().await
    }

    async fn retry(self: Box<Self>, delay: Duration) -> Result<(), BusError> {
        self.note(|ledger| ledger.hide(&self.taken, Instant::now() + delay, false));
        Ok(())
    }

    async fn dead_letter(self: Box<Self>, reason: &str) -> Result<(), BusError> {
        let key = format!("{}/{}/{}", self.queue.member.books.topic, self.partition, self.taken.offset);
        self.queue.bus.store(DEAD, &key, (REASON, reason), Some(self.payload())).await?;
        self.ack().await
    }
}
