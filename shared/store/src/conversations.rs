use std::{cmp::Reverse, fmt, ops::Range, str::FromStr};

use callmem_domain::{ConversationKey, CustomerKey, Revision, Status};
use sqlx::{AssertSqlSafe, Row, any::AnyRow};

use crate::{Result, StoreError, Tx, scoped};

const SELECT: &str =
    "SELECT conversation, latest, shown, status, failure, customer, happened_at, accepted_at, note FROM conversations";

/// SQLite uses a partial index only for a query that repeats its condition.
const UNFINISHED: &str = "AND status = $6 AND status <> 'complete'";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conversation {
    pub latest: Revision,
    /// What readers see. It trails `latest` until a replacement is whole.
    pub shown: Revision,
    pub status: Status,
    pub failure: Option<String>,
    pub customer: CustomerKey,
    pub is_note: bool,
    pub cursor: Cursor,
}

/// A conversation's place in a listing, which holds however the list changes around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cursor {
    happened_at: i64,
    accepted_at: i64,
    conversation: ConversationKey,
}

impl Cursor {
    /// After it come the calls that happened before this microsecond.
    pub fn at(happened_at: i64) -> Self {
        Self { happened_at, accepted_at: i64::MIN, conversation: ConversationKey([0; 16]) }
    }
}

impl Tx {
    pub async fn conversation(&mut self, key: ConversationKey) -> Result<Option<Conversation>> {
        let query = sqlx::query(AssertSqlSafe(format!("{SELECT} WHERE tenant = $1 AND conversation = $2")));
        let row = scoped!(query, self, conversation key).fetch_optional(&mut *self.sql).await?;
        row.as_ref().map(conversation_from).transpose()
    }

    /// The calls of all these customers, newest first.
    pub async fn calls_of(
        &mut self,
        family: &[CustomerKey],
        after: Option<Cursor>,
        limit: u32,
    ) -> Result<Vec<Conversation>> {
        let mut calls = Vec::new();
        // A query a customer, since one for them all would sort their whole history.
        for &customer in family {
            calls.extend(self.conversations(Some(customer), after, limit).await?);
        }
        calls.sort_by_key(|call| Reverse(call.cursor));
        calls.truncate(limit as usize);
        Ok(calls)
    }

    /// Newest first, by when the calls happened. Notes are left out.
    pub async fn conversations(
        &mut self,
        customer: Option<CustomerKey>,
        after: Option<Cursor>,
        limit: u32,
    ) -> Result<Vec<Conversation>> {
        self.page(customer.map(|customer| ("AND customer = $6", customer.to_string())), after, limit).await
    }

    /// The same, of those with this status, which is any but `complete`.
    pub async fn unfinished(&mut self, status: Status, after: Option<Cursor>, limit: u32) -> Result<Vec<Conversation>> {
        self.page(Some((UNFINISHED, status.to_string())), after, limit).await
    }

    /// How many calls have this status, which is any but `complete`. It counts no further than `most`.
    pub async fn count_unfinished(&mut self, status: Status, most: u32) -> Result<u64> {
        let condition = UNFINISHED.replace("$6", "$2");
        let select = format!(
            "SELECT COUNT(*) FROM (SELECT 1 FROM conversations WHERE tenant = $1 {condition} AND note = 0 LIMIT $3) AS found"
        );
        let select = scoped!(sqlx::query_scalar::<_, i64>(AssertSqlSafe(select)), self, by status);
        Ok(select.bind(i64::from(most)).fetch_one(&mut *self.sql).await? as u64)
    }

    /// How many of the newest `most` calls within these microseconds each customer made, and whether their id was
    /// ever merged.
    pub async fn callers(&mut self, during: Range<i64>, most: u32) -> Result<Vec<(CustomerKey, u64, bool)>> {
        let select = sqlx::query_as(
            "SELECT customer, COUNT(*), CAST(CASE
                 WHEN EXISTS (SELECT 1 FROM merges WHERE tenant = $1 AND customer = recent.customer)
                 OR EXISTS (SELECT 1 FROM merges WHERE tenant = $1 AND target = recent.customer) THEN 1 ELSE 0 END AS BIGINT)
             FROM (SELECT customer FROM conversations WHERE tenant = $1 AND note = 0
                   AND happened_at >= $2 AND happened_at < $3 ORDER BY happened_at DESC LIMIT $4) AS recent
             GROUP BY customer",
        );
        let select = select.bind(self.tenant.as_str()).bind(during.start).bind(during.end).bind(i64::from(most));
        let rows: Vec<(String, i64, i64)> = select.fetch_all(&mut *self.sql).await?;
        rows.into_iter().map(|(customer, calls, merged)| Ok((customer.parse()?, calls as u64, merged == 1))).collect()
    }

    /// `only` is a condition and its `$6`.
    async fn page(
        &mut self,
        only: Option<(&str, String)>,
        after: Option<Cursor>,
        limit: u32,
    ) -> Result<Vec<Conversation>> {
        let ((condition, value), after) = (only.unzip(), after.unwrap_or(Cursor::at(i64::MAX)));
        let condition = condition.unwrap_or_default();
        let query = sqlx::query(AssertSqlSafe(format!(
            "{SELECT} WHERE tenant = $1 {condition} AND note = 0
             AND (happened_at, accepted_at, conversation) < ($3, $4, $2)
             ORDER BY happened_at DESC, accepted_at DESC, conversation DESC LIMIT $5"
        )));
        let mut query = scoped!(query, self, conversation after.conversation)
            .bind(after.happened_at)
            .bind(after.accepted_at)
            .bind(i64::from(limit));
        if let Some(value) = value {
            query = query.bind(value);
        }
        query.fetch_all(&mut *self.sql).await?.iter().map(conversation_from).collect()
    }

    /// Every call and note of these customers, oldest first.
    pub async fn history_of(&mut self, family: &[CustomerKey]) -> Result<Vec<ConversationKey>> {
        let select = format!(
            "SELECT conversation FROM conversations WHERE tenant = $1 AND customer IN ({})
             ORDER BY happened_at, accepted_at, conversation",
            crate::literals(family)
        );
        let select = sqlx::query_scalar(AssertSqlSafe(select)).persistent(false).bind(self.tenant.as_str());
        let rows: Vec<String> = select.fetch_all(&mut *self.sql).await?;
        rows.iter().map(|conversation| Ok(conversation.parse()?)).collect()
    }

    /// Keys are hashes, so the first few are as good as drawn by chance.
    pub async fn sample_of_conversations(&mut self, size: u32) -> Result<Vec<Conversation>> {
        let query = sqlx::query(AssertSqlSafe(format!("{SELECT} WHERE tenant = $1 ORDER BY conversation LIMIT $2")));
        let rows = query.bind(self.tenant.as_str()).bind(i64::from(size)).fetch_all(&mut *self.sql).await?;
        rows.iter().map(conversation_from).collect()
    }

    /// How many calls have each status.
    pub async fn status_counts(&mut self) -> Result<Vec<(Status, u64)>> {
        let rows: Vec<(String, i64)> = sqlx::query_as(
            "SELECT status, COUNT(*) FROM conversations WHERE tenant = $1 AND note = 0 GROUP BY status ORDER BY status",
        )
        .bind(self.tenant.as_str())
        .fetch_all(&mut *self.sql)
        .await?;
        rows.into_iter().map(|(status, count)| Ok((parse_status(&status)?, count as u64))).collect()
    }

    pub(crate) async fn set_status(
        &mut self,
        key: ConversationKey,
        status: Status,
        failure: Option<&str>,
    ) -> Result<()> {
        let query =
            sqlx::query("UPDATE conversations SET status = $3, failure = $4 WHERE tenant = $1 AND conversation = $2");
        scoped!(query, self, conversation key).bind(status.to_string()).bind(failure).execute(&mut *self.sql).await?;
        Ok(())
    }

    /// Switches readers to the latest revision. Gives it, if they were on another.
    pub(crate) async fn show_latest(&mut self, key: ConversationKey) -> Result<Option<Revision>> {
        let query = sqlx::query_scalar(
            "UPDATE conversations SET shown = latest, (customer, happened_at) = (
                 SELECT customer, happened_at FROM revisions
                 WHERE tenant = $1 AND conversation = $2 AND revision = conversations.latest)
             WHERE tenant = $1 AND conversation = $2 AND shown <> latest RETURNING latest",
        );
        let switched: Option<i64> = scoped!(query, self, conversation key).fetch_optional(&mut *self.sql).await?;
        Ok(switched.map(|number| Revision { conversation: key, number: number as u32 }))
    }
}

fn conversation_from(row: &AnyRow) -> Result<Conversation> {
    let conversation = row.try_get::<&str, _>("conversation")?.parse()?;
    let revision = |column| row.try_get(column).map(|number: i64| Revision { conversation, number: number as u32 });
    Ok(Conversation {
        latest: revision("latest")?,
        shown: revision("shown")?,
        status: parse_status(row.try_get("status")?)?,
        failure: row.try_get("failure")?,
        customer: row.try_get::<&str, _>("customer")?.parse()?,
        is_note: row.try_get::<i64, _>("note")? == 1,
        cursor: Cursor {
            happened_at: row.try_get("happened_at")?,
            accepted_at: row.try_get("accepted_at")?,
            conversation,
        },
    })
}

pub(crate) fn parse_status(status: &str) -> Result<Status> {
    status.parse().map_err(|_| StoreError::Malformed("status"))
}

impl Cursor {
    pub fn conversation(self) -> ConversationKey {
        self.conversation
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.happened_at, self.accepted_at, self.conversation)
    }
}

impl FromStr for Cursor {
    type Err = StoreError;

    fn from_str(text: &str) -> Result<Self> {
        let mut fields = text.splitn(3, '.');
        let mut parse = || {
            let (happened_at, accepted_at) = (fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
            Some(Self { happened_at, accepted_at, conversation: fields.next()?.parse().ok()? })
        };
        parse().ok_or(StoreError::Malformed("cursor"))
    }
}
