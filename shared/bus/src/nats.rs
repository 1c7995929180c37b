//! The bus on NATS JetStream.

mod queue;

use std::{collections::HashSet, io, time::Duration};

use async_nats::{
    Client, ConnectOptions, HeaderMap,
    connection::State,
    jetstream::{
        self,
        context::PublishErrorKind,
        stream::{self, RawMessageErrorKind, RetentionPolicy, Stream},
    },
};
use async_trait::async_trait;
use futures::{TryStreamExt, future::try_join_all};

use self::queue::Queue;
use crate::{Bus, BusError, BusSettings, DeadLetter, Message, Subscription, Topic, Topics, public::KEPT_FOR};

const WORK: &str = "work";
const DEAD: &str = "dead";
const ID: &str = "Nats-Msg-Id";
const REASON: &str = "Callmem-Reason";
/// Two missed pings end a connection. At the usual minute, a server that vanished would be waited for too long.
const PING: Duration = Duration::from_secs(5);

/// A work-queue stream with a durable consumer a subject, a stream of dead letters, and one for each public topic.
#[derive(Clone)]
pub struct NatsBus {
    client: Client,
    jetstream: jetstream::Context,
    prefix: String,
    replicas: usize,
    lease: Duration,
}

impl NatsBus {
    pub async fn connect(settings: &BusSettings) -> Result<Self, BusError> {
        let options =
            options(settings).await.map_err(|error| BusError::new(format!("bus.credentials_file: {error}")))?;
        let client = options.connect(settings.hosts()).await;
        let client = client.map_err(|error| BusError::new(format!("cannot connect to NATS: {error}")))?;
        let bus = Self {
            jetstream: jetstream::new(client.clone()),
            client,
            prefix: settings.prefix.clone(),
            replicas: settings.replicas.map_or(1, |replicas| replicas.get().into()),
            lease: settings.lease(),
        };
        bus.declare_streams().await.map(|()| bus)
    }

    /// Leaves those that exist as they are, so that an operator can tune them.
    async fn declare_streams(&self) -> Result<(), BusError> {
        let (queue, forever) = (RetentionPolicy::WorkQueue, Duration::ZERO);
        for (kind, subject, retention, max_age) in [
            (WORK, "work.>", queue, forever),
            (DEAD, "dead.>", RetentionPolicy::Limits, KEPT_FOR),
            (stream_of(Topic::IngestRequested), Topic::IngestRequested.name(), queue, forever),
            (stream_of(Topic::Events), Topic::Events.name(), RetentionPolicy::Limits, KEPT_FOR),
        ] {
            let (name, subjects, num_replicas) = (self.stream_name(kind), vec![self.subject(subject)], self.replicas);
            let config = stream::Config { name, subjects, retention, max_age, num_replicas, ..Default::default() };
            self.jetstream.get_or_create_stream(config).await.map_err(BusError::new)?;
        }
        Ok(())
    }

    fn stream_name(&self, kind: &str) -> String {
        format!("{}-{kind}", self.prefix)
    }

    async fn stream(&self, kind: &str) -> Result<Stream, BusError> {
        self.ensure_connected()?;
        self.jetstream.get_stream(self.stream_name(kind)).await.map_err(BusError::new)
    }

    fn subject(&self, name: &str) -> String {
        format!("{}.{name}", self.prefix)
    }

    fn work_subject(&self, subject: &str) -> String {
        self.subject(&format!("{WORK}.{subject}"))
    }

    /// The client would hold a request until it has reconnected, and its caller with it.
    fn ensure_connected(&self) -> Result<(), BusError> {
        match self.client.connection_state() {
            State::Connected => Ok(()),
            _ => Err(BusError::new("NATS cannot be reached")),
        }
    }

    async fn numbered_dead_letters(&self, limit: usize) -> Result<Vec<(u64, DeadLetter)>, BusError> {
        let (dead, mut letters, mut next) = (self.stream(DEAD).await?, Vec::new(), 1);
        while letters.len() < limit {
            let letter = match dead.get_first_raw_message_by_subject(self.subject("dead.>"), next).await {
                Err(error) if error.kind() == RawMessageErrorKind::NoMessageFound => break,
                letter => letter.map_err(BusError::new)?,
            };
            let reason = letter.headers.get(REASON).map(ToString::to_string).unwrap_or_default();
            letters.push((letter.sequence, DeadLetter { payload: letter.payload.into(), reason }));
            next = letter.sequence + 1;
        }
        Ok(letters)
    }

    /// Returns once the server has stored the message.
    async fn store(&self, subject: String, header: (&'static str, &str), payload: &[u8]) -> Result<(), BusError> {
        self.ensure_connected()?;
        let mut headers = HeaderMap::new();
        headers.insert(header.0, header.1.replace(['\r', '\n'], " "));
        let stored = async {
            self.jetstream.publish_with_headers(subject, headers, payload.to_vec().into()).await?.await.map(drop)
        };
        let stored = stored.await;
        if stored.as_ref().is_err_and(|error| error.kind() == PublishErrorKind::StreamNotFound) {
            // The server came back without its files. The caller will try again.
            self.declare_streams().await?;
        }
        stored.map_err(BusError::new)
    }
}

async fn options(settings: &BusSettings) -> io::Result<ConnectOptions> {
    let BusSettings { ca_file, cert_file, key_file, username, password, credentials_file, .. } = settings.clone();
    let mut options = ConnectOptions::new().name("callmem").ping_interval(PING).require_tls(settings.wants_tls());
    if let Some(authorities) = ca_file {
        options = options.add_root_certificates(authorities);
    }
    if let Some((certificate, key)) = cert_file.zip(key_file) {
        options = options.add_client_certificate(certificate, key);
    }
    Ok(match (credentials_file, username, password) {
        (Some(file), ..) => options.credentials_file(file).await?,
        (None, Some(username), Some(password)) => options.user_and_password(username, password),
        (None, None, Some(token)) => options.token(token),
        (None, _, None) => options,
    })
}

fn stream_of(topic: Topic) -> &'static str {
    match topic {
        Topic::IngestRequested => "requests",
        Topic::Events => "events",
    }
}

#[async_trait]
impl Bus for NatsBus {
    async fn publish(&self, messages: &[Message]) -> Result<(), BusError> {
        let stored = messages
            .iter()
            .map(|Message { subject, id, payload }| self.store(self.work_subject(subject), (ID, id), payload));
        try_join_all(stored).await.map(drop)
    }

    async fn subscribe(&self, subject: &str) -> Result<Box<dyn Subscription>, BusError> {
        Queue::open(self, WORK, subject, self.work_subject(subject)).await
    }

    async fn backlog(&self, subject: &str) -> Result<u64, BusError> {
        let counts = self.stream(WORK).await?.info_with_subjects(self.work_subject(subject)).await;
        let first = counts.map_err(BusError::new)?.try_next().await.map_err(BusError::new)?;
        Ok(first.map_or(0, |(_, count)| count as u64))
    }

    async fn dead_letters(&self, limit: usize) -> Result<Vec<DeadLetter>, BusError> {
        Ok(self.numbered_dead_letters(limit).await?.into_iter().map(|(_, letter)| letter).collect())
    }

    async fn remove_dead_letters(&self, payloads: &[Vec<u8>]) -> Result<(), BusError> {
        let (dead, doomed) = (self.stream(DEAD).await?, HashSet::<_>::from_iter(payloads));
        for (sequence, letter) in self.numbered_dead_letters(usize::MAX).await? {
            if doomed.contains(&letter.payload) {
                dead.delete_message(sequence).await.map_err(BusError::new)?;
            }
        }
        Ok(())
    }

    fn lease(&self) -> Duration {
        self.lease
    }

    fn public(&self) -> Option<&dyn Topics> {
        Some(self)
    }
}

#[async_trait]
impl Topics for NatsBus {
    async fn send(&self, topic: Topic, id: &str, payload: &[u8]) -> Result<(), BusError> {
        self.store(self.subject(topic.name()), (ID, id), payload).await
    }

    async fn consume(&self, topic: Topic) -> Result<Box<dyn Subscription>, BusError> {
        Queue::open(self, stream_of(topic), topic.name(), self.subject(topic.name())).await
    }
}
