//! The servers as another system, or their operator, reaches them: by the documented names, and not through callmem.

use anyhow::{Context, Result};
use async_nats::jetstream::{self, stream};
use futures::TryStreamExt;
use object_store::{
    Attribute, Attributes, ObjectStore, ObjectStoreExt,
    aws::{AmazonS3, AmazonS3Builder},
};
use sqlx::{AssertSqlSafe, PgPool, postgres::PgPoolOptions};
use tokio::runtime::{self, Runtime};

use crate::{Server, patiently, server::S3_USER};

pub struct Outside {
    jetstream: jetstream::Context,
    /// As the superuser, whom row-level security does not bind.
    database: PgPool,
    database_port: u16,
    bucket: AmazonS3,
    runtime: Runtime,
}

impl Outside {
    pub(crate) fn connect(nats: &Server, postgres: &Server, s3: &Server) -> Result<Self> {
        let runtime = runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let (jetstream, database) = runtime.block_on(async {
            let jetstream = jetstream::new(async_nats::connect(&nats.url).await?);
            anyhow::Ok((jetstream, PgPoolOptions::new().max_connections(1).connect(&postgres.url).await?))
        })?;
        let bucket = AmazonS3Builder::new().with_endpoint(&s3.url).with_allow_http(true).with_bucket_name("callmem");
        let bucket = bucket.with_access_key_id(S3_USER.0).with_secret_access_key(S3_USER.1).build()?;
        Ok(Self { jetstream, database, database_port: postgres.port, bucket, runtime })
    }

    /// The URL for a user who is no superuser, so that row-level security applies.
    pub(crate) fn create_owner(&self) -> Result<String> {
        self.execute("CREATE EXTENSION vector; CREATE ROLE app LOGIN; ALTER DATABASE postgres OWNER TO app")?;
        Ok(format!("postgres://app@127.0.0.1:{}/postgres", self.database_port))
    }

    pub fn execute(&self, statements: &str) -> Result<()> {
        Ok(self.runtime.block_on(sqlx::raw_sql(AssertSqlSafe(statements)).execute(&self.database)).map(drop)?)
    }

    pub fn count(&self, query: &str) -> Result<i64> {
        Ok(self.runtime.block_on(sqlx::query_scalar(AssertSqlSafe(query)).fetch_one(&self.database))?)
    }

    pub fn texts(&self, query: &str) -> Result<Vec<String>> {
        Ok(self.runtime.block_on(sqlx::query_scalar(AssertSqlSafe(query)).fetch_all(&self.database))?)
    }

    /// Puts an object in the bucket, with its own metadata.
    pub fn put(&self, key: &str, content: &[u8], metadata: &[(&'static str, &'static str)]) -> Result<()> {
        let attributes = metadata.iter().map(|&(name, value)| (Attribute::Metadata(name.into()), value));
        let (key, options) = (key.into(), Attributes::from_iter(attributes).into());
        Ok(self.runtime.block_on(self.bucket.put_opts(&key, content.to_vec().into(), options)).map(drop)?)
    }

    pub fn delete(&self, key: &str) -> Result<()> {
        Ok(self.runtime.block_on(self.bucket.delete(&key.into()))?)
    }

    /// Each object's key and content.
    pub fn objects(&self) -> Result<Vec<(String, Vec<u8>)>> {
        let read = self.bucket.list(None).and_then(async |object| {
            Ok((object.location.to_string(), self.bucket.get(&object.location).await?.bytes().await?.into()))
        });
        Ok(self.runtime.block_on(read.try_collect())?)
    }

    /// Publishes to `ingest.requested`, until the broker says that it has the message.
    pub fn request(&self, payload: &str) -> Result<()> {
        patiently(|| {
            self.runtime.block_on(async {
                self.jetstream.publish("callmem.v1.ingest.requested", payload.to_owned().into()).await?.await?;
                Ok(())
            })
        })
    }

    /// `kind` is `work`, `requests`, `events` or `dead`.
    pub fn stream(&self, kind: &str) -> Result<stream::State> {
        patiently(|| self.runtime.block_on(async { Ok(self.open(kind).await?.cached_info().state.clone()) }))
    }

    /// The reason of each, oldest first.
    pub fn dead_letters(&self) -> Result<Vec<String>> {
        self.runtime.block_on(async {
            let (dead, mut reasons, mut next) = (self.open("dead").await?, Vec::new(), 1);
            for _ in 0..dead.cached_info().state.messages {
                let letter = dead.get_first_raw_message_by_subject("callmem.dead.>", next).await?;
                reasons.push(letter.headers.get("Callmem-Reason").context("no reason")?.to_string());
                next = letter.sequence + 1;
            }
            Ok(reasons)
        })
    }

    /// What is on the public topic of events, oldest first.
    pub fn events(&self) -> Result<Vec<serde_json::Value>> {
        self.runtime.block_on(async {
            let (stream, mut events) = (self.open("events").await?, Vec::new());
            for sequence in 1..=stream.cached_info().state.messages {
                let message = stream.get_first_raw_message_by_subject("callmem.v1.events", sequence).await?;
                events.push(serde_json::from_slice(&message.payload)?);
            }
            Ok(events)
        })
    }

    /// How many deliveries of work there have been, repeats included.
    pub fn deliveries(&self) -> Result<u64> {
        self.runtime.block_on(async {
            let consumers = self.open("work").await?.consumers();
            Ok(consumers.try_fold(0, async |sum, consumer| Ok(sum + consumer.delivered.consumer_sequence)).await?)
        })
    }

    async fn open(&self, kind: &str) -> Result<stream::Stream> {
        Ok(self.jetstream.get_stream(format!("callmem-{kind}")).await?)
    }
}
