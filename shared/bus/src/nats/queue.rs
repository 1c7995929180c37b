//! One durable consumer, and the messages taken from it.

use std::time::Duration;

use async_nats::jetstream::{
    self, AckKind,
    consumer::{PullConsumer, pull},
};
use async_trait::async_trait;
use futures::StreamExt;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::{DEAD, NatsBus, REASON};
use crate::{BusError, Delivery, Subscription, consumer_name};

/// How long one request for a message stays open, and so how long a stop can take.
const PULL: Duration = Duration::from_millis(500);
/// A server answers every request when it runs out, unless it has lost the consumer.
const SILENCE: Duration = Duration::from_secs(5);
/// Every idle worker of every process has a request open. The server's own limit is 512.
const MOST_WORKERS: i64 = 100_000;

pub struct Queue {
    bus: NatsBus,
    stream: &'static str,
    name: String,
    config: pull::Config,
    consumer: PullConsumer,
}

impl Queue {
    pub async fn open(
        bus: &NatsBus,
        stream: &'static str,
        name: &str,
        subject: String,
    ) -> Result<Box<dyn Subscription>, BusError> {
        let config = pull::Config {
            durable_name: Some(consumer_name(&bus.prefix, name)),
            // One subject a consumer: servers before 2.10 silently ignore a list.
            filter_subject: subject,
            ack_wait: bus.lease,
            max_waiting: MOST_WORKERS,
            // A message that waits for its retry counts, so the usual thousand of them would hold up the rest.
            max_ack_pending: -1,
            ..Default::default()
        };
        let consumer = declare(bus, stream, &config).await?;
        Ok(Box::new(Self { bus: bus.clone(), stream, name: name.into(), config, consumer }))
    }

    /// One at a time: the lease of a message fetched ahead would run out while it waited here.
    async fn pull(&self) -> Result<Option<jetstream::Message>, async_nats::Error> {
        let mut batch = self.consumer.batch().max_messages(1).expires(PULL).messages().await?;
        timeout(SILENCE, batch.next()).await?.transpose()
    }
}

async fn declare(bus: &NatsBus, stream: &str, config: &pull::Config) -> Result<PullConsumer, BusError> {
    bus.ensure_connected()?;
    let create = || bus.jetstream.create_consumer_on_stream(config.clone(), bus.stream_name(stream));
    if let Ok(consumer) = create().await {
        return Ok(consumer);
    }
    bus.declare_streams().await?;
    create().await.map_err(BusError::new)
}

#[async_trait]
impl Subscription for Queue {
    async fn next(&self, stop: &CancellationToken) -> Result<Option<Box<dyn Delivery>>, BusError> {
        while !stop.is_cancelled() {
            self.bus.ensure_connected()?;
            match self.pull().await {
                Ok(None) => {}
                Ok(Some(message)) => {
                    let attempt = message.info().map_err(BusError)?.delivered as u32;
                    let (bus, grave) = (self.bus.clone(), self.bus.subject(&format!("{DEAD}.{}", self.name)));
                    return Ok(Some(Box::new(Loan { bus, grave, message, attempt })));
                }
                Err(error) => {
                    declare(&self.bus, self.stream, &self.config).await?;
                    return Err(BusError::new(format!("NATS did not hand out work: {error}")));
                }
            }
        }
        Ok(None)
    }
}

struct Loan {
    bus: NatsBus,
    /// Its subject as a dead letter.
    grave: String,
    message: jetstream::Message,
    attempt: u32,
}

#[async_trait]
impl Delivery for Loan {
    fn payload(&self) -> &[u8] {
        &self.message.payload
    }

    fn attempt(&self) -> u32 {
        self.attempt
    }

    async fn heartbeat(&self) -> Result<(), BusError> {
        self.bus.ensure_connected()?;
        self.message.ack_with(AckKind::Progress).await.map_err(BusError)
    }

    async fn ack(self: Box<Self>) -> Result<(), BusError> {
        self.message.double_ack().await.map_err(BusError)
    }

    async fn retry(self: Box<Self>, delay: Duration) -> Result<(), BusError> {
        self.message.double_ack_with(AckKind::Nak(Some(delay))).await.map_err(BusError)
    }

    async fn dead_letter(self: Box<Self>, reason: &str) -> Result<(), BusError> {
        self.bus.store(self.grave.clone(), (REASON, reason), self.payload()).await?;
        self.ack().await
    }
}
