use std::{
    collections::HashMap,
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use async_trait::async_trait;
use callmem_sql::{Database, Durability, Location, Schema, SqlError, micros, now};
use tokio::{sync::Notify, time::timeout};
use tokio_util::sync::CancellationToken;

use crate::{Bus, BusError, DeadLetter, Delivery, Message, Subscription};

const SCHEMA: Schema = Schema { name: "bus", migrations: &[include_str!("../migrations/001_queues.sql")] };

/// How soon a subscriber sees another process's message, an expired lease or the end of a backoff.
const POLL: Duration = Duration::from_millis(200);

/// The embedded bus: a table that any number of processes share.
#[derive(Clone)]
pub struct SqliteBus {
    database: Database,
    lease: Duration,
    counters: Arc<Mutex<HashMap<String, Arc<Counter>>>>,
}

/// Where this process's subscribers to one subject wait. Only the first in line looks at the table.
#[derive(Default)]
struct Counter {
    line: tokio::sync::Mutex<()>,
    bell: Notify,
}

impl SqliteBus {
    pub async fn open(file: PathBuf, durability: Durability, lease: Duration) -> Result<Self, BusError> {
        let database = Database::open(&Location::Sqlite { file, durability }, SCHEMA).await?;
        Ok(Self { database, lease, counters: Arc::default() })
    }

    pub fn database(&self) -> &Database {
        &self.database
    }

    /// Makes every message available at once. Only for when no subscriber is alive in any process.
    pub async fn end_leases(&self) -> Result<(), BusError> {
        sqlx::query("UPDATE messages SET visible_at = 0 WHERE visible_at > 0").execute(self.database.writer()).await?;
        Ok(())
    }

    fn counter(&self, subject: &str) -> Arc<Counter> {
        self.counters.lock().unwrap_or_else(PoisonError::into_inner).entry(subject.into()).or_default().clone()
    }

    /// Takes no lock from other processes, as an idle subscriber asks five times a second.
    async fn has_any(&self, subject: &str) -> Result<bool, BusError> {
        let any = sqlx::query("SELECT sequence FROM messages WHERE subject = $1 AND visible_at <= $2 LIMIT 1");
        Ok(any.bind(subject).bind(now()).fetch_optional(self.database.reader()).await?.is_some())
    }

    async fn take(&self, subject: &str) -> Result<Option<Loan>, BusError> {
        let taken: Vec<(i64, i64, Vec<u8>)> = sqlx::query_as(
            "UPDATE messages SET attempts = attempts + 1, visible_at = $3 WHERE sequence =
                 (SELECT sequence FROM messages WHERE subject = $1 AND visible_at <= $2 ORDER BY sequence LIMIT 1)
             RETURNING sequence, attempts, payload",
        )
        .bind(subject)
        .bind(now())
        .bind(now() + micros(self.lease))
        .fetch_all(self.database.writer())
        .await?;
        let loan = |(sequence, attempt, payload)| Loan { bus: self.clone(), sequence, attempt, payload };
        Ok(taken.into_iter().next().map(loan))
    }
}

#[async_trait]
impl Bus for SqliteBus {
    async fn publish(&self, messages: &[Message]) -> Result<(), BusError> {
        let mut transaction = self.database.write("messages").await?;
        for message in messages {
            sqlx::query(
                "INSERT INTO messages (id, subject, payload, attempts, visible_at) VALUES ($1, $2, $3, 0, 0)
                 ON CONFLICT DO NOTHING",
            )
            .bind(&message.id)
            .bind(&message.subject)
            .bind(&message.payload)
            .execute(&mut *transaction)
            .await?;
        }
        transaction.commit().await?;
        messages.iter().for_each(|message| self.counter(&message.subject).bell.notify_one());
        Ok(())
    }

    async fn subscribe(&self, subject: &str) -> Result<Box<dyn Subscription>, BusError> {
        Ok(Box::new(Queue { bus: self.clone(), subject: subject.into(), counter: self.counter(subject) }))
    }

    async fn backlog(&self, subject: &str) -> Result<u64, BusError> {
        let query = sqlx::query_scalar::<_, i64>("SELECT COUNT(*) FROM messages WHERE subject = $1").bind(subject);
        Ok(query.fetch_one(self.database.reader()).await? as u64)
    }

    async fn dead_letters(&self, limit: usize) -> Result<Vec<DeadLetter>, BusError> {
        let query = sqlx::query_as("SELECT payload, reason FROM dead_letters ORDER BY sequence LIMIT $1");
        let rows = query.bind(limit as i64).fetch_all(self.database.reader()).await?;
        Ok(rows.into_iter().map(|(payload, reason)| DeadLetter { payload, reason }).collect())
    }

    async fn remove_dead_letters(&self, payloads: &[Vec<u8>]) -> Result<(), BusError> {
        let mut transaction = self.database.write("messages").await?;
        for payload in payloads {
            sqlx::query("DELETE FROM dead_letters WHERE payload = $1").bind(payload).execute(&mut *transaction).await?;
        }
        Ok(transaction.commit().await?)
    }

    fn lease(&self) -> Duration {
        self.lease
    }

    fn ignores_every_copy(&self) -> bool {
        true
    }
}

struct Queue {
    bus: SqliteBus,
    subject: String,
    counter: Arc<Counter>,
}

#[async_trait]
impl Subscription for Queue {
    async fn next(&self, stop: &CancellationToken) -> Result<Option<Box<dyn Delivery>>, BusError> {
        let Self { bus, subject, counter } = self;
        let Some(_first) = stop.run_until_cancelled(counter.line.lock()).await else { return Ok(None) };
        let mut was_rung = false;
        while !stop.is_cancelled() {
            if (was_rung || bus.has_any(subject).await?)
                && let Some(loan) = bus.take(subject).await?
            {
                return Ok(Some(Box::new(loan)));
            }
            was_rung = matches!(stop.run_until_cancelled(timeout(POLL, counter.bell.notified())).await, Some(Ok(())));
        }
        Ok(None)
    }
}

struct Loan {
    bus: SqliteBus,
    sequence: i64,
    attempt: i64,
    payload: Vec<u8>,
}

impl Loan {
    /// Does nothing if the lease ran out and somebody else now has the message.
    async fn hide_for(&self, span: Duration) -> Result<(), BusError> {
        sqlx::query("UPDATE messages SET visible_at = $1 WHERE sequence = $2 AND attempts = $3")
            .bind(now() + micros(span))
            .bind(self.sequence)
            .bind(self.attempt)
            .execute(self.bus.database.writer())
            .await?;
        Ok(())
    }
}

const REMOVE: &str = "DELETE FROM messages WHERE sequence = $1";

#[async_trait]
impl Delivery for Loan {
    fn payload(&self) -> &[u8] {
        &self.payload
    }

    fn attempt(&self) -> u32 {
        self.attempt as u32
    }

    async fn heartbeat(&self) -> Result<(), BusError> {
        self.hide_for(self.bus.lease).await
    }

    async fn ack(self: Box<Self>) -> Result<(), BusError> {
        sqlx::query(REMOVE).bind(self.sequence).execute(self.bus.database.writer()).await?;
        Ok(())
    }

    async fn retry(self: Box<Self>, delay: Duration) -> Result<(), BusError> {
        self.hide_for(delay).await
    }

    async fn dead_letter(self: Box<Self>, reason: &str) -> Result<(), BusError> {
        let mut transaction = self.bus.database.write("messages").await?;
        sqlx::query("INSERT INTO dead_letters (payload, reason) SELECT payload, $2 FROM messages WHERE sequence = $1")
            .bind(self.sequence)
            .bind(reason)
            .execute(&mut *transaction)
            .await?;
        sqlx::query(REMOVE).bind(self.sequence).execute(&mut *transaction).await?;
        Ok(transaction.commit().await?)
    }
}

impl From<SqlError> for BusError {
    fn from(error: SqlError) -> Self {
        Self::new(error)
    }
}

impl From<sqlx::Error> for BusError {
    fn from(error: sqlx::Error) -> Self {
        Self::new(error)
    }
}
