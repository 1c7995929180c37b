//! Webhooks, and the events that they are sent.

use callmem_domain::{EventType, RecordType, Status};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Client, Problem, client::segment};

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewWebhook {
    /// Where events are posted.
    pub url: String,
    /// The types of event that it takes. Without any, all of them.
    #[serde(default)]
    pub events: Vec<EventType>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Webhook {
    pub id: String,
    pub url: String,
    pub events: Vec<EventType>,
    pub added_at: Timestamp,
    /// How many events await their first or next attempt.
    pub pending: u64,
    /// How many of the last week's were refused at every attempt.
    pub given_up: u64,
    /// Signs what is sent. It is given only when the webhook is added.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub secret: Option<String>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct WebhookList {
    /// Oldest first.
    pub webhooks: Vec<Webhook>,
}

/// An event whose last attempt failed.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct FailedDelivery {
    pub event: String,
    #[serde(rename = "type")]
    pub event_type: EventType,
    /// When the event happened.
    pub timestamp: Timestamp,
    pub attempts: u32,
    pub error: String,
    /// Null once it is given up.
    pub next_attempt: Option<Timestamp>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct FailedDeliveries {
    /// The newest hundred.
    pub failures: Vec<FailedDelivery>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Resent {
    /// How many failed deliveries are due again.
    pub retried: u64,
}

/// All that the public topic says of an event. None of it is about a person.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Envelope {
    /// The same in every attempt, at every webhook and on the public topic.
    pub id: String,
    #[serde(rename = "type")]
    pub event_type: EventType,
    /// When it happened.
    pub timestamp: Timestamp,
    pub tenant: String,
}

/// The body of a webhook.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Event {
    #[serde(flatten)]
    pub envelope: Envelope,
    pub data: EventData,
}

/// The ids of what an event is about.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct EventData {
    /// For all but an erasure or a drift.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub customer: Option<String>,
    /// The call that finished, or the call or note that the fact or promise was in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conversation: Option<String>,
    /// The revision that finished.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revision: Option<u32>,
    /// How it finished.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<Status>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commitment: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub erasure: Option<String>,
    /// The task that drifted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<RecordType>,
    /// The pack that serves it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pack: Option<String>,
}

impl Client {
    pub async fn add_webhook(&self, webhook: &NewWebhook) -> Result<Webhook, Problem> {
        self.post("/v1/webhooks", webhook).await
    }

    pub async fn webhooks(&self) -> Result<WebhookList, Problem> {
        self.get("/v1/webhooks").await
    }

    pub async fn remove_webhook(&self, id: &str) -> Result<Webhook, Problem> {
        self.delete(format!("/v1/webhooks/{}", segment(id))).await
    }

    pub async fn webhook_failures(&self, id: &str) -> Result<FailedDeliveries, Problem> {
        self.get(format!("/v1/webhooks/{}/failures", segment(id))).await
    }

    pub async fn retry_webhook(&self, id: &str) -> Result<Resent, Problem> {
        self.post(&format!("/v1/webhooks/{}/retry", segment(id)), &()).await
    }

    pub async fn event(&self, id: &str) -> Result<Event, Problem> {
        self.get(format!("/v1/events/{}", segment(id))).await
    }
}
