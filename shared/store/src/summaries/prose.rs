//! What LLMs wrote of customers, and what waits to be written.

use callmem_domain::{ConversationKey, CustomerKey, Fingerprint, Stage};
use callmem_seal::DataKey;
use serde::{Serialize, de::DeserializeOwned};
use sqlx::AssertSqlSafe;

use crate::{Result, Tx, placeholders, scoped, sealed};

/// A conversation with work at one of these has yet to be summarised.
const BEFORE_A_DIGEST: [Stage; 9] = {
    use Stage::*;
    [Split, Transcribe, Assemble, Extract, Residue, Fallback, Write, Fold, Summarize]
};

/// What a piece of prose is of, and what it was written from.
#[derive(Clone, Debug)]
pub struct ProseHeading {
    pub customer: CustomerKey,
    /// A customer has one piece on each.
    pub subject: String,
    pub basis: Fingerprint,
    /// When its basis was read, in microseconds since 1970.
    pub read_at: i64,
    pub sources: Vec<ConversationKey>,
}

/// A month with calls that its prose has not taken in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Waiting {
    pub month: i64,
    customer: CustomerKey,
    /// When the last of them began to wait.
    until: i64,
}

impl Tx {
    /// Replaces the customer's prose on the subject, unless that was written from a later reading.
    pub async fn put_prose(
        &mut self,
        joint_key: &DataKey,
        heading: &ProseHeading,
        prose: &impl Serialize,
    ) -> Result<()> {
        let of_subject = |sql| {
            let query = sqlx::query(sql).bind(self.tenant.as_str());
            query.bind(heading.customer.to_string()).bind(&heading.subject)
        };
        let put = of_subject(
            "INSERT INTO prose (tenant, customer, subject, basis, read_at, sealed) VALUES ($1, $2, $3, $4, $5, $6)
             ON CONFLICT (tenant, customer, subject) DO UPDATE SET basis = $4, read_at = $5, sealed = $6
             WHERE prose.read_at <= $5",
        );
        let put = put.bind(heading.basis.to_string()).bind(heading.read_at);
        let put = put.bind(sealed::seal(joint_key, &place(heading.basis), prose)?);
        if put.execute(&mut *self.sql).await?.rows_affected() == 0 {
            return Ok(());
        }
        let forget = of_subject("DELETE FROM prose_sources WHERE tenant = $1 AND customer = $2 AND subject = $3");
        forget.execute(&mut *self.sql).await?;
        for source in &heading.sources {
            let add = of_subject(
                "INSERT INTO prose_sources (tenant, customer, subject, conversation) VALUES ($1, $2, $3, $4)
                 ON CONFLICT DO NOTHING",
            );
            add.bind(source.to_string()).execute(&mut *self.sql).await?;
        }
        Ok(())
    }

    /// The prose that was written from exactly this basis, if any was.
    pub async fn prose<T: DeserializeOwned>(&mut self, joint_key: &DataKey, basis: Fingerprint) -> Result<Option<T>> {
        let query = sqlx::query_scalar("SELECT sealed FROM prose WHERE tenant = $1 AND basis = $2 LIMIT 1");
        let query = query.bind(self.tenant.as_str()).bind(basis.to_string());
        let row: Option<Vec<u8>> = query.fetch_optional(&mut *self.sql).await?;
        // A source that was erased and then ingested anew has another key.
        Ok(row.and_then(|prose| sealed::open(joint_key, &place(basis), &prose).ok()))
    }

    pub async fn waiting_months(&mut self, family: &[CustomerKey]) -> Result<Vec<Waiting>> {
        let mut months = Vec::new();
        for &customer in family {
            let query = sqlx::query_as(
                "SELECT month, MAX(waiting) FROM digests WHERE tenant = $1 AND customer = $2 AND waiting > 0
                 GROUP BY month",
            );
            let query = query.bind(self.tenant.as_str()).bind(customer.to_string());
            let rows: Vec<(i64, i64)> = query.fetch_all(&mut *self.sql).await?;
            months.extend(rows.into_iter().map(|(month, until)| Waiting { month, customer, until }));
        }
        Ok(months)
    }

    /// Calls that have come since the month was read go on waiting.
    pub async fn end_wait(&mut self, Waiting { month, customer, until }: Waiting) -> Result<()> {
        let query = sqlx::query(
            "UPDATE digests SET waiting = 0 WHERE tenant = $1 AND customer = $2 AND month = $3 AND waiting BETWEEN 1 AND $4",
        );
        let query = query.bind(self.tenant.as_str()).bind(customer.to_string()).bind(month).bind(until);
        query.execute(&mut *self.sql).await?;
        Ok(())
    }

    /// Whether a conversation of one of these customers is on its way to being summarised.
    pub async fn expects_digests(&mut self, family: &[CustomerKey]) -> Result<bool> {
        let select = format!(
            "SELECT part FROM parts WHERE tenant = $1 AND failure IS NULL AND stage IN ({}) AND (
                 SELECT customer FROM revisions
                 WHERE tenant = $1 AND conversation = parts.conversation AND revision = parts.revision) IN ({}) LIMIT 1",
            placeholders(2, BEFORE_A_DIGEST.len()),
            placeholders(2 + BEFORE_A_DIGEST.len(), family.len()),
        );
        let values = BEFORE_A_DIGEST.iter().map(ToString::to_string).chain(family.iter().map(ToString::to_string));
        let query = sqlx::query(AssertSqlSafe(select)).bind(self.tenant.as_str());
        Ok(values.fold(query, |query, value| query.bind(value)).fetch_optional(&mut *self.sql).await?.is_some())
    }

    /// The customer, if any, who has prose that drew on the conversation.
    pub async fn customer_with_prose_of(&mut self, conversation: ConversationKey) -> Result<Option<CustomerKey>> {
        let select = sqlx::query_scalar("SELECT customer FROM prose_sources WHERE tenant = $1 AND conversation = $2");
        let found: Option<String> =
            scoped!(select, self, conversation conversation).fetch_optional(&mut *self.sql).await?;
        Ok(found.map(|customer| customer.parse()).transpose()?)
    }

    pub(super) async fn remove_prose_of(&mut self, conversation: ConversationKey) -> Result<()> {
        for table in ["prose", "prose_sources"] {
            let delete = format!(
                "DELETE FROM {table} WHERE tenant = $1 AND (customer, subject) IN (
                     SELECT customer, subject FROM prose_sources WHERE tenant = $1 AND conversation = $2)"
            );
            scoped!(sqlx::query(AssertSqlSafe(delete)), self, conversation conversation)
                .execute(&mut *self.sql)
                .await?;
        }
        Ok(())
    }
}

fn place(basis: Fingerprint) -> String {
    format!("prose/{basis}")
}
