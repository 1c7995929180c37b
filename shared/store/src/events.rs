//! What other systems are told of. An event is recorded in the transaction that causes it, and holds no text.

mod deliveries;
mod reminders;
mod webhooks;

use callmem_domain::{ConversationKey, CustomerKey, EventId, EventType, Notice, Revision, Status, Tenant, WebhookId};
use callmem_seal::random;
use callmem_sql::now;
pub use deliveries::{Backlog, Delivery};
pub use reminders::Reminder;
pub use webhooks::{Target, Webhook};

use crate::{Result, Store, StoreError, Tx, scoped};

/// Stands for the bus's public topic among those whom an event is delivered to.
pub const PUBLIC_TOPIC: WebhookId = WebhookId([0; 16]);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    pub id: EventId,
    pub notice: Notice,
    pub happened_at: i64,
}

impl Store {
    /// Says whether every tenant's events go to the public topic, besides their webhooks.
    pub async fn set_public_topic(&self, is_on: bool) -> Result<()> {
        let found = sqlx::query("SELECT topic FROM public_topics").fetch_optional(self.database.reader()).await?;
        let change = match (found.is_some(), is_on) {
            (false, true) => "INSERT INTO public_topics (topic) VALUES ('events') ON CONFLICT DO NOTHING",
            (true, false) => "DELETE FROM public_topics",
            _ => return Ok(()),
        };
        sqlx::query(change).execute(self.database.writer()).await?;
        Ok(())
    }

    /// Forgets every tenant's events from before `time`, delivered or not.
    pub async fn expire_events(&self, time: i64) -> Result<()> {
        for delete in [
            "DELETE FROM deliveries WHERE happened_at < $1",
            "DELETE FROM events WHERE happened_at > 0 AND happened_at < $1",
        ] {
            sqlx::query(delete).bind(time).execute(self.database.writer()).await?;
        }
        Ok(())
    }

    /// Those who change one tenant's webhooks or their deliveries take turns.
    pub async fn write_webhooks(&self, tenant: &Tenant) -> Result<Tx> {
        self.write_under(tenant, &format!("webhooks/{tenant}")).await
    }
}

impl Tx {
    /// Has those who listen for it told, if this transaction commits. With no listener it costs one look-up.
    pub async fn notify(&mut self, notice: Notice) -> Result<()> {
        let listeners = self.listeners(notice.event_type()).await?;
        if listeners.is_empty() {
            return Ok(());
        }
        let mut is_early = false;
        if let Some(revision) = notice.revision() {
            let Some(row) = self.conversation(revision.conversation).await? else { return Ok(()) };
            // Whoever heard of it now would still read the facts of the revision that it replaces.
            is_early = matches!(notice, Notice::FactChanged(_)) && revision > row.shown;
        }
        let (event, happened_at) = (EventId(random()).to_string(), if is_early { 0 } else { now() });
        let conversation = notice.conversation().map(|key| key.to_string()).unwrap_or_default();
        sqlx::query(
            "INSERT INTO events (tenant, event, conversation, revision, type, detail, happened_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7)",
        )
        .bind(self.tenant.as_str())
        .bind(&event)
        .bind(&conversation)
        .bind(notice.revision().map_or(0, |revision| i64::from(revision.number)))
        .bind(notice.event_type().to_string())
        .bind(detail(&notice))
        .bind(happened_at)
        .execute(&mut *self.sql)
        .await?;
        for listener in listeners.into_iter().filter(|_| !is_early) {
            sqlx::query(
                "INSERT INTO deliveries (tenant, webhook, event, conversation, happened_at, attempts, due_at)
                 VALUES ($1, $2, $3, $4, $5, 0, $5)",
            )
            .bind(self.tenant.as_str())
            .bind(listener)
            .bind(&event)
            .bind(&conversation)
            .bind(happened_at)
            .execute(&mut *self.sql)
            .await?;
        }
        Ok(())
    }

    /// Tells of a change to each customer's facts that is in no one call. It names their latest note or else
    /// call, so somebody who has neither goes untold.
    pub async fn notify_facts_of(&mut self, customers: &[CustomerKey]) -> Result<()> {
        for customer in customers {
            let query = sqlx::query_as(
                "SELECT conversation, shown FROM conversations WHERE tenant = $1 AND customer = $2
                 ORDER BY note DESC, happened_at DESC, accepted_at DESC, conversation DESC LIMIT 1",
            );
            let latest: Option<(String, i64)> =
                scoped!(query, self, by customer).fetch_optional(&mut *self.sql).await?;
            if let Some((conversation, number)) = latest {
                let revision = Revision { conversation: conversation.parse()?, number: number as u32 };
                self.notify(Notice::FactChanged(revision)).await?;
            }
        }
        Ok(())
    }

    /// Tells of what came of reading a call, unless the call is a quiet one.
    pub async fn notify_unless_quiet(&mut self, call: ConversationKey, notice: Notice) -> Result<()> {
        if self.has_listener(notice.event_type()).await? && !self.is_quiet(call).await? {
            self.notify(notice).await?;
        }
        Ok(())
    }

    /// Says whether nobody is to be told of what comes of reading a call.
    pub async fn set_quiet(&mut self, call: ConversationKey, is_quiet: bool) -> Result<()> {
        let update =
            sqlx::query("UPDATE conversations SET quiet = $3 WHERE tenant = $1 AND conversation = $2 AND quiet <> $3");
        scoped!(update, self, conversation call).bind(i64::from(is_quiet)).execute(&mut *self.sql).await?;
        Ok(())
    }

    async fn is_quiet(&mut self, call: ConversationKey) -> Result<bool> {
        let select =
            sqlx::query("SELECT quiet FROM conversations WHERE tenant = $1 AND conversation = $2 AND quiet = 1");
        Ok(scoped!(select, self, conversation call).fetch_optional(&mut *self.sql).await?.is_some())
    }

    /// Whether it is worth working out if such a thing has happened.
    pub async fn has_listener(&mut self, event_type: EventType) -> Result<bool> {
        Ok(!self.listeners(event_type).await?.is_empty())
    }

    pub async fn event(&mut self, id: EventId) -> Result<Option<Event>> {
        let row: Option<(String, i64, String, String, i64)> = sqlx::query_as(
            "SELECT conversation, revision, type, detail, happened_at FROM events
             WHERE tenant = $1 AND event = $2 AND happened_at > 0",
        )
        .bind(self.tenant.as_str())
        .bind(id.to_string())
        .fetch_optional(&mut *self.sql)
        .await?;
        let Some((conversation, number, event_type, detail, happened_at)) = row else { return Ok(None) };
        let malformed = |_| StoreError::Malformed("event");
        let revision = || conversation.parse().map(|conversation| Revision { conversation, number: number as u32 });
        let notice = match event_type.parse().map_err(malformed)? {
            EventType::ConversationFinished => {
                Notice::ConversationFinished(revision()?, detail.parse().map_err(malformed)?)
            }
            EventType::FactChanged => Notice::FactChanged(revision()?),
            EventType::CommitmentOverdue => Notice::CommitmentOverdue(revision()?, detail),
            EventType::ErasureRequested => Notice::ErasureRequested(detail.parse()?),
            EventType::ErasureFinished => Notice::ErasureFinished(detail.parse()?),
            EventType::ModelDrifted => {
                let drifted = |(task, pack): (&str, &str)| Some(Notice::ModelDrifted(task.parse().ok()?, pack.into()));
                detail.split_once(' ').and_then(drifted).ok_or(StoreError::Malformed("event"))?
            }
        };
        Ok(Some(Event { id, notice, happened_at }))
    }

    /// Tells of a call's latest revision once for each way that it settles, however often it is reviewed. A
    /// call that is still going on has not finished, even if it has failed.
    pub(crate) async fn notify_settled(&mut self, conversation: ConversationKey, status: Status) -> Result<()> {
        let query = sqlx::query_scalar(
            "UPDATE conversations SET settled_as = CAST(latest AS TEXT) || $3
             WHERE tenant = $1 AND conversation = $2 AND note = 0 AND settled_as <> CAST(latest AS TEXT) || $3
             AND NOT EXISTS (SELECT 1 FROM live_calls WHERE tenant = $1 AND conversation = $2 AND closed = 0)
             RETURNING latest",
        );
        let query = scoped!(query, self, conversation conversation).bind(format!(" {status}"));
        let Some::<i64>(number) = query.fetch_optional(&mut *self.sql).await? else { return Ok(()) };
        let revision = Revision { conversation, number: number as u32 };
        self.notify_unless_quiet(conversation, Notice::ConversationFinished(revision, status)).await
    }

    /// Tells of what waited for readers to see this revision, and drops what waited for one that they never will.
    pub(crate) async fn notify_shown(&mut self, revision: Revision) -> Result<()> {
        let query = sqlx::query_scalar(
            "DELETE FROM events WHERE tenant = $1 AND conversation = $2 AND happened_at = 0 RETURNING revision",
        );
        let waiting: Vec<i64> =
            scoped!(query, self, conversation revision.conversation).fetch_all(&mut *self.sql).await?;
        if waiting.contains(&revision.number.into()) {
            self.notify(Notice::FactChanged(revision)).await?;
        }
        Ok(())
    }

    async fn listeners(&mut self, event_type: EventType) -> Result<Vec<String>> {
        let query = sqlx::query_scalar(
            "SELECT webhook FROM webhooks WHERE tenant = $1 AND (events & $2) <> 0
             UNION ALL SELECT CAST($3 AS TEXT) FROM public_topics",
        );
        let query = query.bind(self.tenant.as_str()).bind(bit(event_type)).bind(PUBLIC_TOPIC.to_string());
        Ok(query.fetch_all(&mut *self.sql).await?)
    }
}

fn bit(event_type: EventType) -> i64 {
    1 << event_type as u8
}

fn detail(notice: &Notice) -> String {
    match notice {
        Notice::ConversationFinished(_, status) => status.to_string(),
        Notice::FactChanged(_) => String::new(),
        Notice::CommitmentOverdue(_, commitment) => commitment.clone(),
        Notice::ErasureRequested(erasure) | Notice::ErasureFinished(erasure) => erasure.to_string(),
        Notice::ModelDrifted(task, pack) => format!("{task} {pack}"),
    }
}
