use crate::{Result, Tx};

impl Tx {
    /// Whether this many parts are waiting, not counting background work. It reads no further than that.
    pub async fn has_backlog_of(&mut self, parts: u32) -> Result<bool> {
        let select =
            "SELECT part FROM parts WHERE tenant = $1 AND background = 0 AND failure IS NULL LIMIT 1 OFFSET $2";
        let query = sqlx::query(select).bind(self.tenant.as_str()).bind(i64::from(parts.saturating_sub(1)));
        Ok(query.fetch_optional(&mut *self.sql).await?.is_some())
    }
}
