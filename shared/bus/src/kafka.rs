//! The bus on Kafka.

mod clients;
mod dead;
mod ledger;
mod member;
mod queue;

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, Weak},
    time::Duration,
};

use async_trait::async_trait;
use futures::future::try_join_all;
use rdkafka::{
    admin::{AdminOptions, NewTopic, TopicReplication},
    error::{KafkaError, KafkaResult, RDKafkaErrorCode},
    message::{Header, OwnedHeaders},
    producer::{FutureProducer, FutureRecord, Producer},
};
use tokio::sync::Mutex;

use self::{clients::Clients, member::Member, queue::Queue};
use crate::{
    Bus, BusError, BusSettings, DeadLetter, Message, Subscription, Topic, Topics, consumer_name, public::KEPT_FOR,
};

const DEAD: &str = "dead";
const ID: &str = "callmem-id";
/// For any one request, retries included.
const TIMEOUT: Duration = Duration::from_secs(10);

/// A topic and a consumer group a subject, a compacted topic of dead letters, and the public topics.
#[derive(Clone)]
pub struct KafkaBus(Arc<Shared>);

struct Shared {
    settings: BusSettings,
    clients: Clients,
    producer: FutureProducer,
    known_topics: Mutex<HashSet<String>>,
    /// A process joins a group once, however many workers it has, so that any of them can work on any partition.
    members: Mutex<HashMap<String, Weak<Member>>>,
}

impl KafkaBus {
    pub async fn connect(settings: &BusSettings) -> Result<Self, BusError> {
        let clients = Clients::new(settings)?;
        let (settings, producer) = (settings.clone(), clients.producer()?);
        let bus = Self(Arc::new(Shared {
            settings,
            clients,
            producer,
            known_topics: <_>::default(),
            members: <_>::default(),
        }));
        for name in [DEAD, Topic::IngestRequested.name(), Topic::Events.name()] {
            bus.topic(name).await?;
        }
        Ok(bus)
    }

    /// The full name of a topic, which is created if it is missing and otherwise left as it is.
    async fn topic(&self, name: &str) -> Result<String, BusError> {
        let topic = format!("{}.{name}", self.0.settings.prefix);
        if self.0.known_topics.lock().await.contains(&topic) {
            return Ok(topic);
        }
        if !self.exists(&topic).await? {
            let created = self.create(&topic, name == DEAD).await;
            created.map_err(|error| BusError::new(format!("cannot create the Kafka topic {topic}: {error}")))?;
        }
        self.0.known_topics.lock().await.insert(topic.clone());
        Ok(topic)
    }

    async fn exists(&self, topic: &str) -> Result<bool, BusError> {
        let (producer, topic) = (self.0.producer.clone(), topic.to_owned());
        blocking(move || Ok(!clients::partitions(producer.client(), &topic)?.is_empty())).await
    }

    async fn create(&self, topic: &str, is_compacted: bool) -> KafkaResult<()> {
        let Shared { settings, clients, .. } = &*self.0;
        let (partitions, cleanup) =
            if is_compacted { (1, "compact,delete") } else { (settings.partitions.get().into(), "delete") };
        let replicas = TopicReplication::Fixed(settings.replicas.map_or(-1, |replicas| replicas.get().into()));
        let kept = KEPT_FOR.as_millis().to_string();
        let new = NewTopic::new(topic, partitions, replicas).set("cleanup.policy", cleanup).set("retention.ms", &kept);
        let options = AdminOptions::new().request_timeout(Some(TIMEOUT)).operation_timeout(Some(TIMEOUT / 2));
        let admin = clients.admin()?;
        match admin.create_topics([&new], &options).await?.pop() {
            Some(Err((_, code))) if code != RDKafkaErrorCode::TopicAlreadyExists => Err(KafkaError::AdminOp(code)),
            _ => Ok(()),
        }
    }

    /// Returns once every replica in sync has the record.
    async fn store(&self, name: &str, key: &str, header: (&str, &str), payload: Option<&[u8]>) -> Result<(), BusError> {
        let topic = self.topic(name).await?;
        let headers = OwnedHeaders::new().insert(Header { key: header.0, value: Some(header.1) });
        let record = FutureRecord { payload, ..FutureRecord::to(&topic).key(key).headers(headers) };
        self.0.producer.send(record, TIMEOUT).await.map(drop).map_err(|(error, _)| error.into())
    }

    async fn join(&self, name: &str, subject: &str) -> Result<Box<dyn Subscription>, BusError> {
        let topic = self.topic(name).await?;
        let mut members = self.0.members.lock().await;
        let member = match members.get(&topic).and_then(Weak::upgrade) {
            Some(member) => member,
            None => Arc::new(Member::join(self.0.clients.consumer(&self.group(subject)), topic.clone())?),
        };
        members.insert(topic, Arc::downgrade(&member));
        Ok(Box::new(Queue { bus: self.clone(), member }))
    }

    fn group(&self, subject: &str) -> String {
        consumer_name(&self.0.settings.prefix, subject)
    }
}

fn work(subject: &str) -> String {
    format!("work.{subject}")
}

/// librdkafka's requests block.
async fn blocking<T: Send + 'static>(request: impl FnOnce() -> KafkaResult<T> + Send + 'static) -> Result<T, BusError> {
    Ok(tokio::task::spawn_blocking(request).await.map_err(BusError::new)??)
}

#[async_trait]
impl Bus for KafkaBus {
    async fn publish(&self, messages: &[Message]) -> Result<(), BusError> {
        // One after another, or each message of a first batch would set about creating its topic.
        for message in messages {
            self.topic(&work(&message.subject)).await?;
        }
        let stored = messages.iter().map(|Message { subject, id, payload }| async move {
            self.store(&work(subject), id, (ID, id), Some(payload)).await
        });
        try_join_all(stored).await.map(drop)
    }

    async fn subscribe(&self, subject: &str) -> Result<Box<dyn Subscription>, BusError> {
        self.join(&work(subject), subject).await
    }

    async fn backlog(&self, subject: &str) -> Result<u64, BusError> {
        let (topic, config) = (self.topic(&work(subject)).await?, self.0.clients.consumer(&self.group(subject)));
        blocking(move || member::backlog(&config, &topic)).await
    }

    async fn ping(&self) -> Result<(), BusError> {
        self.exists(&self.topic(DEAD).await?).await.map(drop)
    }

    async fn dead_letters(&self, limit: usize) -> Result<Vec<DeadLetter>, BusError> {
        Ok(self.read_dead().await?.into_iter().map(|(_, letter)| letter).take(limit).collect())
    }

    async fn remove_dead_letters(&self, payloads: &[Vec<u8>]) -> Result<(), BusError> {
        let doomed: HashSet<_> = payloads.iter().collect();
        let letters = self.read_dead().await?;
        let removed = letters.iter().filter(|(_, letter)| doomed.contains(&letter.payload));
        try_join_all(removed.map(|(key, _)| self.store(DEAD, key, (ID, key), None))).await.map(drop)
    }

    fn lease(&self) -> Duration {
        self.0.settings.lease()
    }

    fn public(&self) -> Option<&dyn Topics> {
        Some(self)
    }
}

#[async_trait]
impl Topics for KafkaBus {
    async fn send(&self, topic: Topic, id: &str, payload: &[u8]) -> Result<(), BusError> {
        self.store(topic.name(), id, (ID, id), Some(payload)).await
    }

    async fn consume(&self, topic: Topic) -> Result<Box<dyn Subscription>, BusError> {
        self.join(topic.name(), topic.name()).await
    }
}

impl From<KafkaError> for BusError {
    fn from(error: KafkaError) -> Self {
        Self::new(error)
    }
}
