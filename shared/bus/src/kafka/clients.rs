//! librdkafka's settings, where its defaults would lose or repeat messages.

use std::{path::PathBuf, time::Duration};

use rdkafka::{
    ClientConfig, ClientContext,
    admin::AdminClient,
    client::{Client, DefaultClientContext},
    error::KafkaResult,
    message::{BorrowedMessage, Headers, Message},
    producer::FutureProducer,
};

use super::TIMEOUT;
use crate::{BusError, BusSettings, Sasl};

/// The least that a broker accepts, unless it is told otherwise.
const SHORTEST_SESSION: Duration = Duration::from_secs(6);

pub struct Clients {
    common: ClientConfig,
    session: Duration,
}

impl Clients {
    pub fn new(settings: &BusSettings) -> Result<Self, BusError> {
        if settings.credentials_file.is_some() || (settings.password.is_some() && settings.username.is_none()) {
            return Err(BusError::new("Kafka takes bus.username with bus.password, or a certificate"));
        }
        let protocol = match (settings.username.is_some(), settings.wants_tls()) {
            (false, false) => "plaintext",
            (false, true) => "ssl",
            (true, false) => "sasl_plaintext",
            (true, true) => "sasl_ssl",
        };
        let mechanism = match settings.sasl {
            Sasl::Plain => "PLAIN",
            Sasl::ScramSha256 => "SCRAM-SHA-256",
            Sasl::ScramSha512 => "SCRAM-SHA-512",
        };
        let path = |file: &Option<PathBuf>| file.as_ref().map(|file| file.display().to_string());
        let given = [
            ("bootstrap.servers", Some(settings.hosts().join(","))),
            ("client.id", Some("callmem".into())),
            // A topic that a broker makes unasked has one partition.
            ("allow.auto.create.topics", Some("false".into())),
            ("enable.metrics.push", Some("false".into())),
            ("security.protocol", Some(protocol.into())),
            ("sasl.mechanism", settings.username.as_ref().map(|_| mechanism.into())),
            ("sasl.username", settings.username.clone()),
            ("sasl.password", settings.password.clone()),
            ("ssl.ca.location", path(&settings.ca_file)),
            ("ssl.certificate.location", path(&settings.cert_file)),
            ("ssl.key.location", path(&settings.key_file)),
        ];
        let common = given.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect();
        Ok(Self { common, session: settings.lease().max(SHORTEST_SESSION) })
    }

    pub fn producer(&self) -> KafkaResult<FutureProducer> {
        // Idempotence also has it wait for every replica in sync.
        self.common.clone().set("enable.idempotence", "true").set("message.timeout.ms", millis(TIMEOUT)).create()
    }

    pub fn admin(&self) -> KafkaResult<AdminClient<DefaultClientContext>> {
        self.common.create()
    }

    pub fn consumer(&self, group: &str) -> ClientConfig {
        let mut config = self.common.clone();
        config
            .set("group.id", group)
            .set("enable.auto.commit", "false")
            .set("auto.offset.reset", "earliest")
            // When a process comes or goes, the others keep their partitions.
            .set("partition.assignment.strategy", "cooperative-sticky")
            .set("session.timeout.ms", millis(self.session))
            .set("heartbeat.interval.ms", millis(self.session / 10))
            .set("max.poll.interval.ms", millis(self.session.max(Duration::from_secs(300))))
            .set("queued.max.messages.kbytes", "4096");
        config
    }
}

fn millis(span: Duration) -> String {
    span.as_millis().to_string()
}

/// None, if there is no such topic.
pub fn partitions(client: &Client<impl ClientContext>, topic: &str) -> KafkaResult<Vec<i32>> {
    let metadata = client.fetch_metadata(Some(topic), TIMEOUT)?;
    Ok(metadata.topics().iter().flat_map(|topic| topic.partitions()).map(|partition| partition.id()).collect())
}

pub fn header<'a>(record: &'a BorrowedMessage, name: &str) -> Option<&'a [u8]> {
    record.headers()?.iter().find(|header| header.key == name)?.value
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn librdkafka_takes_each_way_of_signing_in() {
        for sasl in [Sasl::Plain, Sasl::ScramSha256, Sasl::ScramSha512] {
            let (username, password) = (Some("ann".into()), Some("hunter2".into()));
            let clients = Clients::new(&BusSettings { tls: true, username, password, sasl, ..Default::default() });
            let clients = clients.unwrap();
            assert_eq!(clients.common.get("security.protocol"), Some("sasl_ssl"));
            // This fails if it was built without TLS or SCRAM. It is given no broker to reach.
            assert_eq!(clients.producer().err(), None);
        }
    }
}
