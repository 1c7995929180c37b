mod pages;

use callmem_domain::{MaskedTurn, Record, Revision};
use callmem_seal::DataKey;
use serde::{Serialize, de::DeserializeOwned};
use sqlx::AssertSqlSafe;

use crate::{Boxed, Result, StoreError, Tx, scoped, sealed};

/// Turns are sealed a page at a time, so that one can be read without the whole call. Part of the stored format.
pub const TURNS_PER_PAGE: usize = 64;

pub(crate) const OF_REVISION: &str = "tenant = $1 AND conversation = $2 AND revision = $3";

/// The tables that hold a sealed list for each part of a revision.
#[derive(Clone, Copy)]
enum Batches {
    Turns,
    Proposals,
}

impl Batches {
    fn table(self) -> &'static str {
        match self {
            Self::Turns => "turn_pages",
            Self::Proposals => "proposals",
        }
    }

    fn place(self, revision: Revision, part: i64) -> String {
        format!("{}/{}/{part}", self.table(), revision.number)
    }
}

impl Tx {
    /// What people said of the same words in the revision that is shown holds for this one too.
    pub fn put_turns<'a>(
        &'a mut self,
        key: &'a DataKey,
        revision: Revision,
        turns: &'a [MaskedTurn],
    ) -> Boxed<'a, Result<()>> {
        Box::pin(async move {
            for (page, turns) in (0..).zip(turns.chunks(TURNS_PER_PAGE)) {
                self.put_batch(Batches::Turns, key, revision, page, turns).await?;
            }
            self.carry_review(key, revision, turns).await
        })
    }

    pub fn turn_page<'a>(
        &'a mut self,
        key: &'a DataKey,
        revision: Revision,
        page: u32,
    ) -> Boxed<'a, Result<Vec<MaskedTurn>>> {
        Box::pin(async move { self.batch(Batches::Turns, key, revision, page).await })
    }

    pub fn turns<'a>(&'a mut self, key: &'a DataKey, revision: Revision) -> Boxed<'a, Result<Vec<MaskedTurn>>> {
        Box::pin(async move { self.all_batches(Batches::Turns, key, revision).await })
    }

    pub async fn turn_count(&mut self, revision: Revision) -> Result<usize> {
        self.count_items(Batches::Turns.table(), revision).await
    }

    /// Leaves records for the writer, which alone may store them.
    pub fn propose<'a>(
        &'a mut self,
        key: &'a DataKey,
        revision: Revision,
        part: u32,
        records: &'a [Record],
    ) -> Boxed<'a, Result<()>> {
        Box::pin(async move { self.put_batch(Batches::Proposals, key, revision, part, records).await })
    }

    pub async fn proposal(&mut self, key: &DataKey, revision: Revision, part: u32) -> Result<Vec<Record>> {
        self.batch(Batches::Proposals, key, revision, part).await
    }

    async fn put_batch<T: Serialize>(
        &mut self,
        batches: Batches,
        key: &DataKey,
        revision: Revision,
        part: u32,
        items: &[T],
    ) -> Result<()> {
        let table = batches.table();
        let insert = format!(
            "INSERT INTO {table} (tenant, conversation, revision, part, items, sealed) VALUES ($1, $2, $3, $4, $5, $6)"
        );
        scoped!(sqlx::query(AssertSqlSafe(insert)), self, revision revision)
            .bind(i64::from(part))
            .bind(items.len() as i64)
            .bind(sealed::seal(key, &batches.place(revision, part.into()), items)?)
            .execute(&mut *self.sql)
            .await?;
        Ok(())
    }

    async fn batch<T: DeserializeOwned>(
        &mut self,
        batches: Batches,
        key: &DataKey,
        revision: Revision,
        part: u32,
    ) -> Result<Vec<T>> {
        let select = format!("SELECT sealed FROM {} WHERE {OF_REVISION} AND part = $4", batches.table());
        let batch: Option<Vec<u8>> = scoped!(sqlx::query_scalar(AssertSqlSafe(select)), self, revision revision)
            .bind(i64::from(part))
            .fetch_optional(&mut *self.sql)
            .await?;
        sealed::open(
            key,
            &batches.place(revision, part.into()),
            &batch.ok_or(StoreError::Missing("part of a conversation"))?,
        )
    }

    async fn all_batches<T: DeserializeOwned>(
        &mut self,
        batches: Batches,
        key: &DataKey,
        revision: Revision,
    ) -> Result<Vec<T>> {
        let select = format!("SELECT part, sealed FROM {} WHERE {OF_REVISION} ORDER BY part", batches.table());
        let rows: Vec<(i64, Vec<u8>)> =
            scoped!(sqlx::query_as(AssertSqlSafe(select)), self, revision revision).fetch_all(&mut *self.sql).await?;
        let mut items = Vec::new();
        for (part, batch) in rows {
            items.append(&mut sealed::open(key, &batches.place(revision, part), &batch)?);
        }
        Ok(items)
    }

    pub(crate) async fn count_items(&mut self, table: &str, revision: Revision) -> Result<usize> {
        let select = format!("SELECT CAST(COALESCE(SUM(items), 0) AS BIGINT) FROM {table} WHERE {OF_REVISION}");
        let count: i64 = scoped!(sqlx::query_scalar(AssertSqlSafe(select)), self, revision revision)
            .fetch_one(&mut *self.sql)
            .await?;
        Ok(count as usize)
    }
}
