//! What the suites cannot ask of a broker: restarts, rebalances and signing in.

#[cfg(feature = "kafka")]
mod kafka;
mod nats;

use std::time::Duration;

use callmem_bus::{Bus, BusSettings, Delivery, Message, Subscription};
use callmem_testkit::{
    bus::{LEASE, SUBJECT},
    servers::unique_name,
};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

fn settings(url: &str) -> BusSettings {
    let lease_s = (LEASE.as_secs() as u16).try_into().unwrap();
    BusSettings { url: Some(url.into()), prefix: unique_name(), lease_s, ..Default::default() }
}

/// Waits out an outage, as a worker does.
async fn patiently<T, E>(mut operation: impl AsyncFnMut() -> Result<T, E>) -> T {
    let done = async {
        loop {
            match operation().await {
                Ok(done) => return done,
                Err(_) => sleep(Duration::from_millis(100)).await,
            }
        }
    };
    timeout(Duration::from_secs(120), done).await.expect("the broker to answer")
}

async fn send(bus: &dyn Bus, numbers: impl Iterator<Item = u16>) {
    let message = |it: u16| Message { subject: SUBJECT.into(), id: it.to_string(), payload: it.to_le_bytes().into() };
    let messages = Vec::from_iter(numbers.map(message));
    patiently(async || bus.publish(&messages).await).await;
}

async fn take(subscription: &dyn Subscription) -> (u16, Box<dyn Delivery>) {
    let delivery = patiently(async || subscription.next(&CancellationToken::new()).await).await.unwrap();
    (u16::from_le_bytes(delivery.payload().try_into().unwrap()), delivery)
}

/// One message is in hand and one is waiting when the broker goes away. Neither is lost, and the same subscription
/// goes on.
async fn outlasts(bus: &dyn Bus, outage: impl AsyncFnOnce()) {
    let subscription = bus.subscribe(SUBJECT).await.unwrap();
    send(bus, 0..2).await;
    drop(take(&*subscription).await);
    outage().await;
    send(bus, 2..3).await;
    let mut left = vec![0, 1, 2];
    while !left.is_empty() {
        let (number, delivery) = take(&*subscription).await;
        if delivery.ack().await.is_ok() {
            left.retain(|&other| other != number);
        }
    }
}
