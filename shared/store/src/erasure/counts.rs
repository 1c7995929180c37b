//! What each store had, and what it had left when it was read back.

use std::{collections::BTreeMap, ops::AddAssign};

use callmem_domain::{ErasureId, Stage};

use crate::{Result, Tx, scoped};

/// Rows, keys, entries or blobs, by the name that a receipt counts them under.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Counts(BTreeMap<&'static str, u64>);

impl Counts {
    pub fn add(&mut self, store: &'static str, count: u64) {
        *self.0.entry(store).or_default() += count;
    }

    pub fn total(&self) -> u64 {
        self.0.values().sum()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&'static str, u64)> {
        self.0.iter().map(|(&store, &count)| (store, count))
    }

    pub(super) fn less(mut self, other: &Self) -> Self {
        other.iter().for_each(|(store, count)| *self.0.entry(store).or_insert(count) -= count);
        self
    }
}

impl Extend<(&'static str, u64)> for Counts {
    fn extend<I: IntoIterator<Item = (&'static str, u64)>>(&mut self, counts: I) {
        counts.into_iter().for_each(|(store, count)| self.add(store, count));
    }
}

impl FromIterator<(&'static str, u64)> for Counts {
    fn from_iter<I: IntoIterator<Item = (&'static str, u64)>>(counts: I) -> Self {
        let mut all = Self::default();
        all.extend(counts);
        all
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.extend(other.0);
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub store: String,
    pub found: u64,
    /// Once it has been read back.
    pub remaining: Option<u64>,
}

impl Tx {
    /// Notes what a stage has to delete. Only its first count stands, since a later one follows some deleting.
    pub async fn record_found(&mut self, erasure: ErasureId, stage: Stage, found: &Counts) -> Result<()> {
        self.add_counts(erasure, stage.into(), found, None).await
    }

    pub async fn record_remaining(&mut self, erasure: ErasureId, stage: Stage, remaining: &Counts) -> Result<()> {
        for (store, count) in remaining.iter() {
            let update = sqlx::query(
                "UPDATE erasure_counts SET remaining = $5 WHERE tenant = $1 AND erasure = $2 AND stage = $3 AND store = $4",
            );
            let update = scoped!(update, self, by erasure).bind(stage.to_string()).bind(store);
            update.bind(count as i64).execute(&mut *self.sql).await?;
        }
        Ok(())
    }

    pub(super) async fn record_burial(&mut self, erasure: ErasureId, removed: &Counts) -> Result<()> {
        self.add_counts(erasure, "", removed, Some(0)).await
    }

    /// What has been counted so far. Several may have one name.
    pub async fn erasure_lines(&mut self, erasure: ErasureId) -> Result<Vec<Line>> {
        let select =
            sqlx::query_as("SELECT store, found, remaining FROM erasure_counts WHERE tenant = $1 AND erasure = $2");
        let rows: Vec<(String, i64, Option<i64>)> = scoped!(select, self, by erasure).fetch_all(&mut *self.sql).await?;
        let line = |(store, found, remaining): (_, i64, Option<i64>)| Line {
            store,
            found: found as u64,
            remaining: remaining.map(|count| count as u64),
        };
        Ok(rows.into_iter().map(line).collect())
    }

    /// The stages that have yet to read their store back empty. One that a later version has opened is `None`.
    pub async fn unanswered(&mut self, erasure: ErasureId) -> Result<Vec<Option<Stage>>> {
        let select = sqlx::query_scalar("SELECT stage FROM parts WHERE tenant = $1 AND conversation = $2");
        let stages: Vec<String> = scoped!(select, self, by erasure).fetch_all(&mut *self.sql).await?;
        Ok(stages.iter().map(|stage| stage.parse().ok()).collect())
    }

    async fn add_counts(&mut self, erasure: ErasureId, stage: &str, found: &Counts, left: Option<i64>) -> Result<()> {
        for (store, count) in found.iter() {
            let insert = sqlx::query(
                "INSERT INTO erasure_counts (tenant, erasure, stage, store, found, remaining)
                 VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING",
            );
            let insert = scoped!(insert, self, by erasure).bind(stage).bind(store);
            insert.bind(count as i64).bind(left).execute(&mut *self.sql).await?;
        }
        Ok(())
    }
}
