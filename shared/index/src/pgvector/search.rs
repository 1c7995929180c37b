//! Apart from the tenant, values are written into each statement, so that it is planned for them. All are numbers or
//! hexadecimal keys.

use std::{collections::BTreeSet, fmt::Display};

use callmem_domain::Tenant;
use callmem_sql::Transaction;
use sqlx::{AssertSqlSafe, Executor, FromRow, any::AnyRow};

use super::{COLUMNS, Row, halfvec};
use crate::{Bm25, Candidate, EntryId, IndexError, Query, Result, Statistics, passage::signed, shortlist::Shortlists};

/// The walk goes on until enough are admitted. Without sorting, the planner has no way but the graph.
const WALK_THE_GRAPH: &str =
    "SET LOCAL hnsw.ef_search = 200; SET LOCAL hnsw.iterative_scan = relaxed_order; SET LOCAL enable_sort = off";

pub struct Search<'a> {
    pub tx: Transaction,
    pub tenant: &'a Tenant,
    pub query: &'a Query,
    pub scanned_up_to: u64,
}

impl Shortlists for Search<'_> {
    async fn statistics(&mut self) -> Result<Statistics> {
        let totals = match self.query.customers[..] {
            [] => "SUM(entries), SUM(terms) FROM passage_totals",
            _ => "COUNT(*), SUM(cardinality(terms)) FROM passages",
        };
        let totals = format!(
            "SELECT COALESCE(a, 0)::BIGINT, COALESCE(b, 0)::BIGINT FROM (SELECT {totals} WHERE {}) AS totals (a, b)",
            self.covered()
        );
        let (entries, terms): (i64, i64) = self.rows(totals).await?.pop().unwrap_or_default();
        let counts: Vec<(i64, i64)> =
            self.rows(format!("SELECT term, COUNT(*) FROM ({}) AS postings GROUP BY term", self.postings())).await?;
        let with_term = |term| counts.iter().find(|count| count.0 == term).map_or(0, |count| count.1 as u64);
        let entries_with_term = signed(&self.query.terms).into_iter().map(with_term).collect();
        Ok(Statistics { entries: entries as u64, terms: terms as u64, entries_with_term })
    }

    async fn nearest(&mut self, count: usize, entries: u64) -> Result<Vec<Candidate>> {
        let admitted = format!("passages WHERE {} AND {}", self.covered(), self.admitted());
        let distance = format!("embedding <=> '{}'", halfvec(&self.query.vector)?);
        if self.query.customers.is_empty() && entries > self.scanned_up_to {
            self.tx.execute(WALK_THE_GRAPH).await?;
            let walked = self.candidates(format!("{admitted} ORDER BY {distance} LIMIT {count}")).await?;
            self.tx.execute("SET LOCAL enable_sort = on").await?;
            // Otherwise the walk gave up, because the filters admit so few of the graph's passages.
            if walked.len() == count {
                return Ok(walked);
            }
        }
        // The graph cannot give the order of a sum.
        self.candidates(format!("{admitted} ORDER BY ({distance}) + 0, at DESC LIMIT {count}")).await
    }

    async fn best_by_terms(&mut self, count: usize, bm25: &Bm25) -> Result<Vec<Candidate>> {
        let (postings, admitted, share) = (self.postings(), self.admitted(), bm25.share_in_sql());
        let (terms, weights) = (array(signed(&self.query.terms), "BIGINT"), array(bm25.weights(), "FLOAT8"));
        self.candidates(format!(
            "(SELECT passage, at AS said_at, SUM({share}) AS score
              FROM ({postings}) AS postings JOIN unnest({terms}, {weights}) AS asked (term, weight) USING (term)
              GROUP BY passage, at ORDER BY score DESC, at DESC) AS scores
             JOIN passages ON id = passage WHERE tenant = $1 AND {admitted}
             ORDER BY score DESC, said_at DESC LIMIT {count}"
        ))
        .await
    }

    async fn with_ids(&mut self, ids: &BTreeSet<EntryId>) -> Result<Vec<Candidate>> {
        let value = |EntryId { kind, revision, number }: &EntryId| {
            format!("('{}', {}, {}, {number})", revision.conversation, revision.number, *kind as u8)
        };
        let ids = Vec::from_iter(ids.iter().map(value)).join(", ");
        // OFFSET keeps these look-ups by key, whatever the planner takes the tenant's size to be.
        self.candidates(format!(
            "(VALUES {ids}) AS wanted (a, b, c, d), LATERAL (
                SELECT tenant, {COLUMNS} FROM passages
                WHERE (tenant, conversation, revision, kind, number) = ($1, a, b, c, d) OFFSET 0
             ) AS passages WHERE {}",
            self.covered()
        ))
        .await
    }
}

impl Search<'_> {
    /// Picks out the query's tenant, kinds and customers.
    fn covered(&self) -> String {
        let kinds = array(self.query.kinds.iter().map(|&kind| kind as u8), "BIGINT");
        match &self.query.customers[..] {
            [] => format!("tenant = $1 AND kind = ANY ({kinds})"),
            some => format!("tenant = $1 AND kind = ANY ({kinds}) AND customer = ANY ({})", array(some, "TEXT")),
        }
    }

    fn admitted(&self) -> String {
        let Query { time, tags, .. } = self.query;
        let groups = tags.iter().map(|group| format!(" AND tags && {}", array(signed(group), "BIGINT")));
        format!("at >= '{}' AND at < '{}'{}", time.start, time.end, String::from_iter(groups))
    }

    /// Selects a row for each of the query's terms in each covered passage.
    fn postings(&self) -> String {
        let (covered, terms) = (self.covered(), array(signed(&self.query.terms), "BIGINT"));
        match self.query.customers[..] {
            [] => format!(
                "SELECT term, passage, at, count, length FROM passage_terms WHERE {covered} AND term = ANY ({terms})"
            ),
            _ => format!(
                "SELECT term, id AS passage, at, cardinality(array_positions(terms, term)) AS count,
                        cardinality(terms) AS length
                 FROM passages, unnest({terms}) AS term WHERE {covered} AND terms && {terms} AND term = ANY (terms)"
            ),
        }
    }

    /// From what follows a statement's `FROM`.
    async fn candidates(&mut self, from: String) -> Result<Vec<Candidate>> {
        let select = format!("SELECT row_to_json(found)::TEXT FROM (SELECT {COLUMNS} FROM {from}) AS found");
        let rows: Vec<(String,)> = self.rows(select).await?;
        let read = |(json,): (String,)| {
            let Row { passage, embedding } = serde_json::from_str(&json).ok()?;
            let values: Vec<f32> = serde_json::from_str(&embedding).ok()?;
            passage.into_candidate(&values, self.query)
        };
        rows.into_iter().map(read).collect::<Option<_>>().ok_or_else(IndexError::damaged)
    }

    async fn rows<T: for<'r> FromRow<'r, AnyRow> + Send + Unpin>(&mut self, select: String) -> Result<Vec<T>> {
        let select = sqlx::query_as(AssertSqlSafe(select)).persistent(false).bind(self.tenant.as_str());
        Ok(select.fetch_all(&mut *self.tx).await?)
    }
}

fn array(values: impl IntoIterator<Item = impl Display>, of: &str) -> String {
    format!("'{{{}}}'::{of}[]", Vec::from_iter(values.into_iter().map(|value| value.to_string())).join(","))
}
