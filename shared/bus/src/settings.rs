use std::{
    fmt,
    num::{NonZeroU8, NonZeroU16},
    path::PathBuf,
    sync::Arc,
    time::Duration,
};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Bus, BusError, NatsBus};

const LONGEST_PREFIX: usize = 64;

/// The broker that joins the roles of a cluster.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct BusSettings {
    /// `nats://host:4222`, `tls://host:4222` for NATS over TLS, or `kafka://host:9092`, with any further `host:port`
    /// after commas. Without it, the bus is a file in the data folder.
    pub url: Option<String>,
    /// Begins the name of every stream, subject, topic and group, so that installations can share a broker.
    pub prefix: String,
    /// How many servers keep a stream or topic that callmem creates. By default one on NATS, and the broker's own
    /// default on Kafka.
    pub replicas: Option<NonZeroU8>,
    /// The partitions of a Kafka topic that callmem creates, and so the most processes that can share a role's work.
    pub partitions: NonZeroU16,
    /// The seconds after which the work of a process that has died goes to another.
    pub lease_s: NonZeroU16,
    /// Insist on TLS. A `tls://` URL, `ca_file` and `cert_file` each imply it.
    pub tls: bool,
    /// A PEM file of the authorities to trust, in place of the system's.
    pub ca_file: Option<PathBuf>,
    /// A PEM file with the client's certificate.
    pub cert_file: Option<PathBuf>,
    /// A PEM file with that certificate's private key.
    pub key_file: Option<PathBuf>,
    /// The user to sign in as.
    pub username: Option<String>,
    /// The password of `username`. Without one, a NATS token.
    pub password: Option<String>,
    /// A NATS `.creds` file, in place of a password.
    pub credentials_file: Option<PathBuf>,
    /// How Kafka checks the password.
    pub sasl: Sasl,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub enum Sasl {
    #[serde(rename = "plain")]
    Plain,
    #[serde(rename = "scram-sha-256")]
    ScramSha256,
    #[default]
    #[serde(rename = "scram-sha-512")]
    ScramSha512,
}

impl Default for BusSettings {
    fn default() -> Self {
        Self {
            url: None,
            prefix: "callmem".into(),
            replicas: None,
            partitions: const { NonZeroU16::new(24).unwrap() },
            lease_s: const { NonZeroU16::new(30).unwrap() },
            tls: false,
            ca_file: None,
            cert_file: None,
            key_file: None,
            username: None,
            password: None,
            credentials_file: None,
            sasl: Sasl::default(),
        }
    }
}

impl BusSettings {
    /// Connects to the broker, and creates there whatever is missing. Gives `None` if no broker is named.
    pub async fn connect(&self) -> Result<Option<Arc<dyn Bus>>, BusError> {
        let Some(url) = &self.url else { return Ok(None) };
        self.check(url).map_err(BusError::new)?;
        match url.split_once("://").unwrap_or_default().0 {
            "nats" | "tls" => Ok(Some(Arc::new(NatsBus::connect(self).await?))),
            #[cfg(feature = "kafka")]
            "kafka" => Ok(Some(Arc::new(crate::KafkaBus::connect(self).await?))),
            #[cfg(not(feature = "kafka"))]
            "kafka" => Err(BusError::new("this callmem was built without Kafka; build it with `--features kafka`")),
            _ => Err(BusError::new("bus.url must begin with nats://, tls:// or kafka://")),
        }
    }

    /// Each as `host:port`.
    pub(crate) fn hosts(&self) -> Vec<&str> {
        let addresses = self.url.iter().flat_map(|url| url.split(','));
        addresses.map(|it| it.split_once("://").map_or(it, |(_, host)| host).trim().trim_end_matches('/')).collect()
    }

    pub(crate) fn wants_tls(&self) -> bool {
        let by_url = self.url.as_ref().is_some_and(|url| url.contains("tls://"));
        self.tls || by_url || self.ca_file.is_some() || self.cert_file.is_some()
    }

    pub(crate) fn lease(&self) -> Duration {
        Duration::from_secs(self.lease_s.get().into())
    }

    fn check(&self, url: &str) -> Result<(), String> {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
        if url.contains('@') {
            Err("bus.url cannot hold credentials; put them in bus.username and bus.password".into())
        } else if !(1..=LONGEST_PREFIX).contains(&self.prefix.len()) || !self.prefix.bytes().all(is_plain) {
            Err(format!("bus.prefix must be 1 to {LONGEST_PREFIX} letters, digits, - or _"))
        } else if self.cert_file.is_some() != self.key_file.is_some() {
            Err("bus.cert_file and bus.key_file go together".into())
        } else if self.username.is_some() && self.password.is_none() {
            Err("bus.username needs bus.password".into())
        } else {
            Ok(())
        }
    }
}

impl fmt::Debug for BusSettings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BusSettings").field("prefix", &self.prefix).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_wrong_setting_is_named_and_no_secret_is_shown() {
        let on = |url: &str| BusSettings { url: Some(url.into()), ..Default::default() };
        let nats = || on("nats://127.0.0.1:0");
        for (settings, cause) in [
            (on("amqp://127.0.0.1:0"), "must begin with"),
            (on("127.0.0.1:0"), "must begin with"),
            (on("nats://ann:hunter2@127.0.0.1:0"), "cannot hold credentials"),
            (BusSettings { prefix: "a.>".into(), password: Some("hunter2".into()), ..nats() }, "bus.prefix"),
            (BusSettings { key_file: Some("key.pem".into()), ..nats() }, "go together"),
            (BusSettings { username: Some("ann".into()), ..nats() }, "needs bus.password"),
        ] {
            let said = format!("{} {settings:?}", settings.connect().await.err().unwrap());
            assert!(said.contains(cause) && !said.contains("hunter2"), "{said}");
        }
    }
}
