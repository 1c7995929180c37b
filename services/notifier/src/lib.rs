//! Tells other systems what has happened, by webhook and on the bus's public topic.
//!
//! Whoever causes an event records it, with a delivery for each listener, in the same transaction. This service works
//! those deliveries off, each at least once and in no set order.

mod courier;
mod dispatch;
mod events;
mod guard;
mod overdue;
mod routes;
mod settings;

use std::{sync::Arc, time::Duration};

use callmem_runtime::{Failure, Ports, Supervisor};
use callmem_sql::{micros, now};
pub use routes::routes;
pub use settings::WebhookSettings;

use crate::dispatch::Dispatcher;

const DISPATCH_EVERY: Duration = Duration::from_millis(500);
const REMIND_EVERY: Duration = Duration::from_secs(5);
const EXPIRE_EVERY: Duration = Duration::from_secs(10 * 60);
/// How long an event can be fetched or delivered.
const EVENT_LIFETIME: Duration = Duration::from_secs(7 * 24 * 60 * 60);

pub fn start(workers: &mut Supervisor, settings: &WebhookSettings) -> Result<(), Failure> {
    let dispatcher = Arc::new(Dispatcher::new(settings)?);
    workers.every(DISPATCH_EVERY, move |ports| dispatcher.clone().dispatch(ports));
    workers.every(REMIND_EVERY, overdue::remind);
    workers.every(EXPIRE_EVERY, expire);
    Ok(())
}

/// Sets the gauge of deliveries that wait.
pub async fn measure(ports: Ports) -> Result<(), Failure> {
    let backlog = ports.store.delivery_backlog().await?;
    for (state, count) in [("pending", backlog.pending), ("given_up", backlog.given_up)] {
        metrics::gauge!("callmem_webhook_deliveries", "state" => state).set(count as f64);
    }
    Ok(())
}

async fn expire(ports: Ports) -> Result<(), Failure> {
    Ok(ports.store.expire_events(now() - micros(EVENT_LIFETIME)).await?)
}
