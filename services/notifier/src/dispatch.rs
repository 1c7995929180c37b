//! Works off the deliveries that are due. Each listener has a lane of its own, so a slow one delays only itself.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant},
};

use callmem_bus::Topic;
use callmem_domain::{EventId, Tenant, WebhookId};
use callmem_runtime::{Failure, Ports};
use callmem_sql::{micros, now};
use callmem_store::events::{PUBLIC_TOPIC, Target};
use futures::future::join_all;
use tokio_util::task::AbortOnDropHandle;
use tracing::{Instrument, Span, field};

use crate::{WebhookSettings, courier::Courier, events};

/// Together they bound the connections that a process holds open.
const MOST_LANES: usize = 64;
const AT_ONCE_IN_A_LANE: u32 = 8;
/// What a claim allows, beyond the receiver's time, before another process may take the delivery.
const SLACK: Duration = Duration::from_secs(15);
/// A lane then makes room for others that may be waiting.
const LONGEST_TURN: Duration = Duration::from_secs(10);

pub struct Dispatcher {
    sender: Arc<Sender>,
    lanes: Mutex<HashMap<(Tenant, WebhookId), AbortOnDropHandle<()>>>,
}

struct Sender {
    courier: Courier,
    settings: WebhookSettings,
}

struct Lane {
    sender: Arc<Sender>,
    ports: Ports,
    tenant: Tenant,
    listener: WebhookId,
}

#[derive(strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
enum Outcome {
    Delivered,
    /// Its subject, or its listener, has gone.
    Dropped,
    Retried(String, Duration),
    GivenUp(String),
}

impl Dispatcher {
    pub fn new(settings: &WebhookSettings) -> Result<Self, Failure> {
        let courier = Courier::new(settings).map_err(|error| Failure::permanent(format!("webhooks: {error:?}")))?;
        Ok(Self { sender: Arc::new(Sender { courier, settings: settings.clone() }), lanes: Mutex::default() })
    }

    /// Opens a lane for each listener that has something due and no lane.
    pub async fn dispatch(self: Arc<Self>, ports: Ports) -> Result<(), Failure> {
        let mut due = ports.store.webhooks_due().await?;
        // If there are too few lanes, it is not always the same who wait.
        due.sort_by_cached_key(|_| callmem_seal::random::<4>());
        let mut lanes = self.lanes.lock().unwrap_or_else(PoisonError::into_inner);
        lanes.retain(|_, lane| !lane.is_finished());
        for (tenant, listener) in due {
            if lanes.len() < MOST_LANES {
                let lane = Lane { sender: self.sender.clone(), ports: ports.clone(), tenant: tenant.clone(), listener };
                lanes.entry((tenant, listener)).or_insert_with(|| AbortOnDropHandle::new(tokio::spawn(lane.run())));
            }
        }
        Ok(())
    }
}

impl Lane {
    async fn run(self) {
        let began = Instant::now();
        while began.elapsed() < LONGEST_TURN {
            match self.batch().await {
                Ok(true) => {}
                Ok(false) => return,
                Err(failure) => return tracing::warn!(webhook = %self.listener, "deliveries are held up: {failure}"),
            }
        }
    }

    /// Says whether there was one, and the listener took all of it.
    async fn batch(&self) -> Result<bool, Failure> {
        let Self { ports, tenant, listener, .. } = self;
        let mut tx = ports.store.write_webhooks(tenant).await?;
        let until = now() + micros(self.sender.settings.timeout() + SLACK);
        let claimed = tx.claim_deliveries(*listener, AT_ONCE_IN_A_LANE, until).await?;
        tx.commit().await?;
        if claimed.is_empty() {
            return Ok(false);
        }

        let key = ports.keys.hashes(tenant).await?.for_webhooks();
        let webhooks = ports.store.read(tenant).await?.webhooks(&key).await?;
        let target = webhooks.iter().find(|webhook| webhook.id == *listener).map(|webhook| &webhook.target);
        let attempts = claimed.into_iter().map(|(event, attempt)| {
            let span =
                tracing::info_span!("delivery", webhook = %listener, %event, attempt, conversation = field::Empty);
            self.deliver(target, event, attempt).instrument(span)
        });
        join_all(attempts).await.into_iter().try_fold(true, |all, is_over| Ok(is_over? && all))
    }

    /// Says whether that was the end of it.
    async fn deliver(&self, target: Option<&Target>, event: EventId, attempt: u32) -> Result<bool, Failure> {
        let outcome = self.attempt(target, event, attempt).await?;
        let mut tx = self.ports.store.write_webhooks(&self.tenant).await?;
        match &outcome {
            Outcome::Delivered | Outcome::Dropped => tx.end_delivery(self.listener, event).await?,
            Outcome::Retried(cause, pause) => {
                tracing::info!("will try again: {cause}");
                tx.put_off_delivery(self.listener, event, cause, Some(now() + micros(*pause))).await?;
            }
            Outcome::GivenUp(cause) => {
                tracing::warn!(webhook = %self.listener, "giving up on a delivery: {cause}");
                tx.put_off_delivery(self.listener, event, cause, None).await?;
            }
        }
        tx.commit().await?;
        if target.is_some() {
            metrics::counter!("callmem_webhook_attempts_total", "outcome" => <&str>::from(&outcome)).increment(1);
        }
        Ok(matches!(outcome, Outcome::Delivered | Outcome::Dropped))
    }

    async fn attempt(&self, target: Option<&Target>, event: EventId, attempt: u32) -> Result<Outcome, Failure> {
        let Self { ports, tenant, sender, .. } = self;
        let Some(event) = events::stored(ports, tenant, event).await? else { return Ok(Outcome::Dropped) };
        Span::current().record("conversation", event.notice.conversation().map(field::display));
        if self.listener == PUBLIC_TOPIC {
            return self.publish(&event).await;
        }
        let Some((target, event)) = target.zip(events::unsealed(ports, tenant, &event).await?) else {
            return Ok(Outcome::Dropped);
        };
        let began = Instant::now();
        let posted = sender.courier.post(target, &event).await;
        metrics::histogram!("callmem_webhook_seconds").record(began.elapsed());
        Ok(match (posted, sender.settings.pause_after(attempt)) {
            (Ok(()), _) => Outcome::Delivered,
            (Err(cause), Some(pause)) => Outcome::Retried(cause, pause),
            (Err(cause), None) => Outcome::GivenUp(cause),
        })
    }

    /// A broker that is down is waited for as long as the event lasts.
    async fn publish(&self, event: &callmem_store::events::Event) -> Result<Outcome, Failure> {
        let Some(topics) = self.ports.bus.public() else {
            // The store has moved to an installation with no broker.
            self.ports.store.set_public_topic(false).await?;
            return Ok(Outcome::Dropped);
        };
        let envelope = events::envelope(&self.tenant, event);
        let payload = serde_json::to_vec(&envelope).map_err(Failure::permanent)?;
        if let Err(error) = topics.send(Topic::Events, &envelope.id, &payload).await {
            return Ok(Outcome::Retried(error.to_string(), SLACK));
        }
        metrics::counter!("callmem_events_published_total").increment(1);
        Ok(Outcome::Delivered)
    }
}
