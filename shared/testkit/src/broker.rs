//! What a bus that joins machines owes, besides the bus suite.

use callmem_bus::{Bus, Topic};

use crate::bus::{SUBJECT, assert_empty, next, publish};

crate::suite! { broker, dyn Bus:
    public_topics_are_apart_and_keep_what_was_sent_before_anyone_read
    a_public_message_can_be_given_up_on
}

mod tests {
    use super::*;

    pub async fn public_topics_are_apart_and_keep_what_was_sent_before_anyone_read(bus: &dyn Bus) {
        let (public, topics) = (bus.public().unwrap(), [Topic::IngestRequested, Topic::Events]);
        publish(bus, SUBJECT, [7]).await;
        for topic in topics.repeat(2) {
            public.send(topic, "one id", topic.name().as_bytes()).await.unwrap();
        }
        for topic in topics {
            let subscription = public.consume(topic).await.unwrap();
            let delivery = next(&*subscription).await;
            assert_eq!(delivery.payload(), topic.name().as_bytes());
            delivery.ack().await.unwrap();
            assert_empty(&*subscription).await;
        }
    }

    pub async fn a_public_message_can_be_given_up_on(bus: &dyn Bus) {
        let public = bus.public().unwrap();
        public.send(Topic::IngestRequested, "1", b"{").await.unwrap();
        let subscription = public.consume(Topic::IngestRequested).await.unwrap();
        next(&*subscription).await.dead_letter("it is not JSON").await.unwrap();
        let [letter] = bus.dead_letters(10).await.unwrap().try_into().unwrap();
        assert_eq!((&letter.payload[..], &letter.reason[..]), (&b"{"[..], "it is not JSON"));
    }
}
