//! Input is listed here before any of it is staged, so that a crash cannot leave some that nothing knows of.

use callmem_domain::{StagingId, Tenant};
use callmem_sql::now;

use crate::{Result, Store, StoreError, Tx};

const BATCH: i64 = 256;

impl Store {
    pub async fn begin_upload(&self, tenant: &Tenant, staging: StagingId) -> Result<()> {
        let query = sqlx::query("INSERT INTO uploads (tenant, staging, begun_at) VALUES ($1, $2, $3)");
        query.bind(tenant.as_str()).bind(staging.to_string()).bind(now()).execute(self.database.writer()).await?;
        Ok(())
    }

    /// For when its staging has been destroyed.
    pub async fn forget_upload(&self, tenant: &Tenant, staging: StagingId) -> Result<()> {
        let query = sqlx::query("DELETE FROM uploads WHERE tenant = $1 AND staging = $2");
        query.bind(tenant.as_str()).bind(staging.to_string()).execute(self.database.writer()).await?;
        Ok(())
    }

    /// A batch of any tenant's uploads begun before `time`. From now on no revision can claim them.
    pub async fn expire_uploads(&self, time: i64) -> Result<Vec<(Tenant, StagingId)>> {
        let rows: Vec<(String, String)> = sqlx::query_as(
            "UPDATE uploads SET begun_at = 0
             WHERE staging IN (SELECT staging FROM uploads WHERE begun_at < $1 LIMIT $2) RETURNING tenant, staging",
        )
        .bind(time)
        .bind(BATCH)
        .fetch_all(self.database.writer())
        .await?;
        rows.iter().map(|(tenant, staging)| Ok((tenant.parse()?, staging.parse()?))).collect()
    }
}

impl Tx {
    /// Makes claimed staging an expired upload, so that it is destroyed even if this process dies first.
    pub(crate) async fn release_upload(&mut self, staging: StagingId) -> Result<()> {
        let query = sqlx::query("INSERT INTO uploads (tenant, staging, begun_at) VALUES ($1, $2, 0)");
        query.bind(self.tenant.as_str()).bind(staging.to_string()).execute(&mut *self.sql).await?;
        Ok(())
    }

    pub(crate) async fn claim_upload(&mut self, staging: StagingId) -> Result<()> {
        let query = sqlx::query("DELETE FROM uploads WHERE tenant = $1 AND staging = $2 AND begun_at > 0");
        let claimed = query.bind(self.tenant.as_str()).bind(staging.to_string()).execute(&mut *self.sql).await?;
        if claimed.rows_affected() == 1 { Ok(()) } else { Err(StoreError::Missing("the staged input")) }
    }
}
