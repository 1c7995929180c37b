//! Records are sealed by page of turns, and apart for each part of the work, so that a retry replaces only its own.

use std::collections::BTreeMap;

use callmem_domain::{Record, Review, Revision, Stage};
use callmem_seal::DataKey;
use sqlx::AssertSqlSafe;

use crate::{Boxed, Conversation, Result, TURNS_PER_PAGE, Tx, batches::OF_REVISION, scoped, sealed};

/// The part that holds the records which people confirmed. Part of the stored format.
const PEOPLES_PART: u32 = u32::MAX;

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
    /// Stores what was accepted of a proposal, in place of the proposal and of whatever the part gave before. What
    /// people have overruled is left out.
    pub async fn put_records(
        &mut self,
        key: &DataKey,
        revision: Revision,
        part: u32,
        records: &[Record],
    ) -> Result<()> {
        self.remove_part("proposals", revision, part).await?;
        let review = self.review_of(key, revision).await?.unwrap_or_default();
        self.replace_records(key, revision, part, records.iter().filter(|it| !review.overrules(it))).await
    }

    /// Whether no model has records to add or change, unless somebody asks.
    pub async fn are_records_settled(&mut self, row: &Conversation) -> Result<bool> {
        use Stage::*;
        let conversation = row.latest.conversation;
        // A later version's stage may.
        let leads_to_records = |&(stage, _): &_| {
            matches!(stage, None | Some(Split | Transcribe | Assemble | Extract | Residue | Fallback | Write))
        };
        Ok(row.shown == row.latest
            && self.live_call(conversation).await?.is_none()
            && !self.parts_left(conversation).await?.iter().any(leads_to_records))
    }

    /// Puts the confirmed records in place of those that the review overrules.
    pub(crate) async fn overrule_records(&mut self, key: &DataKey, revision: Revision, review: &Review) -> Result<()> {
        let mut parts: BTreeMap<u32, Vec<Record>> = BTreeMap::new();
        for (part, records) in self.record_batches(key, revision, 0, u32::MAX).await? {
            parts.entry(part).or_default().extend(records);
        }
        parts.retain(|&part, records| part != PEOPLES_PART && records.iter().any(|it| review.overrules(it)));
        for (part, records) in parts {
            self.replace_records(key, revision, part, records.iter().filter(|it| !review.overrules(it))).await?;
        }
        self.replace_records(key, revision, PEOPLES_PART, &review.confirmed).await
    }

    async fn remove_part(&mut self, table: &str, revision: Revision, part: u32) -> Result<()> {
        let delete = sqlx::query(AssertSqlSafe(format!("DELETE FROM {table} WHERE {OF_REVISION} AND part = $4")));
        scoped!(delete, self, revision revision).bind(i64::from(part)).execute(&mut *self.sql).await?;
        Ok(())
    }

    async fn replace_records(
        &mut self,
        key: &DataKey,
        revision: Revision,
        part: u32,
        records: impl IntoIterator<Item = &Record>,
    ) -> Result<()> {
        let pages = by_page(records);
        self.remove_part("record_pages", revision, part).await?;
        for (page, records) in pages {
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

    fn records_between<'a>(
        &'a mut self,
        key: &'a DataKey,
        revision: Revision,
        first: u32,
        last: u32,
    ) -> Boxed<'a, Result<Vec<Record>>> {
        Box::pin(async move {
            let batches = self.record_batches(key, revision, first, last).await?;
            let mut records = Vec::from_iter(batches.into_iter().flat_map(|(_, records)| records));
            records.sort_by_key(|record| (record.span, record.kind, record.topic));
            Ok(records)
        })
    }

    /// Each with the part that gave it.
    async fn record_batches(
        &mut self,
        key: &DataKey,
        revision: Revision,
        first: u32,
        last: u32,
    ) -> Result<Vec<(u32, Vec<Record>)>> {
        let select =
            format!("SELECT page, part, sealed FROM record_pages WHERE {OF_REVISION} AND page BETWEEN $4 AND $5");
        let rows: Vec<(i64, i64, Vec<u8>)> = scoped!(sqlx::query_as(AssertSqlSafe(select)), self, revision revision)
            .bind(i64::from(first))
            .bind(i64::from(last))
            .fetch_all(&mut *self.sql)
            .await?;
        let open = |(page, part, batch): (i64, i64, Vec<u8>)| {
            Ok((part as u32, sealed::open(key, &place(revision, page, part), &batch)?))
        };
        rows.into_iter().map(open).collect()
    }
}

fn place(revision: Revision, page: i64, part: i64) -> String {
    format!("record_pages/{}/{page}/{part}", revision.number)
}
