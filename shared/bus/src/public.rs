//! The topics that other systems may use. Their names and payloads are promises, so each name has a version.

use std::time::Duration;

use async_trait::async_trait;

use crate::{BusError, Subscription};

/// How long a broker keeps events and dead letters, unless its operator says otherwise.
pub(crate) const KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 60 * 60);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    /// Asks for an object in a bucket to be ingested.
    IngestRequested,
    /// What webhooks are told.
    Events,
}

impl Topic {
    /// On the broker, it follows the prefix and a dot.
    pub fn name(self) -> &'static str {
        match self {
            Self::IngestRequested => "v1.ingest.requested",
            Self::Events => "v1.events",
        }
    }
}

#[async_trait]
pub trait Topics: Send + Sync {
    /// Returns once the broker has stored the message. `id` lets it, or a reader, recognise a repeat.
    async fn send(&self, topic: Topic, id: &str, payload: &[u8]) -> Result<(), BusError>;

    /// All of callmem's subscriptions to a topic share its messages, from the oldest on.
    async fn consume(&self, topic: Topic) -> Result<Box<dyn Subscription>, BusError>;
}
