//! This process's place in one consumer group.
//!
//! A thread of its own polls all the time, since Kafka drops a member that does not, however busy its workers are.

use std::{
    collections::{BTreeMap, HashMap},
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak, mpsc},
    thread,
    time::{Duration, Instant},
};

use rdkafka::{
    ClientConfig, ClientContext, Message, Offset, TopicPartitionList,
    consumer::{BaseConsumer, CommitMode, Consumer, ConsumerContext, Rebalance},
    error::KafkaResult,
    message::BorrowedMessage,
};
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use super::{
    ID, TIMEOUT, blocking,
    clients::{header, partitions},
    ledger::{Ledger, Mark},
};
use crate::BusError;

const POLL: Duration = Duration::from_millis(100);
/// A partition is paused with this many messages read ahead, and resumed at a quarter of that.
const READ_AHEAD: usize = 256;
/// How long an id is remembered, at most. It must be less than the store waits before it announces work again.
const COPY_WINDOW: Duration = Duration::from_secs(120);
/// How long a process that stops waits to tell the group, which otherwise waits for a whole session.
const FAREWELL: Duration = Duration::from_secs(2);

type Reader = BaseConsumer<Books>;
/// The offset of each recent id, so that a message which is read again is not taken for its own copy.
type Seen = HashMap<Vec<u8>, i64>;

pub struct Member {
    pub books: Arc<Books>,
    reader: Weak<Reader>,
    has_left: Mutex<mpsc::Receiver<()>>,
}

/// What the polling thread, the rebalance callback and the workers share.
#[derive(Default)]
pub struct Books {
    pub topic: String,
    /// Rung for each message that arrives.
    pub bell: Notify,
    partitions: Mutex<BTreeMap<i32, Partition>>,
    /// Held through a commit, so that an older mark never follows a newer.
    committing: Mutex<()>,
    leaving: CancellationToken,
}

pub struct Partition {
    pub ledger: Ledger,
    /// When a worker last took from it, so that partitions take turns.
    pub served: Instant,
    committed: Mark,
    is_paused: bool,
}

impl Member {
    pub fn join(config: ClientConfig, topic: String) -> Result<Self, BusError> {
        let reader: Arc<Reader> = Arc::new(config.create_with_context(Books { topic, ..Books::default() })?);
        reader.subscribe(&[&reader.context().topic])?;
        let (alive, has_left) = mpsc::channel();
        let member =
            Self { books: reader.context().clone(), reader: Arc::downgrade(&reader), has_left: has_left.into() };
        let polling = thread::Builder::new().name("kafka-poll".into()).spawn(move || {
            reader.context().poll(&reader);
            drop((reader, alive));
        });
        polling.map(|_| member).map_err(BusError::new)
    }

    pub async fn commit(&self) -> Result<(), BusError> {
        let reader = self.reader.upgrade().ok_or_else(|| BusError::new("the Kafka consumer has stopped"))?;
        blocking(move || reader.context().commit(&reader)).await
    }
}

impl Drop for Member {
    fn drop(&mut self) {
        self.books.leaving.cancel();
        lock(&self.has_left).recv_timeout(FAREWELL).ok();
    }
}

impl Books {
    pub fn partitions(&self) -> MutexGuard<'_, BTreeMap<i32, Partition>> {
        lock(&self.partitions)
    }

    fn poll(&self, reader: &Reader) {
        let (mut ids, mut ids_since) = (Seen::new(), Instant::now());
        while !self.leaving.is_cancelled() {
            if ids_since.elapsed() > COPY_WINDOW {
                (ids, ids_since) = (Seen::new(), Instant::now());
            }
            let polled = match reader.poll(POLL) {
                Some(record) => record.map(|record| self.receive(reader, &record, &mut ids)),
                // Whatever a failed commit left, or a copy that was passed over.
                None => self.commit(reader),
            };
            if let Err(error) = polled.and(self.pace(reader)) {
                tracing::warn!("reading {}: {error}", self.topic);
            }
        }
    }

    fn receive(&self, reader: &Reader, record: &BorrowedMessage, ids: &mut Seen) {
        let (number, offset) = (record.partition(), record.offset());
        if !self.partitions().contains_key(&number) {
            // Without the note, some messages are repeated and none is lost.
            let committed = committed(reader, &self.topic, number).ok().flatten();
            let committed = committed.unwrap_or(Mark { offset, note: String::new() });
            let ledger = Ledger::resume(&committed, Instant::now());
            self.partitions().insert(number, Partition { ledger, served: Instant::now(), committed, is_paused: false });
        }
        let is_copy = header(record, ID).is_some_and(|id| *ids.entry(id.into()).or_insert(offset) != offset);
        if let Some(Partition { ledger, .. }) = self.partitions().get_mut(&number) {
            ledger.receive(offset, record.payload().unwrap_or_default(), is_copy);
        }
        self.bell.notify_one();
    }

    /// Leaves the backlog with the broker.
    fn pace(&self, reader: &Reader) -> KafkaResult<()> {
        for (&number, Partition { ledger, is_paused, .. }) in self.partitions().iter_mut() {
            let is_full = ledger.fresh() >= if *is_paused { READ_AHEAD / 4 } else { READ_AHEAD };
            if is_full != *is_paused {
                let partition = just(&self.topic, number);
                if is_full {
                    reader.pause(&partition)?
                } else {
                    reader.resume(&partition)?
                }
                *is_paused = is_full;
            }
        }
        Ok(())
    }

    fn commit(&self, reader: &Reader) -> KafkaResult<()> {
        let _in_turn = lock(&self.committing);
        let changed = |(&number, partition): (&i32, &Partition)| {
            Some((number, partition.ledger.mark())).filter(|(_, mark)| *mark != partition.committed)
        };
        let marks = Vec::from_iter(self.partitions().iter().filter_map(changed));
        if marks.is_empty() {
            return Ok(());
        }
        let mut offsets = TopicPartitionList::new();
        for (number, mark) in &marks {
            let mut entry = offsets.add_partition(&self.topic, *number);
            entry.set_metadata(&mark.note);
            entry.set_offset(Offset::Offset(mark.offset))?;
        }
        reader.commit(&offsets, CommitMode::Sync)?;
        for (number, mark) in marks {
            self.partitions().entry(number).and_modify(|partition| partition.committed = mark);
        }
        Ok(())
    }
}

impl ClientContext for Books {}

impl ConsumerContext for Books {
    fn pre_rebalance(&self, reader: &Reader, rebalance: &Rebalance<'_>) {
        let Rebalance::Revoke(revoked) = rebalance else { return };
        let numbers = Vec::from_iter(revoked.elements().iter().map(|entry| entry.partition()));
        // A process that leaves has answered for all that it still had in hand.
        if !self.leaving.is_cancelled() {
            let mut partitions = self.partitions();
            let revoked = partitions.iter_mut().filter(|(number, _)| numbers.contains(number));
            revoked.for_each(|(_, partition)| partition.ledger.refund_attempts());
        }
        let committed = if reader.assignment_lost() { Ok(()) } else { self.commit(reader) };
        self.partitions().retain(|number, _| !numbers.contains(number));
        // A partition stays paused even while it is another's.
        if let Err(error) = committed.and(reader.resume(revoked)) {
            tracing::warn!("handing over part of {}, so some work may be done twice: {error}", self.topic);
        }
    }
}

/// The messages that a group has yet to answer, found without joining it.
pub fn backlog(config: &ClientConfig, topic: &str) -> KafkaResult<u64> {
    let reader: BaseConsumer = config.create()?;
    let unanswered = |number| {
        let mark = committed(&reader, topic, number)?.unwrap_or_default();
        let (first, end) = reader.fetch_watermarks(topic, number, TIMEOUT)?;
        Ok(Ledger::resume(&mark, Instant::now()).unanswered(first, end))
    };
    partitions(reader.client(), topic)?.into_iter().map(unanswered).sum()
}

fn committed(reader: &BaseConsumer<impl ConsumerContext>, topic: &str, number: i32) -> KafkaResult<Option<Mark>> {
    let found = reader.committed_offsets(just(topic, number), TIMEOUT)?;
    Ok(found.find_partition(topic, number).and_then(|entry| match entry.offset() {
        Offset::Offset(offset) => Some(Mark { offset, note: entry.metadata().into() }),
        _ => None,
    }))
}

fn just(topic: &str, number: i32) -> TopicPartitionList {
    let mut list = TopicPartitionList::new();
    list.add_partition(topic, number);
    list
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
