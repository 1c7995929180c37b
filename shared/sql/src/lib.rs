//! One way to open, lock and migrate SQLite and PostgreSQL, so that each query is written once.
//!
//! Queries use `$1` placeholders and only `BIGINT`, `TEXT` and `BLOB` columns. They name their columns: a prepared
//! `SELECT *`, or an `INSERT` without a list, breaks when a later version adds one.

mod error;
mod flag;
mod migrate;
mod open;
mod rows;
mod transactions;
mod wall;

use std::{
    path::PathBuf,
    time::{Duration, SystemTime},
};

pub use error::SqlError;
pub use flag::Flag;
pub use open::{Durability, Location};
pub use rows::{Cell, Table};
use sqlx::{Any, AnyPool};
pub use transactions::Transactions;

pub type Transaction = sqlx::Transaction<'static, Any>;

/// A family of tables and the steps that build it. A released step never changes: add another.
///
/// A step that earlier versions can go on running beside begins `-- Usable from version N.`, N being the fewest steps
/// that such a version knows. Any other step shuts them out.
#[derive(Clone, Copy, Debug)]
pub struct Schema {
    pub name: &'static str,
    pub migrations: &'static [&'static str],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Dialect {
    Sqlite,
    Postgres,
}

#[derive(Clone, Debug)]
pub struct Database {
    dialect: Dialect,
    schema: Schema,
    /// SQLite's.
    file: Option<PathBuf>,
    readers: AnyPool,
    /// On SQLite a single connection, so that this process's writers queue instead of polling a file lock.
    writers: AnyPool,
}

impl Database {
    pub fn schema(&self) -> Schema {
        self.schema
    }

    /// For a lone statement that reads. It sees every tenant's rows.
    pub fn reader(&self) -> &AnyPool {
        &self.readers
    }

    /// For a lone statement that writes. It reaches every tenant's rows.
    pub fn writer(&self) -> &AnyPool {
        &self.writers
    }

    /// Empties SQLite's write-ahead log, which holds earlier versions of pages. PostgreSQL's is out of reach.
    pub async fn empty_log(&self) -> Result<(), SqlError> {
        if self.dialect == Dialect::Postgres {
            return Ok(());
        }
        match sqlx::query_scalar::<_, i64>("PRAGMA wal_checkpoint(TRUNCATE)").fetch_one(&self.writers).await? {
            0 => Ok(()),
            _ => Err(SqlError::LogInUse),
        }
    }

    /// Leaves no byte of a deleted row in an SQLite file, by writing all of it anew: balancing a b-tree can leave a
    /// copy of a row where `secure_delete` never finds it.
    pub async fn scrub(&self) -> Result<(), SqlError> {
        if self.dialect == Dialect::Sqlite {
            sqlx::raw_sql("VACUUM").execute(&self.writers).await?;
        }
        self.empty_log().await
    }

    /// The tables that exist, by name.
    pub async fn tables(&self) -> Result<Vec<String>, SqlError> {
        let query = match self.dialect {
            Dialect::Sqlite => "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*'",
            Dialect::Postgres => "SELECT CAST(tablename AS TEXT) FROM pg_tables WHERE schemaname = current_schema()",
        };
        Ok(sqlx::query_scalar(query).fetch_all(&self.readers).await?)
    }

    /// Fails if the database cannot be written or, being a file, is damaged. It reads the whole file.
    pub async fn check(&self) -> Result<(), SqlError> {
        if self.dialect == Dialect::Sqlite {
            let verdict: String = sqlx::query_scalar("PRAGMA quick_check(1)").fetch_one(&self.readers).await?;
            if verdict != "ok" {
                return Err(SqlError::Damaged);
            }
        }
        sqlx::query("UPDATE schema_versions SET version = version").execute(&self.writers).await?;
        Ok(())
    }

    /// Waits for every connection to close, which folds SQLite's log into its file.
    pub async fn close(&self) {
        self.readers.close().await;
        self.writers.close().await;
    }
}

/// A span of time as it is stored: in microseconds.
pub fn micros(span: Duration) -> i64 {
    span.as_micros().try_into().unwrap_or(i64::MAX)
}

/// The present as it is stored: in microseconds since 1970.
pub fn now() -> i64 {
    micros(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default())
}
