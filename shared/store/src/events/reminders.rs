use callmem_domain::{ConversationKey, EventType, Tenant};
use callmem_memory::{Entry, Mark};
use callmem_sql::now;

use super::bit;
use crate::{Result, Store, Tx, scoped};

/// A promise whose day has passed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reminder {
    pub tenant: Tenant,
    pub conversation: ConversationKey,
    pub promise: Mark,
    pub due_at: i64,
}

impl Store {
    /// Up to `limit` of those that nobody has looked at, but for calls that are being replaced. A tenant's wait for as
    /// long as nobody listens.
    pub async fn reminders_due(&self, limit: u32) -> Result<Vec<Reminder>> {
        let query = sqlx::query_as(
            "WITH RECURSIVE tenants (tenant) AS (
                 SELECT MIN(tenant) FROM reminders WHERE seen = 0
                 UNION ALL
                 SELECT (SELECT MIN(tenant) FROM reminders WHERE seen = 0 AND tenant > tenants.tenant)
                 FROM tenants WHERE tenant IS NOT NULL)
             SELECT it.tenant, conversation, promise, due_at FROM (
                 SELECT tenant FROM tenants WHERE EXISTS (SELECT 1 FROM public_topics)
                 OR EXISTS (SELECT 1 FROM webhooks WHERE tenant = tenants.tenant AND (events & $1) <> 0)
             ) heard CROSS JOIN reminders it
             WHERE seen = 0 AND it.tenant = heard.tenant AND due_at <= $2 AND EXISTS (
                 SELECT 1 FROM conversations
                 WHERE tenant = it.tenant AND conversation = it.conversation AND shown = latest)
             LIMIT $3",
        );
        let query = query.bind(bit(EventType::CommitmentOverdue)).bind(now()).bind(i64::from(limit));
        let rows: Vec<(String, String, i64, i64)> = query.fetch_all(self.database.reader()).await?;
        rows.into_iter()
            .map(|(tenant, conversation, promise, due_at)| reminder(tenant.parse()?, &conversation, promise, due_at))
            .collect()
    }
}

impl Tx {
    /// Sets one for each promise that has a day, unless it has lapsed already. If it is overdue in a quiet call, it is
    /// listed but nobody is reminded.
    pub async fn set_reminders(&mut self, conversation: ConversationKey, entries: &[Entry]) -> Result<()> {
        for entry in entries {
            let Some(overdue) = entry.overdue_during().filter(|it| it.end.as_microsecond() > now()) else { continue };
            let is_seen = overdue.start.as_microsecond() <= now() && self.is_quiet(conversation).await?;
            let query = sqlx::query(
                "INSERT INTO reminders (tenant, conversation, promise, due_at, seen) VALUES ($1, $2, $3, $4, $5)
                 ON CONFLICT DO NOTHING",
            );
            let query = scoped!(query, self, conversation conversation).bind(entry.id.0.cast_signed());
            query.bind(overdue.start.as_microsecond()).bind(i64::from(is_seen)).execute(&mut *self.sql).await?;
        }
        Ok(())
    }

    /// Those that fell due since this microsecond and come after `before`, the latest first, looked at or not.
    pub async fn reminders(&mut self, since: i64, before: &Reminder, limit: u32) -> Result<Vec<Reminder>> {
        let query = sqlx::query_as(
            "SELECT conversation, promise, due_at FROM reminders
             WHERE tenant = $1 AND (due_at, conversation, promise) < ($3, $2, $4) AND due_at >= $5
             ORDER BY due_at DESC, conversation DESC, promise DESC LIMIT $6",
        );
        let query = scoped!(query, self, conversation before.conversation).bind(before.due_at);
        let query = query.bind(before.promise.0.cast_signed()).bind(since).bind(i64::from(limit));
        let rows: Vec<(String, i64, i64)> = query.fetch_all(&mut *self.sql).await?;
        rows.into_iter()
            .map(|(conversation, promise, due_at)| reminder(self.tenant.clone(), &conversation, promise, due_at))
            .collect()
    }

    /// Says whether this transaction is the first to.
    pub async fn mark_seen(&mut self, reminder: &Reminder) -> Result<bool> {
        let query = sqlx::query(
            "UPDATE reminders SET seen = 1
             WHERE tenant = $1 AND conversation = $2 AND promise = $3 AND due_at = $4 AND seen = 0",
        );
        let query = scoped!(query, self, conversation reminder.conversation).bind(reminder.promise.0.cast_signed());
        Ok(query.bind(reminder.due_at).execute(&mut *self.sql).await?.rows_affected() > 0)
    }
}

fn reminder(tenant: Tenant, conversation: &str, promise: i64, due_at: i64) -> Result<Reminder> {
    Ok(Reminder { tenant, conversation: conversation.parse()?, promise: Mark(promise.cast_unsigned()), due_at })
}
