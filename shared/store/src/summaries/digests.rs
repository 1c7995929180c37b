//! Each call's digest, and the counts by month that go with them.

use std::ops::RangeInclusive;

use callmem_domain::{ConversationKey, CustomerKey, Revision};
use callmem_seal::DataKey;
use callmem_sql::now;
use serde::{Serialize, de::DeserializeOwned};
use sqlx::AssertSqlSafe;

use crate::{Result, Tx, placeholders, scoped, sealed};

/// How a call is to be counted.
#[derive(Clone, Debug)]
pub struct Counted {
    pub month: i64,
    /// Keyed hashes, each once.
    pub marks: Vec<u64>,
    /// Whether prose is to be written of it.
    pub wants_prose: bool,
}

/// How many calls have a mark in one month or year.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MarkCount {
    /// The earliest month in which any has it.
    pub month: i64,
    pub mark: u64,
    pub calls: i64,
}

#[derive(Clone, Debug)]
pub struct SealedDigest {
    pub revision: Revision,
    sealed: Vec<u8>,
}

impl SealedDigest {
    pub fn open<T: DeserializeOwned>(&self, key: &DataKey) -> Result<T> {
        sealed::open(key, &place(self.revision), &self.sealed)
    }
}

impl Tx {
    /// Stores the digest in place of any other of its conversation, and counts it for the revision's customer.
    pub async fn put_digest(
        &mut self,
        key: &DataKey,
        revision: Revision,
        digest: &impl Serialize,
        mut counted: Counted,
    ) -> Result<()> {
        self.remove_digest(revision.conversation).await?;
        let query = sqlx::query_as(
            "INSERT INTO digests (tenant, conversation, revision, customer, month, happened_at, waiting, sealed)
             SELECT tenant, conversation, revision, customer, $4, happened_at, $5, $6 FROM revisions
             WHERE tenant = $1 AND conversation = $2 AND revision = $3 RETURNING customer, happened_at",
        );
        let (customer, happened_at): (String, i64) = scoped!(query, self, revision revision)
            .bind(counted.month)
            .bind(if counted.wants_prose { now() } else { 0 })
            .bind(sealed::seal(key, &place(revision), digest)?)
            .fetch_one(&mut *self.sql)
            .await?;
        // In one order, or two writers could each wait for a count that the other holds.
        counted.marks.sort_by_key(|&mark| mark as i64);
        for mark in counted.marks {
            let query = sqlx::query(
                "INSERT INTO marks (tenant, conversation, mark, customer, month, happened_at)
                 VALUES ($1, $2, $3, $4, $5, $6)",
            );
            let query = scoped!(query, self, conversation revision.conversation).bind(mark as i64).bind(&customer);
            query.bind(counted.month).bind(happened_at).execute(&mut *self.sql).await?;
            self.count_mark(&customer, counted.month, mark, 1).await?;
            self.count_on_day(happened_at, mark, 1).await?;
        }
        Ok(())
    }

    /// Removes a conversation's digest, its part in every count, and the prose that drew on it.
    pub async fn remove_digest(&mut self, conversation: ConversationKey) -> Result<()> {
        let query = sqlx::query_as(
            "DELETE FROM digests WHERE tenant = $1 AND conversation = $2 RETURNING customer, month, happened_at",
        );
        let removed: Option<(String, i64, i64)> =
            scoped!(query, self, conversation conversation).fetch_optional(&mut *self.sql).await?;
        let Some((customer, month, happened_at)) = removed else { return Ok(()) };
        for mark in self.marks(conversation).await? {
            self.count_mark(&customer, month, mark, -1).await?;
            self.count_on_day(happened_at, mark, -1).await?;
        }
        let query = sqlx::query("DELETE FROM marks WHERE tenant = $1 AND conversation = $2");
        scoped!(query, self, conversation conversation).execute(&mut *self.sql).await?;
        let query =
            sqlx::query("DELETE FROM mark_counts WHERE tenant = $1 AND customer = $2 AND month = $3 AND calls = 0");
        query.bind(self.tenant.as_str()).bind(&customer).bind(month).execute(&mut *self.sql).await?;
        self.remove_prose_of(conversation).await
    }

    /// The digests of those of the conversations that have one for the revision and the customer that readers see.
    pub async fn digests(&mut self, conversations: &[ConversationKey]) -> Result<Vec<SealedDigest>> {
        if conversations.is_empty() {
            return Ok(Vec::new());
        }
        let select = format!(
            "SELECT conversation, revision, sealed FROM digests WHERE tenant = $1 AND conversation IN ({}) AND EXISTS (
                 SELECT 1 FROM conversations WHERE tenant = $1 AND conversation = digests.conversation
                 AND shown = digests.revision AND customer = digests.customer)",
            placeholders(2, conversations.len())
        );
        let query = sqlx::query_as(AssertSqlSafe(select)).bind(self.tenant.as_str());
        let query = conversations.iter().fold(query, |query, conversation| query.bind(conversation.to_string()));
        let rows: Vec<(String, i64, Vec<u8>)> = query.fetch_all(&mut *self.sql).await?;
        let digest = |(conversation, number, sealed): (String, i64, _)| {
            Ok(SealedDigest {
                revision: Revision { conversation: conversation.parse()?, number: number as u32 },
                sealed,
            })
        };
        rows.into_iter().map(digest).collect()
    }

    /// What the conversation is counted as.
    pub async fn marks(&mut self, conversation: ConversationKey) -> Result<Vec<u64>> {
        let query = sqlx::query_scalar("SELECT mark FROM marks WHERE tenant = $1 AND conversation = $2 ORDER BY mark");
        let marks: Vec<i64> = scoped!(query, self, conversation conversation).fetch_all(&mut *self.sql).await?;
        Ok(marks.into_iter().map(|mark| mark as u64).collect())
    }

    /// The latest calls of these customers, in these months, that have the mark.
    pub async fn latest_marked(
        &mut self,
        family: &[CustomerKey],
        months: RangeInclusive<i64>,
        mark: u64,
        limit: usize,
    ) -> Result<Vec<ConversationKey>> {
        let mut found: Vec<(i64, i64, String)> = Vec::new();
        for customer in family {
            let query = sqlx::query_as(
                "SELECT month, happened_at, conversation FROM marks
                 WHERE tenant = $1 AND customer = $2 AND mark = $3 AND month BETWEEN $4 AND $5
                 ORDER BY month DESC, happened_at DESC, conversation DESC LIMIT $6",
            );
            let query = query.bind(self.tenant.as_str()).bind(customer.to_string()).bind(mark as i64);
            let query = query.bind(months.start()).bind(months.end()).bind(limit as i64);
            found.extend(query.fetch_all(&mut *self.sql).await?);
        }
        found.sort();
        found.iter().rev().take(limit).map(|(_, _, conversation)| Ok(conversation.parse()?)).collect()
    }

    /// Each customer's counts within these months, a month or a year at a time.
    pub async fn mark_counts(
        &mut self,
        family: &[CustomerKey],
        months: RangeInclusive<i64>,
        by_year: bool,
    ) -> Result<Vec<MarkCount>> {
        let mut counts = Vec::new();
        for customer in family {
            let query = sqlx::query_as(
                "SELECT MIN(month), mark, CAST(SUM(calls) AS BIGINT) FROM mark_counts
                 WHERE tenant = $1 AND customer = $2 AND month BETWEEN $3 AND $4 GROUP BY month / $5, mark",
            );
            let query = query.bind(self.tenant.as_str()).bind(customer.to_string());
            let query = query.bind(months.start()).bind(months.end()).bind(if by_year { 100_i64 } else { 1 });
            let rows: Vec<(i64, i64, i64)> = query.fetch_all(&mut *self.sql).await?;
            counts.extend(rows.into_iter().map(|(month, mark, calls)| MarkCount { month, mark: mark as u64, calls }));
        }
        Ok(counts)
    }

    async fn count_mark(&mut self, customer: &str, month: i64, mark: u64, calls: i64) -> Result<()> {
        let query = sqlx::query(
            "INSERT INTO mark_counts (tenant, customer, month, mark, calls) VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT (tenant, customer, month, mark) DO UPDATE SET calls = mark_counts.calls + $5",
        );
        let query = query.bind(self.tenant.as_str()).bind(customer).bind(month).bind(mark as i64).bind(calls);
        query.execute(&mut *self.sql).await?;
        Ok(())
    }
}

fn place(revision: Revision) -> String {
    format!("digests/{}", revision.number)
}
