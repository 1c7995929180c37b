//! The bus port: work queues with at-least-once delivery, on SQLite, NATS JetStream or Kafka.

#[cfg(feature = "kafka")]
mod kafka;
mod nats;
mod public;
mod settings;
mod sqlite;

use std::time::Duration;

use async_trait::async_trait;
#[cfg(feature = "kafka")]
pub use kafka::KafkaBus;
pub use nats::NatsBus;
pub use public::{Topic, Topics};
pub use settings::{BusSettings, Sasl};
pub use sqlite::SqliteBus;
use tokio_util::sync::CancellationToken;

/// The bus could not be reached, or refused.
#[derive(Debug, thiserror::Error)]
#[error("the bus: {0}")]
pub struct BusError(Box<dyn std::error::Error + Send + Sync>);

impl BusError {
    pub fn new(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self(cause.into())
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    pub subject: String,
    /// Publishing an id again, soon and while the first still waits, adds nothing.
    pub id: String,
    pub payload: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeadLetter {
    pub payload: Vec<u8>,
    pub reason: String,
}

#[async_trait]
pub trait Bus: Send + Sync {
    /// The messages wait until somebody subscribes.
    async fn publish(&self, messages: &[Message]) -> Result<(), BusError>;

    /// All the subscriptions to a subject share its messages.
    async fn subscribe(&self, subject: &str) -> Result<Box<dyn Subscription>, BusError>;

    /// How many of a subject's messages have not been acked or given up on. It may count high, never low.
    async fn backlog(&self, subject: &str) -> Result<u64, BusError>;

    /// Fails unless the bus answers. It is cheap enough for a probe.
    async fn ping(&self) -> Result<(), BusError> {
        self.backlog("ping").await.map(drop)
    }

    /// Up to `limit` of the messages that were given up on, oldest first.
    async fn dead_letters(&self, limit: usize) -> Result<Vec<DeadLetter>, BusError>;

    /// Removes every dead letter that has one of these payloads. Safe to repeat.
    async fn remove_dead_letters(&self, payloads: &[Vec<u8>]) -> Result<(), BusError>;

    /// How long a delivery may go without an answer or a heartbeat before it is delivered again.
    fn lease(&self) -> Duration;

    /// Whether it knows a message's id for as long as the message waits, and not just for a while.
    fn ignores_every_copy(&self) -> bool {
        false
    }

    /// `None` if no other system can reach this bus.
    fn public(&self) -> Option<&dyn Topics> {
        None
    }
}

#[async_trait]
pub trait Subscription: Send + Sync {
    /// Waits for a message. Gives `None` once `stop` is cancelled, without leaving one taken but unseen.
    async fn next(&self, stop: &CancellationToken) -> Result<Option<Box<dyn Delivery>>, BusError>;
}

/// A message on loan. Each answer consumes it, so answering twice does not compile.
#[async_trait]
pub trait Delivery: Send + Sync {
    fn payload(&self) -> &[u8];

    /// 1 the first time.
    fn attempt(&self) -> u32;

    /// Starts the lease again.
    async fn heartbeat(&self) -> Result<(), BusError>;

    async fn ack(self: Box<Self>) -> Result<(), BusError>;

    async fn retry(self: Box<Self>, delay: Duration) -> Result<(), BusError>;

    /// `reason` is one line, free of personal data.
    async fn dead_letter(self: Box<Self>, reason: &str) -> Result<(), BusError>;
}

/// Of the NATS consumer or Kafka group that shares out a subject. Autoscalers are given it, so it must not change.
fn consumer_name(prefix: &str, subject: &str) -> String {
    format!("{prefix}-{}", subject.replace('.', "-"))
}
