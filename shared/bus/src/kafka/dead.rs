//! Dead letters, in a compacted topic: one is removed by a record with its key and no value.

use std::collections::HashMap;

use rdkafka::{
    ClientConfig, Message, Offset, TopicPartitionList,
    consumer::{BaseConsumer, Consumer},
    error::{KafkaError, KafkaResult, RDKafkaErrorCode},
};

use super::{
    DEAD, KafkaBus, TIMEOUT, blocking,
    clients::{header, partitions},
};
use crate::{BusError, DeadLetter};

pub const REASON: &str = "callmem-reason";

impl KafkaBus {
    /// Each with its key, oldest first.
    pub(super) async fn read_dead(&self) -> Result<Vec<(String, DeadLetter)>, BusError> {
        let (topic, config) = (self.topic(DEAD).await?, self.0.clients.consumer(&self.group(DEAD)));
        blocking(move || read(config, &topic)).await
    }
}

fn read(mut config: ClientConfig, topic: &str) -> KafkaResult<Vec<(String, DeadLetter)>> {
    let reader: BaseConsumer = config.set("enable.partition.eof", "true").set("fetch.wait.max.ms", "10").create()?;
    let mut unread = partitions(reader.client(), topic)?;
    let mut assignment = TopicPartitionList::new();
    unread.iter().try_for_each(|&partition| assignment.add_partition_offset(topic, partition, Offset::Beginning))?;
    reader.assign(&assignment)?;

    let mut letters = HashMap::new();
    while !unread.is_empty() {
        let record = match reader.poll(TIMEOUT) {
            Some(Err(KafkaError::PartitionEOF(read))) => {
                unread.retain(|&partition| partition != read);
                continue;
            }
            polled => polled.ok_or(KafkaError::MessageConsumption(RDKafkaErrorCode::OperationTimedOut))??,
        };
        let text = |bytes: Option<&[u8]>| String::from_utf8_lossy(bytes.unwrap_or_default()).into_owned();
        let (key, place) = (text(record.key()), (record.timestamp().to_millis(), record.offset()));
        let letter = |payload: &[u8]| DeadLetter { payload: payload.into(), reason: text(header(&record, REASON)) };
        match record.payload() {
            Some(payload) => letters.insert(key, (place, letter(payload))),
            None => letters.remove(&key),
        };
    }
    let mut letters = Vec::from_iter(letters);
    letters.sort_by_key(|(_, (place, _))| *place);
    Ok(letters.into_iter().map(|(key, (_, letter))| (key, letter)).collect())
}
