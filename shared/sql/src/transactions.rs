//! Beginning a transaction, with its locks and its tenant.

use callmem_domain::Tenant;
use sqlx::AssertSqlSafe;

use crate::{Database, Dialect, SqlError, Transaction, wall};

/// Begins one tenant's transactions, or those that span the installation.
#[derive(Clone, Copy)]
pub struct Transactions<'a> {
    database: &'a Database,
    tenant: Option<&'a Tenant>,
}

impl Database {
    /// On PostgreSQL these see and change the tenant's rows alone, whatever their statements say.
    pub fn of<'a>(&'a self, tenant: &'a Tenant) -> Transactions<'a> {
        Transactions { database: self, tenant: Some(tenant) }
    }

    /// As [`Transactions::read`], across all tenants.
    pub async fn read(&self) -> Result<Transaction, SqlError> {
        self.of_all().read().await
    }

    /// A read across all tenants that may go on for long, and so has a connection of its own.
    pub async fn snapshot(&self) -> Result<Transaction, SqlError> {
        let readers = self.readers.options().clone().connect_lazy_with((*self.readers.connect_options()).clone());
        Self { readers, ..self.clone() }.read().await
    }

    /// As [`Transactions::write`], across all tenants.
    pub async fn write(&self, lock: &str) -> Result<Transaction, SqlError> {
        self.of_all().write(lock).await
    }

    pub fn of_all(&self) -> Transactions<'_> {
        Transactions { database: self, tenant: None }
    }
}

impl Transactions<'_> {
    /// A transaction that sees one moment throughout: that of its first statement.
    pub async fn read(self) -> Result<Transaction, SqlError> {
        let begin = match self.database.dialect {
            Dialect::Sqlite => AssertSqlSafe("BEGIN".into()),
            Dialect::Postgres => self.behind_wall("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"),
        };
        Ok(self.database.readers.begin_with(begin).await?)
    }

    /// A transaction that runs alone among those that name the same `lock`. Never start one inside another.
    pub async fn write(self, lock: &str) -> Result<Transaction, SqlError> {
        self.locked("SELECT 1 FROM pg_advisory_xact_lock(hashtextextended($1, 0))", &[lock]).await
    }

    /// The same, and it also takes turns with a transaction whose lock is `whole`.
    pub async fn write_within(self, whole: &str, lock: &str) -> Result<Transaction, SqlError> {
        // In this order, or one who waits for the whole could keep a lock that a holder of the whole is waiting for.
        let locks = "WITH whole AS MATERIALIZED (SELECT 1 FROM pg_advisory_xact_lock_shared(hashtextextended($1, 0)))
            SELECT CAST(pg_advisory_xact_lock(hashtextextended($2, 0)) AS TEXT) FROM whole";
        self.locked(locks, &[whole, lock]).await
    }

    async fn locked(self, on_postgres: &'static str, names: &[&str]) -> Result<Transaction, SqlError> {
        let Database { dialect, writers, .. } = self.database;
        match dialect {
            Dialect::Sqlite => Ok(writers.begin_with("BEGIN IMMEDIATE").await?),
            Dialect::Postgres => {
                // Whatever the server's default, each statement must see what the lock's last holder wrote.
                let begin = self.behind_wall("BEGIN ISOLATION LEVEL READ COMMITTED");
                let mut transaction = writers.begin_with(begin).await?;
                let query = names.iter().fold(sqlx::query(on_postgres), |query, name| query.bind(*name));
                query.execute(&mut *transaction).await?;
                Ok(transaction)
            }
        }
    }

    fn behind_wall(self, begin: &str) -> AssertSqlSafe<String> {
        AssertSqlSafe(self.tenant.map_or_else(|| begin.into(), |tenant| format!("{begin}; {}", wall::confine(tenant))))
    }
}
