use std::{collections::BTreeSet, time::Duration};

use callmem_bus::{Bus, DeadLetter, Delivery, Message, Subscription};
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

/// The lease to make the bus with.
pub const LEASE: Duration = Duration::from_secs(2);
/// Far longer than anything that must happen takes.
const PATIENCE: Duration = Duration::from_secs(60);
pub const SUBJECT: &str = "call.ready";

pub(crate) async fn publish(bus: &dyn Bus, subject: &str, ids: impl IntoIterator<Item = u8>) {
    let message = |id: u8| Message { subject: subject.into(), id: id.to_string(), payload: vec![0, id, 255] };
    bus.publish(&ids.into_iter().map(message).collect::<Vec<_>>()).await.unwrap();
}

async fn next_within(wait: Duration, subscription: &dyn Subscription) -> Option<Box<dyn Delivery>> {
    let stop = CancellationToken::new();
    let timer = stop.clone();
    tokio::spawn(async move {
        sleep(wait).await;
        timer.cancel();
    });
    subscription.next(&stop).await.unwrap()
}

pub(crate) async fn next(subscription: &dyn Subscription) -> Box<dyn Delivery> {
    next_within(PATIENCE, subscription).await.expect("a delivery")
}

/// Waits long enough for an unanswered message to come back.
pub(crate) async fn assert_empty(subscription: &dyn Subscription) {
    assert!(next_within(LEASE * 3 / 2, subscription).await.is_none(), "there was another delivery");
}

/// A subscription, and the first delivery of the one message that it has.
async fn one_delivery(bus: &dyn Bus) -> (Box<dyn Subscription>, Box<dyn Delivery>) {
    publish(bus, SUBJECT, [7]).await;
    let subscription = bus.subscribe(SUBJECT).await.unwrap();
    let delivery = next(&*subscription).await;
    assert_eq!((delivery.payload(), delivery.attempt()), (&[0, 7, 255][..], 1));
    (subscription, delivery)
}

crate::suite! { bus, dyn Bus:
    an_acked_message_is_gone
    an_unanswered_message_goes_to_another_subscriber
    heartbeats_keep_a_message_past_its_lease
    a_retried_message_returns_after_its_delay_and_holds_up_no_other
    a_dead_letter_is_kept_with_its_reason_and_not_delivered
    dead_letters_can_be_removed_from_among_others
    a_waiting_message_is_not_published_twice
    subjects_are_apart
    a_long_message_holds_up_no_other_and_alone_outlives_its_subscriber
    the_backlog_is_what_has_not_been_answered
    subscribers_share_the_messages
    a_stopped_subscriber_takes_nothing
}

mod tests {
    use super::*;

    pub async fn an_acked_message_is_gone(bus: &dyn Bus) {
        let (subscription, delivery) = one_delivery(bus).await;
        delivery.ack().await.unwrap();
        assert_empty(&*subscription).await;
    }

    pub async fn an_unanswered_message_goes_to_another_subscriber(bus: &dyn Bus) {
        drop(one_delivery(bus).await);
        let again = next(&*bus.subscribe(SUBJECT).await.unwrap()).await;
        assert_eq!((again.payload()[1], again.attempt()), (7, 2));
    }

    pub async fn heartbeats_keep_a_message_past_its_lease(bus: &dyn Bus) {
        let (subscription, delivery) = one_delivery(bus).await;
        let beat = async {
            loop {
                delivery.heartbeat().await.unwrap();
                sleep(LEASE / 10).await;
            }
        };
        tokio::select! {
            () = assert_empty(&*subscription) => {}
            () = beat => {}
        }
    }

    pub async fn a_retried_message_returns_after_its_delay_and_holds_up_no_other(bus: &dyn Bus) {
        let (subscription, delivery) = one_delivery(bus).await;
        let (retried_at, delay) = (Instant::now(), LEASE * 2);
        delivery.retry(delay).await.unwrap();
        publish(bus, SUBJECT, [8]).await;
        let other = next(&*subscription).await;
        assert_eq!(other.payload()[1], 8);
        other.ack().await.unwrap();

        let again = next(&*subscription).await;
        assert_eq!((again.payload()[1], again.attempt()), (7, 2));
        assert!(retried_at.elapsed() > delay * 9 / 10, "it came back early");
    }

    pub async fn a_dead_letter_is_kept_with_its_reason_and_not_delivered(bus: &dyn Bus) {
        assert_eq!(bus.dead_letters(10).await.unwrap(), []);
        let (subscription, delivery) = one_delivery(bus).await;
        delivery.dead_letter("it is poison").await.unwrap();
        assert_empty(&*subscription).await;
        assert_eq!(
            bus.dead_letters(10).await.unwrap(),
            [DeadLetter { payload: vec![0, 7, 255], reason: "it is poison".into() }]
        );
        assert_eq!(bus.dead_letters(0).await.unwrap(), []);
    }

    pub async fn dead_letters_can_be_removed_from_among_others(bus: &dyn Bus) {
        let subscription = bus.subscribe(SUBJECT).await.unwrap();
        publish(bus, SUBJECT, 1..=4).await;
        for _ in 1..=4 {
            next(&*subscription).await.dead_letter("it is poison").await.unwrap();
        }
        for _repeated in 0..2 {
            bus.remove_dead_letters(&[vec![0, 1, 255], vec![0, 3, 255], vec![0]]).await.unwrap();
        }
        let left = bus.dead_letters(10).await.unwrap().into_iter().map(|letter| letter.payload[1]);
        assert_eq!(BTreeSet::from_iter(left), [2, 4].into());
    }

    pub async fn a_waiting_message_is_not_published_twice(bus: &dyn Bus) {
        publish(bus, SUBJECT, [7]).await;
        an_acked_message_is_gone(bus).await;
    }

    pub async fn a_long_message_holds_up_no_other_and_alone_outlives_its_subscriber(bus: &dyn Bus) {
        let (subscription, long) = one_delivery(bus).await;
        publish(bus, SUBJECT, 10..40).await;
        for _ in 10..40 {
            long.heartbeat().await.unwrap();
            let other = next(&*subscription).await;
            assert_ne!(other.payload()[1], 7);
            other.ack().await.unwrap();
        }
        drop((subscription, long));

        let successor = bus.subscribe(SUBJECT).await.unwrap();
        let again = next(&*successor).await;
        assert_eq!((again.payload()[1], again.attempt()), (7, 2));
        again.ack().await.unwrap();
        assert_empty(&*successor).await;
    }

    pub async fn the_backlog_is_what_has_not_been_answered(bus: &dyn Bus) {
        assert_eq!(bus.backlog(SUBJECT).await.unwrap(), 0);
        publish(bus, SUBJECT, 0..5).await;
        publish(bus, "call", [9]).await;
        assert_eq!(bus.backlog(SUBJECT).await.unwrap(), 5);
        let subscription = bus.subscribe(SUBJECT).await.unwrap();
        next(&*subscription).await.retry(PATIENCE).await.unwrap();
        next(&*subscription).await.ack().await.unwrap();
        next(&*subscription).await.dead_letter("it is poison").await.unwrap();
        let _in_hand = next(&*subscription).await;
        assert_eq!(bus.backlog(SUBJECT).await.unwrap(), 3);
    }

    pub async fn subjects_are_apart(bus: &dyn Bus) {
        publish(bus, "call.ready.soon", [1]).await;
        publish(bus, "call", [2]).await;
        an_acked_message_is_gone(bus).await;
        assert_eq!(next(&*bus.subscribe("call").await.unwrap()).await.payload()[1], 2);
    }

    pub async fn subscribers_share_the_messages(bus: &dyn Bus) {
        let subscriptions = [bus.subscribe(SUBJECT).await.unwrap(), bus.subscribe(SUBJECT).await.unwrap()];
        publish(bus, SUBJECT, 0..60).await;
        let take_half = async |subscription: &dyn Subscription| {
            let mut taken = Vec::new();
            while taken.len() < 30 {
                let delivery = next(subscription).await;
                taken.push(delivery.payload()[1]);
                delivery.ack().await.unwrap();
            }
            taken
        };
        let taken = futures::future::join_all(subscriptions.iter().map(Box::as_ref).map(take_half)).await;
        assert_eq!(BTreeSet::from_iter(taken.concat()), (0..60).collect());
    }

    pub async fn a_stopped_subscriber_takes_nothing(bus: &dyn Bus) {
        publish(bus, SUBJECT, [7]).await;
        let (subscription, stop) = (bus.subscribe(SUBJECT).await.unwrap(), CancellationToken::new());
        stop.cancel();
        assert!(subscription.next(&stop).await.unwrap().is_none());
        assert_eq!(next(&*subscription).await.attempt(), 1);
    }
}
