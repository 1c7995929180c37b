//! On the brokers at `KAFKA_BROKERS` or, without them, on librdkafka's stand-in.

use std::{collections::BTreeSet, time::Duration};

use callmem_bus::{Bus, BusSettings, KafkaBus};
use callmem_testkit::{bus::SUBJECT, conform};
use rdkafka::{mocking::MockCluster, producer::DefaultProducerContext};
use tokio::time::sleep;

use super::{outlasts, send, settings, take};

type StandIn = MockCluster<'static, DefaultProducerContext>;

conform!(bus, kafka_bus);
conform!(broker, kafka_broker);

fn on(brokers: &str) -> BusSettings {
    BusSettings { partitions: 4.try_into().unwrap(), ..settings(&format!("kafka://{brokers}")) }
}

fn brokers() -> (BusSettings, Option<StandIn>) {
    if let Ok(real) = std::env::var("KAFKA_BROKERS") {
        return (on(&real), None);
    }
    let (settings, stand_in) = stand_in();
    (settings, Some(stand_in))
}

/// It cannot be asked for topics, so it is given those that the tests use.
fn stand_in() -> (BusSettings, StandIn) {
    let stand_in = StandIn::new(1).unwrap();
    let settings = on(&stand_in.bootstrap_servers());
    for name in ["dead", "v1.events", "v1.ingest.requested", "work.call", "work.call.ready", "work.call.ready.soon"] {
        stand_in.create_topic(&format!("{}.{name}", settings.prefix), 4, 1).unwrap();
    }
    (settings, stand_in)
}

async fn kafka_bus() -> (KafkaBus, Option<StandIn>) {
    let (settings, stand_in) = brokers();
    (KafkaBus::connect(&settings).await.unwrap(), stand_in)
}

async fn kafka_broker() -> (KafkaBus, Option<StandIn>) {
    kafka_bus().await
}

#[tokio::test(flavor = "multi_thread")]
async fn outlasts_a_broker_that_goes_down() {
    let (settings, stand_in) = stand_in();
    let bus = KafkaBus::connect(&settings).await.unwrap();
    let outage = async || {
        stand_in.broker_down(1).unwrap();
        sleep(Duration::from_secs(2)).await;
        stand_in.broker_up(1).unwrap();
    };
    outlasts(&bus, outage).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_backlog_longer_than_is_read_ahead_arrives_once() {
    let (bus, _kept) = kafka_bus().await;
    send(&bus, 0..1500).await;
    let (subscription, mut seen) = (bus.subscribe(SUBJECT).await.unwrap(), BTreeSet::new());
    while seen.len() < 1500 {
        let (number, delivery) = take(&*subscription).await;
        assert!(seen.insert(number), "{number} came twice");
        delivery.ack().await.unwrap();
    }
    assert_eq!(bus.backlog(SUBJECT).await.unwrap(), 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_process_that_joins_takes_over_some_of_the_work_and_none_is_lost() {
    let (settings, _kept) = brokers();
    let (first, second) = tokio::try_join!(KafkaBus::connect(&settings), KafkaBus::connect(&settings)).unwrap();
    send(&first, 0..100).await;
    let (old, mut left) = (first.subscribe(SUBJECT).await.unwrap(), BTreeSet::from_iter(0..100));
    let _never_answered = take(&*old).await;
    for _ in 0..20 {
        let (number, delivery) = take(&*old).await;
        delivery.ack().await.unwrap();
        left.remove(&number);
    }

    let new = second.subscribe(SUBJECT).await.unwrap();
    let mut taken = take(&*new).await;
    loop {
        assert!(left.remove(&taken.0), "{} was answered, and came again", taken.0);
        // A commit can be refused while the group is still settling. The next one covers it.
        taken.1.ack().await.ok();
        if left.is_empty() {
            break;
        }
        taken = tokio::select! { taken = take(&*old) => taken, taken = take(&*new) => taken };
    }
}
