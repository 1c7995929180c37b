mod search;

use async_trait::async_trait;
use callmem_domain::Tenant;
use callmem_sql::{Database, Location, Schema, Transaction};
use serde::{Deserialize, Serialize};
use sqlx::AssertSqlSafe;

use self::search::Search;
use crate::{
    Batch, Found, Index, IndexError, Query, Result, Selection, Vector,
    passage::{Passage, padded},
    shortlist,
    sqlite::condition,
};

const SCHEMA: Schema = Schema { name: "index", migrations: &[include_str!("../migrations/pgvector/001_passages.sql")] };
/// A tenant with no more entries than this is scanned, which is exact and about as quick.
const SCANNED_UP_TO: u64 = 5_000;
const REMOVED_AT_ONCE: i64 = 2_000;

/// The index on PostgreSQL, with a row for each passage.
///
/// A customer's search scans their rows, and is exact. A tenant's walks an HNSW graph for the nearest and reads the
/// postings of the query's terms, so that filters, statistics and the best by terms are exact there too.
#[derive(Clone, Debug)]
pub struct PgvectorIndex {
    database: Database,
    scanned_up_to: u64,
}

/// Rows travel as JSON, since the driver that SQLite shares has no arrays.
#[derive(Serialize, Deserialize)]
struct Row {
    #[serde(flatten)]
    passage: Passage,
    embedding: String,
}

impl PgvectorIndex {
    pub async fn open(location: &Location) -> Result<Self> {
        Ok(Self { database: Database::open(location, SCHEMA).await?, scanned_up_to: SCANNED_UP_TO })
    }

    /// Walks the graph for any larger tenant, so that a test need not fill one.
    #[doc(hidden)]
    pub fn scanning_up_to(self, scanned_up_to: u64) -> Self {
        Self { scanned_up_to, ..self }
    }

    pub fn database(&self) -> &Database {
        &self.database
    }
}

#[async_trait]
impl Index for PgvectorIndex {
    async fn put(&self, tenant: &Tenant, batch: &Batch) -> Result<()> {
        batch.check()?;
        let Batch { revision, kind, numbers, .. } = batch;
        let mut tx = self.database.of(tenant).write(&format!("index/{}", revision.conversation)).await?;
        let replaced = format!(
            "tenant = $1 AND conversation = '{}' AND revision = {} AND kind = {} AND number >= {} AND number < {}",
            revision.conversation, revision.number, *kind as u8, numbers.start, numbers.end
        );
        delete(&mut tx, tenant, &replaced).await?;
        insert(&mut tx, tenant, batch).await?;
        Ok(tx.commit().await?)
    }

    async fn remove(&self, tenant: &Tenant, selection: Selection<'_>) -> Result<()> {
        let some = format!("id IN (SELECT id FROM passages WHERE {} LIMIT {REMOVED_AT_ONCE})", condition(selection));
        loop {
            let mut tx = self.database.of(tenant).write(&format!("index/{tenant}")).await?;
            let removed = delete(&mut tx, tenant, &some).await?;
            let emptied = sqlx::query("DELETE FROM passage_totals WHERE tenant = $1 AND entries = 0");
            emptied.bind(tenant.as_str()).execute(&mut *tx).await?;
            tx.commit().await?;
            if removed == 0 {
                return Ok(());
            }
        }
    }

    async fn count(&self, tenant: &Tenant, selection: Selection<'_>) -> Result<u64> {
        let count = format!("SELECT COUNT(*) FROM passages WHERE {}", condition(selection));
        let count = sqlx::query_scalar::<_, i64>(AssertSqlSafe(count)).persistent(false).bind(tenant.as_str());
        Ok(count.fetch_one(&mut *self.database.of(tenant).read().await?).await? as u64)
    }

    async fn search(&self, tenant: &Tenant, query: &Query, limit: usize) -> Result<Found> {
        let search =
            Search { tx: self.database.of(tenant).read().await?, tenant, query, scanned_up_to: self.scanned_up_to };
        shortlist::search(search, query, limit).await
    }
}

async fn insert(tx: &mut Transaction, tenant: &Tenant, batch: &Batch) -> Result<()> {
    let mut rows = Vec::new();
    for entry in &batch.entries {
        rows.push(Row { passage: Passage::new(batch, entry), embedding: halfvec(&entry.vector)? });
    }
    let insert = format!(
        "WITH changed AS (
            INSERT INTO passages (tenant, {COLUMNS})
            SELECT $1, {COLUMNS} FROM json_populate_recordset(NULL::passages, $2::json)
            RETURNING id, conversation, kind, at, terms
         ), posted AS (
            INSERT INTO passage_terms (tenant, term, kind, passage, at, count, length)
            SELECT $1, term, kind, id, at, COUNT(*), MAX(cardinality(terms)) FROM changed, unnest(terms) AS term
            GROUP BY term, kind, id, at
         ) {}",
        tally('+')
    );
    let rows = serde_json::to_string(&rows).map_err(|_| IndexError::because("an entry cannot be written as JSON"))?;
    sqlx::query(AssertSqlSafe(insert)).bind(tenant.as_str()).bind(rows).execute(&mut **tx).await?;
    Ok(())
}

/// Gives how many there were.
async fn delete(tx: &mut Transaction, tenant: &Tenant, condition: &str) -> Result<i64> {
    let delete = format!(
        "WITH changed AS (
            DELETE FROM passages WHERE {condition} RETURNING id, conversation, kind, terms
         ), unposted AS (
            DELETE FROM passage_terms WHERE ctid = ANY (ARRAY(
                SELECT (SELECT ctid FROM passage_terms
                        WHERE tenant = $1 AND term = held AND kind = changed.kind AND passage = changed.id)
                FROM changed, unnest(terms) AS held))
         ), tallied AS ({})
         SELECT COUNT(*) FROM changed",
        tally('-')
    );
    Ok(sqlx::query_scalar(AssertSqlSafe(delete)).persistent(false).bind(tenant.as_str()).fetch_one(&mut **tx).await?)
}

/// Those of a [`Row`].
const COLUMNS: &str = "customer, conversation, revision, kind, number, chars, at, terms, tags, dimensions, embedding";

/// Adds the passages in `changed` to the totals, or takes them off. In one order, so that two cannot deadlock.
fn tally(sign: char) -> String {
    format!(
        "INSERT INTO passage_totals AS totals (tenant, kind, stripe, entries, terms)
         SELECT $1, kind, left(conversation, 1), {sign}COUNT(*), {sign}SUM(cardinality(terms)) FROM changed
         GROUP BY 2, 3 ORDER BY 2, 3
         ON CONFLICT (tenant, kind, stripe)
         DO UPDATE SET entries = totals.entries + excluded.entries, terms = totals.terms + excluded.terms"
    )
}

/// A half-precision float holds each of its values exactly.
fn halfvec(vector: &Vector) -> Result<String> {
    Ok(format!("{:?}", padded(vector)?))
}
