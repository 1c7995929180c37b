//! What came of requests that had an idempotency key, so that one which is sent again does nothing twice.

use std::time::Duration;

use callmem_domain::{ConversationKey, Fingerprint, Status};
use callmem_sql::{micros, now};

use crate::{Result, Store, Tx, conversations::parse_status};

/// One conversation's part in a request that has an idempotency key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attempt {
    pub key: Fingerprint,
    pub request: Fingerprint,
    /// The conversation's place in its file.
    pub item: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outcome {
    pub conversation: ConversationKey,
    pub status: Status,
    pub unchanged: bool,
    /// How many a live call then had.
    pub turns: usize,
}

/// What an attempt's key has been used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precedent {
    None,
    Same(Outcome),
    Other,
}

/// Binds the tenant as `$1`, the key as `$2` and the item as `$3`.
macro_rules! of_attempt {
    ($query:expr, $tx:expr, $attempt:expr) => {
        $query.bind($tx.tenant.as_str()).bind($attempt.key.to_string()).bind($attempt.item as i64)
    };
}

impl Store {
    /// Of every tenant.
    pub async fn forget_expired_outcomes(&self) -> Result<()> {
        sqlx::query("DELETE FROM outcomes WHERE expires_at < $1").bind(now()).execute(self.database.writer()).await?;
        Ok(())
    }
}

impl Tx {
    /// Takes the key for `lifetime`, unless it has a precedent. Of those who try at once, the rest wait for the first
    /// to end. After [`Precedent::None`], commit only with [`Self::conclude`].
    pub async fn reserve(&mut self, attempt: Attempt, lifetime: Duration) -> Result<Precedent> {
        if self.is_for_another_request(attempt).await? {
            return Ok(Precedent::Other);
        }
        let query = sqlx::query(
            "INSERT INTO outcomes
                 (tenant, idempotency, item, request, conversation, status, unchanged, turns, expires_at)
             VALUES ($1, $2, $3, $4, '', '', 0, 0, $5) ON CONFLICT (tenant, idempotency, item)
             DO UPDATE SET request = $4, expires_at = $5 WHERE outcomes.expires_at < $6",
        );
        let query = of_attempt!(query, self, attempt).bind(attempt.request.to_string());
        if query.bind(now() + micros(lifetime)).bind(now()).execute(&mut *self.sql).await?.rows_affected() == 1 {
            return Ok(Precedent::None);
        }
        let query = sqlx::query_as(
            "SELECT conversation, status, unchanged, turns FROM outcomes
             WHERE tenant = $1 AND idempotency = $2 AND item = $3 AND request = $4",
        );
        let query = of_attempt!(query, self, attempt).bind(attempt.request.to_string());
        let row: Option<(String, String, i64, i64)> = query.fetch_optional(&mut *self.sql).await?;
        let Some((conversation, status, unchanged, turns)) = row else { return Ok(Precedent::Other) };
        let (conversation, status) = (conversation.parse()?, parse_status(&status)?);
        Ok(Precedent::Same(Outcome { conversation, status, unchanged: unchanged == 1, turns: turns as usize }))
    }

    pub async fn conclude(&mut self, attempt: Attempt, outcome: Outcome) -> Result<()> {
        let query = sqlx::query(
            "UPDATE outcomes SET conversation = $4, status = $5, unchanged = $6, turns = $7
             WHERE tenant = $1 AND idempotency = $2 AND item = $3",
        );
        of_attempt!(query, self, attempt)
            .bind(outcome.conversation.to_string())
            .bind(outcome.status.to_string())
            .bind(i64::from(outcome.unchanged))
            .bind(outcome.turns as i64)
            .execute(&mut *self.sql)
            .await?;
        Ok(())
    }

    /// Whether the key is in use by a request other than this attempt's, for any item.
    pub async fn is_for_another_request(&mut self, attempt: Attempt) -> Result<bool> {
        let query = sqlx::query_scalar(
            "SELECT request FROM outcomes WHERE tenant = $1 AND idempotency = $2 AND expires_at >= $3 LIMIT 1",
        );
        let query = query.bind(self.tenant.as_str()).bind(attempt.key.to_string()).bind(now());
        let request: Option<String> = query.fetch_optional(&mut *self.sql).await?;
        Ok(request.is_some_and(|request| request != attempt.request.to_string()))
    }
}
