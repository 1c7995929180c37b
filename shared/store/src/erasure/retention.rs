//! How long a tenant keeps each kind of thing.

use std::collections::BTreeMap;

use callmem_domain::erasure::Retained;

use crate::{Result, StoreError, Tx, scoped};

impl Tx {
    /// In days. A kind that is not here is kept until it is erased.
    pub async fn retention(&mut self) -> Result<BTreeMap<Retained, u32>> {
        let select = sqlx::query_as("SELECT kind, days FROM retention WHERE tenant = $1");
        let rows: Vec<(String, i64)> = select.bind(self.tenant.as_str()).fetch_all(&mut *self.sql).await?;
        let period = |(kind, days): (String, i64)| Some((kind.parse().ok()?, days.try_into().ok()?));
        rows.into_iter().map(|row| period(row).ok_or(StoreError::Malformed("retention"))).collect()
    }

    pub async fn set_retention(&mut self, kind: Retained, days: Option<u32>) -> Result<()> {
        let delete = sqlx::query("DELETE FROM retention WHERE tenant = $1 AND kind = $2");
        scoped!(delete, self, by kind).execute(&mut *self.sql).await?;
        if let Some(days) = days {
            let insert = sqlx::query("INSERT INTO retention (tenant, kind, days) VALUES ($1, $2, $3)");
            scoped!(insert, self, by kind).bind(i64::from(days)).execute(&mut *self.sql).await?;
        }
        Ok(())
    }
}
