//! Conversations, their work and their keys, on SQLite or PostgreSQL.
//!
//! Each module adds the queries of one family of tables to [`Tx`]. Methods that store text take a key and seal it
//! themselves, so no caller can store it in the clear.

mod api_keys;
pub mod audit;
mod backlog;
mod backups;
mod batches;
mod conversations;
mod customers;
mod datasets;
pub mod erasure;
mod errands;
mod error;
pub mod events;
mod imports;
mod keyring;
pub mod knowledge;
mod live;
mod llm_log;
pub mod memory;
pub mod models;
mod origins;
mod outbox;
mod outcomes;
mod parts;
pub mod rebuilds;
mod recordings;
mod records;
pub mod registry;
mod reviews;
mod revisions;
mod sealed;
mod sessions;
mod spend;
pub mod summaries;
mod tasks;
#[cfg(test)]
mod tests;
mod uploads;
mod workload;

pub use api_keys::ApiKey;
pub use backups::is_claimed;
pub use batches::TURNS_PER_PAGE;
use callmem_domain::{ConversationKey, Tenant};
use callmem_sql::{Database, Location, Schema, Transaction};
pub use conversations::{Conversation, Cursor};
pub use customers::Link;
pub use datasets::Dataset;
pub use error::StoreError;
pub use imports::{Position, Provenance, Stamp};
pub use keyring::{KeyName, Keyring, masters_in_use};
pub use live::LiveCall;
pub use llm_log::{Exchange, Logged};
pub use outbox::Announcement;
pub use outcomes::{Attempt, Outcome, Precedent};
pub use parts::Finishing;
pub use recordings::{Extent, Keeping, Recording};
pub use records::by_page;
pub use revisions::Input;
pub use sessions::Session;
pub use spend::{Account, today};
pub use tasks::StoredTask;
pub use workload::Workload;

const SCHEMA: Schema = Schema {
    name: "store",
    migrations: &[
        include_str!("../migrations/store/001_conversations.sql"),
        include_str!("../migrations/store/002_ladder.sql"),
        include_str!("../migrations/store/003_memory.sql"),
        include_str!("../migrations/store/004_summaries.sql"),
        include_str!("../migrations/store/005_knowledge.sql"),
        include_str!("../migrations/store/006_erasure.sql"),
        include_str!("../migrations/store/007_access.sql"),
        include_str!("../migrations/store/008_live.sql"),
        include_str!("../migrations/store/009_notices.sql"),
        include_str!("../migrations/store/010_recordings.sql"),
        include_str!("../migrations/store/011_rebuilds.sql"),
        include_str!("../migrations/store/012_tasks.sql"),
        include_str!("../migrations/store/013_console.sql"),
        include_str!("../migrations/store/014_reviews.sql"),
        include_str!("../migrations/store/015_imports.sql"),
        include_str!("../migrations/store/016_models.sql"),
    ],
};

type Result<T, E = StoreError> = std::result::Result<T, E>;

/// For large functions that many crates call. An `async fn`, with the parsers that it uses, is compiled again in every
/// crate that awaits it; one that gives this is compiled once.
pub type Boxed<'a, T> = futures::future::BoxFuture<'a, T>;

#[derive(Clone, Debug)]
pub struct Store {
    database: Database,
}

/// One tenant's transaction. Dropping it undoes it.
pub struct Tx {
    tenant: Tenant,
    sql: Transaction,
}

impl Store {
    pub async fn open(location: &Location) -> Result<Self> {
        Ok(Self { database: Database::open(location, SCHEMA).await? })
    }

    pub fn database(&self) -> &Database {
        &self.database
    }

    pub async fn read(&self, tenant: &Tenant) -> Result<Tx> {
        Ok(Tx { tenant: tenant.clone(), sql: self.database.of(tenant).read().await? })
    }

    /// Those who charge one tenant's spend take turns.
    pub async fn write_spend(&self, tenant: &Tenant) -> Result<Tx> {
        self.write_under(tenant, &format!("spend/{tenant}")).await
    }

    /// Writers of one conversation take turns.
    pub async fn write(&self, tenant: &Tenant, conversation: ConversationKey) -> Result<Tx> {
        self.write_under(tenant, &conversation.to_string()).await
    }

    /// Runs with no other write to the tenant under way, which is how an erasure wins its races. Keep it short.
    pub async fn write_alone(&self, tenant: &Tenant) -> Result<Tx> {
        Ok(Tx { tenant: tenant.clone(), sql: self.database.of(tenant).write(&whole(tenant)).await? })
    }

    async fn write_under(&self, tenant: &Tenant, lock: &str) -> Result<Tx> {
        Ok(Tx { tenant: tenant.clone(), sql: self.database.of(tenant).write_within(&whole(tenant), lock).await? })
    }
}

impl Tx {
    pub fn tenant(&self) -> &Tenant {
        &self.tenant
    }

    pub async fn commit(self) -> Result<()> {
        Ok(self.sql.commit().await?)
    }
}

/// A time as it is stored, in microseconds since 1970.
pub fn time(micros: i64) -> jiff::Timestamp {
    jiff::Timestamp::from_microsecond(micros).unwrap_or_default()
}

fn whole(tenant: &Tenant) -> String {
    format!("tenant/{tenant}")
}

/// A list for `IN`, of any length. Only for opaque ids and callmem's own words, which need no escaping.
fn literals(values: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    format!("'{}'", Vec::from_iter(values.into_iter().map(|value| value.to_string())).join("', '"))
}

/// `$first, $first + 1, …`, for a list of `count` values.
fn placeholders(first: usize, count: usize) -> String {
    (first..first + count).map(|number| format!("${number}")).collect::<Vec<_>>().join(", ")
}

/// Binds the tenant as `$1`, the conversation or another key as `$2` and, for a revision, its number as `$3`.
macro_rules! scoped {
    ($query:expr, $tx:expr, conversation $key:expr) => {
        $crate::scoped!($query, $tx, by $key)
    };
    ($query:expr, $tx:expr, by $key:expr) => {
        $query.bind($tx.tenant.as_str()).bind($key.to_string())
    };
    ($query:expr, $tx:expr, revision $revision:expr) => {
        $crate::scoped!($query, $tx, conversation $revision.conversation).bind(i64::from($revision.number))
    };
}
use scoped;
