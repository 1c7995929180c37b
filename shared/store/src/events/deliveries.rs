use callmem_domain::{EventId, EventType, Tenant, WebhookId};
use callmem_sql::now;

use super::PUBLIC_TOPIC;
use crate::{Result, Store, StoreError, Tx, scoped};

/// An event that a webhook has not accepted yet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Delivery {
    pub event: EventId,
    pub event_type: EventType,
    pub happened_at: i64,
    pub attempts: u32,
    /// None once it is given up.
    pub due_at: Option<i64>,
    pub failure: String,
}

/// How many deliveries wait for their next attempt, and how many will get none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Backlog {
    pub pending: u64,
    pub given_up: u64,
}

impl Store {
    /// Every tenant's webhooks that have a delivery due.
    pub async fn webhooks_due(&self) -> Result<Vec<(Tenant, WebhookId)>> {
        // Steps from tenant to tenant through the index, where DISTINCT would read every delivery.
        let query = sqlx::query_as(
            "WITH RECURSIVE tenants (tenant) AS (
                 SELECT MIN(tenant) FROM deliveries
                 UNION ALL
                 SELECT (SELECT MIN(tenant) FROM deliveries WHERE tenant > tenants.tenant)
                 FROM tenants WHERE tenant IS NOT NULL),
             listeners (tenant, webhook) AS (
                 SELECT tenant, webhook FROM tenants JOIN webhooks USING (tenant)
                 UNION ALL SELECT tenant, CAST($2 AS TEXT) FROM tenants)
             SELECT tenant, webhook FROM listeners it WHERE EXISTS (
                 SELECT 1 FROM deliveries WHERE tenant = it.tenant AND webhook = it.webhook AND due_at <= $1)",
        );
        let rows: Vec<(String, String)> =
            query.bind(now()).bind(PUBLIC_TOPIC.to_string()).fetch_all(self.database.reader()).await?;
        rows.into_iter().map(|(tenant, webhook)| Ok((tenant.parse()?, webhook.parse()?))).collect()
    }

    /// Of all tenants.
    pub async fn delivery_backlog(&self) -> Result<Backlog> {
        let query = sqlx::query_as("SELECT COUNT(*), COUNT(due_at) FROM deliveries");
        Ok(backlog(query.fetch_one(self.database.reader()).await?))
    }
}

impl Tx {
    /// Takes up to `limit` of the deliveries that are due, so that nobody else does before `until`. Each comes with the
    /// number of this attempt.
    pub async fn claim_deliveries(
        &mut self,
        webhook: WebhookId,
        limit: u32,
        until: i64,
    ) -> Result<Vec<(EventId, u32)>> {
        let query = sqlx::query_as(
            "UPDATE deliveries SET due_at = $5, attempts = attempts + 1
             WHERE tenant = $1 AND webhook = $2 AND event IN (
                 SELECT event FROM deliveries WHERE tenant = $1 AND webhook = $2 AND due_at <= $3
                 ORDER BY due_at LIMIT $4)
             RETURNING event, attempts",
        );
        let query = scoped!(query, self, by webhook).bind(now()).bind(i64::from(limit)).bind(until);
        let rows: Vec<(String, i64)> = query.fetch_all(&mut *self.sql).await?;
        rows.into_iter().map(|(event, attempt)| Ok((event.parse()?, attempt as u32))).collect()
    }

    pub async fn end_delivery(&mut self, webhook: WebhookId, event: EventId) -> Result<()> {
        let query = sqlx::query("DELETE FROM deliveries WHERE tenant = $1 AND webhook = $2 AND event = $3");
        scoped!(query, self, by webhook).bind(event.to_string()).execute(&mut *self.sql).await?;
        Ok(())
    }

    /// Without `due_at` it is given up. `failure` quotes nothing that the receiver said.
    pub async fn put_off_delivery(
        &mut self,
        webhook: WebhookId,
        event: EventId,
        failure: &str,
        due_at: Option<i64>,
    ) -> Result<()> {
        let query = sqlx::query(
            "UPDATE deliveries SET failure = $4, due_at = NULLIF(CAST($5 AS BIGINT), 0)
             WHERE tenant = $1 AND webhook = $2 AND event = $3",
        );
        let query = scoped!(query, self, by webhook).bind(event.to_string()).bind(failure).bind(due_at.unwrap_or(0));
        query.execute(&mut *self.sql).await?;
        Ok(())
    }

    /// Makes every delivery that has failed due now, with all its attempts before it. Says how many there were.
    pub async fn retry_deliveries(&mut self, webhook: WebhookId) -> Result<u64> {
        let query = sqlx::query(
            "UPDATE deliveries SET due_at = $3, attempts = 0, failure = NULL
             WHERE tenant = $1 AND webhook = $2 AND failure IS NOT NULL",
        );
        Ok(scoped!(query, self, by webhook).bind(now()).execute(&mut *self.sql).await?.rows_affected())
    }

    /// Up to `limit` of the deliveries whose last attempt failed, newest first.
    pub async fn failing_deliveries(&mut self, webhook: WebhookId, limit: u32) -> Result<Vec<Delivery>> {
        let query = sqlx::query_as(
            "SELECT event, type, it.happened_at, attempts, due_at, failure
             FROM deliveries it JOIN events USING (tenant, event)
             WHERE tenant = $1 AND webhook = $2 AND failure IS NOT NULL ORDER BY it.happened_at DESC LIMIT $3",
        );
        let rows: Vec<(String, String, i64, i64, Option<i64>, String)> =
            scoped!(query, self, by webhook).bind(i64::from(limit)).fetch_all(&mut *self.sql).await?;
        rows.into_iter()
            .map(|(event, event_type, happened_at, attempts, due_at, failure)| {
                let (event, attempts) = (event.parse()?, attempts as u32);
                let event_type = event_type.parse().map_err(|_| StoreError::Malformed("event"))?;
                Ok(Delivery { event, event_type, happened_at, attempts, due_at, failure })
            })
            .collect()
    }

    pub async fn delivery_backlog(&mut self, webhook: WebhookId) -> Result<Backlog> {
        let query = sqlx::query_as("SELECT COUNT(*), COUNT(due_at) FROM deliveries WHERE tenant = $1 AND webhook = $2");
        Ok(backlog(scoped!(query, self, by webhook).fetch_one(&mut *self.sql).await?))
    }
}

fn backlog((all, pending): (i64, i64)) -> Backlog {
    Backlog { pending: pending as u64, given_up: (all - pending) as u64 }
}
