//! What the store knows of a backup or a restore that is under way.

use callmem_domain::{StagingId, Tenant};
use callmem_sql::{Flag, Transaction, now};
use sqlx::AssertSqlSafe;

use crate::{Result, Store, registry::NAMING_STAGING};

const COPYING_INPUT: &str = "backup";

impl Store {
    /// Keeps raw input from being shredded while the flag is kept. Nothing, if somebody else has it.
    pub async fn keep_input(&self) -> Result<Option<Flag>> {
        Ok(self.database.raise(COPYING_INPUT).await?)
    }

    /// Whether a backup may have seen a call at a moment when it still needed its raw input.
    pub async fn is_input_kept(&self) -> Result<bool> {
        Ok(self.database.is_raised(COPYING_INPUT).await?)
    }

    pub async fn is_being_restored(&self) -> Result<bool> {
        Ok(sqlx::query("SELECT begun_at FROM restores").fetch_optional(self.database.reader()).await?.is_some())
    }

    pub async fn begin_restore(&self) -> Result<()> {
        sqlx::query("INSERT INTO restores (begun_at) VALUES ($1)").bind(now()).execute(self.database.writer()).await?;
        Ok(())
    }

    pub async fn end_restore(&self) -> Result<()> {
        // Some have been signed out of since the backup.
        sqlx::query("DELETE FROM sessions").execute(self.database.writer()).await?;
        sqlx::query("DELETE FROM restores").execute(self.database.writer()).await?;
        Ok(())
    }
}

/// Whether what is named after `staging` was some conversation's at the moment of `snapshot`.
pub async fn is_claimed(snapshot: &mut Transaction, tenant: &Tenant, staging: StagingId) -> Result<bool> {
    for table in NAMING_STAGING {
        let select = format!("SELECT tenant FROM {table} WHERE staging = $1");
        let select = sqlx::query_scalar(AssertSqlSafe(select)).bind(staging.to_string());
        let owners: Vec<String> = select.fetch_all(&mut **snapshot).await?;
        if owners.iter().any(|owner| owner == tenant.as_str()) {
            return Ok(true);
        }
    }
    Ok(false)
}
