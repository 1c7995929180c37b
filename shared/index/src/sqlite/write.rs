use std::collections::BTreeSet;

use callmem_domain::Tenant;
use callmem_sql::Transaction;
use sqlx::{AssertSqlSafe, Row};

use super::{
    Result,
    block::{self, Block, select_blocks},
    condition,
    postings::BUCKETS,
    segment,
};
use crate::{Batch, Entry, Selection};

/// A block counts as at least this many entries towards filling a segment, as small ones are slow to scan.
const MIN_BLOCK_WEIGHT: i64 = 16;

/// How many zeros before `data` make it fill the ends of whole overflow pages, and no part of a b-tree page.
///
/// When SQLite balances a b-tree it may leave a copy of a row in the unused part of a page, where even
/// `secure_delete` never finds it. Overflow pages are not moved, and are zeroed when freed. The two sizes are those
/// of its file format for pages of 4096 bytes.
fn padding(data: &[u8]) -> i64 {
    const LEAST_IN_A_LEAF: usize = 489;
    const IN_AN_OVERFLOW_PAGE: usize = 4092;
    (LEAST_IN_A_LEAF + data.len().next_multiple_of(IN_AN_OVERFLOW_PAGE) - data.len()) as i64
}

/// One transaction.
pub struct Writer<'a> {
    pub tx: Transaction,
    pub tenant: &'a Tenant,
    pub segment_entries: i64,
}

impl Writer<'_> {
    pub async fn put(mut self, batch: &Batch) -> Result<()> {
        let delete = sqlx::query(
            "DELETE FROM blocks WHERE tenant = $1 AND conversation = $2 AND revision = $3 AND kind = $4
             AND last_number >= $5 AND first_number < $6
             RETURNING id, data, segment",
        );
        let [start, end] = [batch.numbers.start, batch.numbers.end].map(|number| number.min(Batch::ALL.end) as i64);
        let replaced = (delete.bind(self.tenant.as_str()).bind(batch.revision.conversation.to_string()))
            .bind(i64::from(batch.revision.number))
            .bind(batch.kind as i64)
            .bind(start)
            .bind(end)
            .fetch_all(&mut *self.tx)
            .await?;
        for segment in replaced.iter().map(|row| row.try_get("segment")).collect::<sqlx::Result<BTreeSet<i64>>>()? {
            self.mend(segment).await?;
        }
        for row in replaced {
            let block = Block::read(&row)?;
            let entries = block.entries().filter(|entry| !batch.numbers.contains(&entry.number));
            let entries = entries.map(|entry| entry.to_entry()).collect();
            let Block { kind, revision, customer, at, .. } = block;
            self.insert(&Batch { kind, revision, numbers: Batch::ALL, customer, at, entries }).await?;
        }
        self.insert(batch).await?;
        Ok(self.tx.commit().await?)
    }

    /// Removes what is selected from one segment. False if nothing was left.
    pub async fn remove_some(mut self, selection: Selection<'_>) -> Result<bool> {
        let selected = condition(selection);
        let first = sqlx::query_scalar(AssertSqlSafe(format!("SELECT segment FROM blocks WHERE {selected} LIMIT 1")));
        let first: Option<i64> =
            first.persistent(false).bind(self.tenant.as_str()).fetch_optional(&mut *self.tx).await?;
        if let Some(segment) = first {
            let delete = format!("DELETE FROM blocks INDEXED BY blocks_by_segment WHERE {selected} AND segment = $2");
            let delete = sqlx::query(AssertSqlSafe(delete)).persistent(false);
            delete.bind(self.tenant.as_str()).bind(segment).execute(&mut *self.tx).await?;
            self.mend(segment).await?;
        }
        self.tx.commit().await?;
        Ok(first.is_some())
    }

    async fn insert(&mut self, batch: &Batch) -> Result<()> {
        let mut entries: Vec<&Entry> = batch.entries.iter().collect();
        entries.sort_by_key(|entry| entry.number);
        for entries in block::cut(&entries) {
            let (segment, data) = (self.open_segment(batch.kind as i64).await?, block::encode(batch, entries));
            sqlx::query(
                "INSERT INTO blocks (tenant, customer, conversation, revision, kind, first_number, last_number, segment,
                 entries, padding, data) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, zeroblob($10), $11)",
            )
            .bind(self.tenant.as_str())
            .bind(batch.customer.map(|customer| customer.to_string()).unwrap_or_default())
            .bind(batch.revision.conversation.to_string())
            .bind(i64::from(batch.revision.number))
            .bind(batch.kind as i64)
            .bind(entries[0].number as i64)
            .bind(entries[entries.len() - 1].number as i64)
            .bind(segment)
            .bind(entries.len() as i64)
            .bind(padding(&data))
            .bind(data)
            .execute(&mut *self.tx)
            .await?;
            self.pack_if_full(segment).await?;
        }
        Ok(())
    }

    async fn open_segment(&mut self, kind: i64) -> Result<i64> {
        let of_kind = |sql| sqlx::query_scalar(sql).bind(self.tenant.as_str()).bind(kind);
        let select = of_kind("SELECT id FROM segments WHERE tenant = $1 AND kind = $2 AND is_open = 1");
        if let Some(open) = select.fetch_optional(&mut *self.tx).await? {
            return Ok(open);
        }
        let insert = of_kind("INSERT INTO segments (tenant, kind, is_open) VALUES ($1, $2, 1) RETURNING id");
        Ok(insert.fetch_one(&mut *self.tx).await?)
    }

    /// Puts right a segment that has lost blocks. One that is less than half full joins the open one.
    async fn mend(&mut self, segment: i64) -> Result<()> {
        let select = sqlx::query_as("SELECT kind, is_open FROM segments WHERE id = $1").bind(segment);
        let (kind, is_open): (i64, i64) = select.fetch_one(&mut *self.tx).await?;
        let weight = self.weight(segment).await?;
        if is_open == 1 && weight > 0 {
            return Ok(());
        }
        let delete = sqlx::query("DELETE FROM postings WHERE id >= $1 * $2 AND id < ($1 + 1) * $2");
        delete.bind(segment).bind(BUCKETS).execute(&mut *self.tx).await?;
        if weight > self.segment_entries / 2 {
            return self.pack(segment).await;
        }
        if weight > 0 {
            let open = self.open_segment(kind).await?;
            let merge = sqlx::query("UPDATE blocks SET segment = $1 WHERE segment = $2");
            merge.bind(open).bind(segment).execute(&mut *self.tx).await?;
            self.pack_if_full(open).await?;
        }
        sqlx::query("DELETE FROM segments WHERE id = $1").bind(segment).execute(&mut *self.tx).await?;
        Ok(())
    }

    async fn weight(&mut self, segment: i64) -> Result<i64> {
        let select = sqlx::query_scalar("SELECT COALESCE(SUM(MAX(entries, $2)), 0) FROM blocks WHERE segment = $1");
        Ok(select.bind(segment).bind(MIN_BLOCK_WEIGHT).fetch_one(&mut *self.tx).await?)
    }

    async fn pack_if_full(&mut self, segment: i64) -> Result<()> {
        if self.weight(segment).await? >= self.segment_entries { self.pack(segment).await } else { Ok(()) }
    }

    async fn pack(&mut self, segment: i64) -> Result<()> {
        let rows = select_blocks!("blocks WHERE segment = $1").bind(segment).fetch_all(&mut *self.tx).await?;
        let packed = segment::pack(&rows.into_iter().map(|row| Block::read(&row)).collect::<Result<Vec<_>>>()?);
        sqlx::query("UPDATE segments SET is_open = 0, entries = $2, terms = $3, padding = zeroblob($4), data = $5 WHERE id = $1")
            .bind(segment)
            .bind(packed.entries as i64)
            .bind(packed.terms as i64)
            .bind(padding(&packed.data))
            .bind(packed.data)
            .execute(&mut *self.tx)
            .await?;
        for (bucket, data) in packed.postings {
            let insert = sqlx::query("INSERT INTO postings (id, padding, data) VALUES ($1, zeroblob($2), $3)");
            insert.bind(segment * BUCKETS + bucket).bind(padding(&data.0)).bind(data.0).execute(&mut *self.tx).await?;
        }
        Ok(())
    }
}
