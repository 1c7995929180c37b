//! Records are sealed by page of turns, and apart for each part of the work, so that a retry replaces only its own.

use std::collections::BTreeMap;

use callmem_domain::{Record, Revision};
use callmem_seal::DataKey;
use sqlx::AssertSqlSafe;

use crate::{Result, TURNS_PER_PAGE, Tx, batches::OF_REVISION, scoped, sealed};

/// The records of each page of turns that has any.
pub fn by_page<R: std::borrow::Borrow<Record>>(records: impl IntoIterator<Item = R>) -> BTreeMap<u32, Vec<R>> {
    let mut pages: BTreeMap<u32, Vec<R>> = BTreeMap::new();
    for record in records {
        let page = u32::try_from(record.borrow().span.turn / TURNS_PER_PAGE).unwrap_or(u32::MAX);
        pages.entry(page).or_default().push(record);
    }
    pages
}

impl Tx {
    /// Stores what was accepted of a proposal, in place of the proposal and of whatever the part gave before.
    pub async fn put_records(
        &mut self,
        key: &DataKey,
        revision: Revision,
        part: u32,
        records: &[Record],
    ) -> Result<()> {
        for table in ["proposals", "record_pages"] {
            let delete = sqlx::query(AssertSqlSafe(format!("DELETE FROM {table} WHERE {OF_REVISION} AND part = $4")));
            scoped!(delete, self, revision revision).bind(i64::from(part)).execute(&mut *self.sql).await?;
        }
        for (page, records) in by_page(records) {
            let insert = sqlx::query(
                "INSERT INTO record_pages (tenant, conversation, revision, page, part, items, sealed)
                 VALUES ($1, $2, $3, $4, $5, $6, $7)",
            );
            scoped!(insert, self, revision revision)
                .bind(i64::from(page))
                .bind(i64::from(part))
                .bind(records.len() as i64)
                .bind(sealed::seal(key, &place(revision, page.into(), part.into()), &records)?)
                .execute(&mut *self.sql)
                .await?;
        }
        Ok(())
    }

    /// In the order of their spans.
    pub async fn records(&mut self, key: &DataKey, revision: Revision) -> Result<Vec<Record>> {
        self.records_between(key, revision, 0, u32::MAX).await
    }

    /// The records in one page of turns, in the order of their spans.
    pub async fn record_page(&mut self, key: &DataKey, revision: Revision, page: u32) -> Result<Vec<Record>> {
        self.records_between(key, revision, page, page).await
    }

    pub async fn record_count(&mut self, revision: Revision) -> Result<usize> {
        self.count_items("record_pages", revision).await
    }

    async fn records_between(
        &mut self,
        key: &DataKey,
        revision: Revision,
        first: u32,
        last: u32,
    ) -> Result<Vec<Record>> {
        let select =
            format!("SELECT page, part, sealed FROM record_pages WHERE {OF_REVISION} AND page BETWEEN $4 AND $5");
        let rows: Vec<(i64, i64, Vec<u8>)> = scoped!(sqlx::query_as(AssertSqlSafe(select)), self, revision revision)
            .bind(i64::from(first))
            .bind(i64::from(last))
            .fetch_all(&mut *self.sql)
            .await?;
        let mut records: Vec<Record> = Vec::new();
        for (page, part, batch) in rows {
            records.append(&mut sealed::open(key, &place(revision, page, part), &batch)?);
        }
        records.sort_by_key(|record| (record.span, record.kind, record.topic));
        Ok(records)
    }
}

fn place(revision: Revision, page: i64, part: i64) -> String {
    format!("record_pages/{}/{page}/{part}", revision.number)
}
