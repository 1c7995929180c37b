use std::time::Duration;

use sqlx::{Any, AssertSqlSafe, Executor};
use tokio::time::{Instant, sleep};

use crate::{Database, Dialect, Schema, SqlError, Transaction, wall};

/// While a step waits for a table, all who want that table wait behind it. So it soon gives up, and comes back.
const GIVE_WAY: &str = "SET LOCAL lock_timeout = '200ms'";
const PAUSE: Duration = Duration::from_secs(1);
const PATIENCE: Duration = Duration::from_secs(10 * 60);

impl Schema {
    pub fn version(&self) -> usize {
        self.migrations.len()
    }

    /// The earliest version that can work on these tables.
    pub fn usable_from(&self) -> usize {
        let stated = |step: &str| step.strip_prefix("-- Usable from version ")?.split_once('.')?.0.parse().ok();
        (1..).zip(self.migrations).map(|(version, step)| stated(step).unwrap_or(version)).max().unwrap_or(0)
    }

    /// The version in the database, if this one can work on it or migrate it.
    pub async fn found(&self, executor: impl Executor<'_, Database = Any>) -> Result<usize, SqlError> {
        let select = sqlx::query_as("SELECT version, usable_from FROM schema_versions WHERE name = $1").bind(self.name);
        let (found, usable_from): (i64, i64) = select.fetch_optional(executor).await?.unwrap_or_default();
        let (found, known) = (found as usize, self.version());
        if usable_from as usize <= known { Ok(found) } else { Err(SqlError::Newer { schema: self.name, found, known }) }
    }
}

impl Database {
    pub(crate) async fn migrate(&self) -> Result<(), SqlError> {
        // The usual case takes no lock, so a command that only reads never waits for a writer.
        if self.schema.found(self.reader()).await.is_ok_and(|found| found >= self.schema.version()) {
            return Ok(());
        }
        let deadline = Instant::now() + PATIENCE;
        loop {
            let mut transaction = self.write("migrations").await?;
            match self.apply_missing_steps(&mut transaction).await {
                Err(error) if error.is_lock_timeout() => transaction.rollback().await?,
                applied => return Ok(applied.map(|()| transaction)?.commit().await?),
            }
            if Instant::now() > deadline {
                return Err(SqlError::NeverFree);
            }
            sleep(PAUSE).await;
        }
    }

    /// In one transaction, so a crash or a second process sees all or none.
    async fn apply_missing_steps(&self, transaction: &mut Transaction) -> Result<(), SqlError> {
        let create = "CREATE TABLE IF NOT EXISTS schema_versions
                      (name TEXT PRIMARY KEY, version BIGINT NOT NULL, usable_from BIGINT NOT NULL)";
        transaction.execute(create).await?;
        let Some(steps) = self.schema.migrations.get(self.schema.found(&mut **transaction).await?..) else {
            return Ok(());
        };
        match self.dialect {
            Dialect::Sqlite => apply(transaction, steps.iter().map(ToString::to_string).collect()).await?,
            Dialect::Postgres => {
                transaction.execute(GIVE_WAY).await?;
                let not_ours = wall::exposed(transaction).await?;
                apply(transaction, steps.iter().map(|step| step.replace(" BLOB", " BYTEA")).collect()).await?;
                for table in wall::exposed(transaction).await? {
                    if !not_ours.contains(&table) {
                        wall::build(transaction, &table).await?;
                    }
                }
            }
        }
        sqlx::query(
            "INSERT INTO schema_versions (name, version, usable_from) VALUES ($1, $2, $3)
             ON CONFLICT (name) DO UPDATE SET version = $2, usable_from = $3",
        )
        .bind(self.schema.name)
        .bind(self.schema.version() as i64)
        .bind(self.schema.usable_from() as i64)
        .execute(&mut **transaction)
        .await?;
        Ok(())
    }
}

async fn apply(transaction: &mut Transaction, steps: Vec<String>) -> Result<(), SqlError> {
    for step in steps {
        transaction.execute(AssertSqlSafe(step)).await?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use tempfile::TempDir;

    use super::*;
    use crate::{Durability, Location};

    const CREATE: &str = "CREATE TABLE notes (body TEXT); INSERT INTO notes VALUES ('kept')";
    const EXTEND: &str = "ALTER TABLE notes ADD COLUMN stars BIGINT NOT NULL DEFAULT 3";

    async fn open(folder: &TempDir, migrations: &'static [&'static str]) -> Result<Database, SqlError> {
        let location = Location::Sqlite { file: folder.path().join("a b?c#%é.db"), durability: Durability::Nothing };
        Database::open(&location, Schema { name: "notes", migrations }).await
    }

    #[tokio::test]
    async fn each_step_runs_once_however_many_open_the_file() {
        let folder = TempDir::new().unwrap();
        tokio::try_join!(open(&folder, &[CREATE]), open(&folder, &[CREATE]), open(&folder, &[CREATE])).unwrap();
        let database = open(&folder, &[CREATE, EXTEND]).await.unwrap();
        let rows: Vec<(String, i64)> =
            sqlx::query_as("SELECT body, stars FROM notes").fetch_all(database.reader()).await.unwrap();
        assert_eq!(rows, [("kept".into(), 3)]);
    }

    #[tokio::test]
    async fn a_failed_step_undoes_those_before_it() {
        let folder = TempDir::new().unwrap();
        assert!(open(&folder, &[CREATE, "NOT SQL"]).await.is_err());
        assert_eq!(open(&folder, &[]).await.unwrap().tables().await.unwrap(), ["schema_versions"]);
    }

    #[tokio::test]
    async fn refuses_tables_from_a_later_version() {
        let folder = TempDir::new().unwrap();
        open(&folder, &[CREATE, EXTEND]).await.unwrap();
        assert!(open(&folder, &[CREATE]).await.unwrap_err().to_string().ends_with("upgrade callmem"));
    }
}
