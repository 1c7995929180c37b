mod best;
mod block;
mod bytes;
mod codes;
mod postings;
mod search;
mod segment;
mod shelf;
mod write;

use std::{fmt::Display, path::PathBuf};

use async_trait::async_trait;
use callmem_domain::{ConversationKey, Tenant};
use callmem_sql::{Database, Durability, Location, Schema, SqlError};
use sqlx::AssertSqlSafe;

use self::write::Writer;
use crate::{Batch, Found, Index, IndexError, Query, Result, Selection};

const SCHEMA: Schema = Schema { name: "index", migrations: &[include_str!("../migrations/sqlite/001_blocks.sql")] };
/// Larger segments are fewer to search, and slower to pack again after a removal.
const SEGMENT_ENTRIES: u32 = 8192;

/// The embedded index. It keeps nothing in memory, so a command starts at once and every process sees a removal.
///
/// A row costs microseconds to read and a byte next to nothing, so entries are packed:
///
/// - A **block** is one row with up to 32 entries of one put, whole. A customer's search scans their blocks, and so
///   is exact and takes no longer in a large tenant.
/// - A **segment** is some thousands of a tenant's entries of one kind. New blocks join the open segment, which is
///   scanned like a customer. The put that fills it packs it into one row of one-bit codes and some dozens of rows
///   of **postings**, the lists of the entries that have each term and tag.
/// - A tenant's search reads every packed segment's codes, and its postings of the query's terms and tags. Filters,
///   statistics and the best by terms are exact. The codes give a shortlist, which is rescored from its blocks.
/// - A packed segment is a function of its blocks. Removing a block packs the segment again, so nothing of it stays.
///
/// When a conversation has been erased, no byte of its vectors, terms or tags is in the file or
/// its log. Its keys, which are keyed hashes, may linger in the unused part of a page.
#[derive(Clone, Debug)]
pub struct SqliteIndex {
    database: Database,
    segment_entries: u32,
}

impl SqliteIndex {
    pub async fn open(file: PathBuf, durability: Durability) -> Result<Self> {
        let database = Database::open(&Location::Sqlite { file, durability }, SCHEMA).await?;
        Ok(Self { database, segment_entries: SEGMENT_ENTRIES })
    }

    /// Packs segments at this size, so that a test need not fill large ones.
    #[doc(hidden)]
    pub fn with_segments_of(self, segment_entries: u32) -> Self {
        Self { segment_entries, ..self }
    }

    pub fn database(&self) -> &Database {
        &self.database
    }

    async fn writer<'a>(&self, tenant: &'a Tenant) -> Result<Writer<'a>> {
        Ok(Writer { tx: self.database.write("index").await?, tenant, segment_entries: self.segment_entries.into() })
    }
}

#[async_trait]
impl Index for SqliteIndex {
    async fn put(&self, tenant: &Tenant, batch: &Batch) -> Result<()> {
        batch.check()?;
        self.writer(tenant).await?.put(batch).await
    }

    async fn remove(&self, tenant: &Tenant, selection: Selection<'_>) -> Result<()> {
        // A transaction for each segment, so that other writers never wait for long.
        while self.writer(tenant).await?.remove_some(selection).await? {}
        match selection {
            Selection::Before(_) => Ok(()),
            _ => Ok(self.database.empty_log().await?),
        }
    }

    /// Keys are hashes, so each selection touches every segment, and would have each packed again. Taken in the order
    /// in which they were stored, conversations empty one segment after another.
    async fn remove_all(&self, tenant: &Tenant, selections: &[Selection<'_>]) -> Result<()> {
        let mut stored: Vec<(u32, i64, ConversationKey)> = Vec::new();
        for &selection in selections {
            let Selection::Erased { through, .. } = selection else {
                self.remove(tenant, selection).await?;
                continue;
            };
            let select = format!(
                "SELECT MIN(id), conversation FROM blocks WHERE {} GROUP BY conversation",
                condition(selection)
            );
            let select = sqlx::query_as::<_, (i64, String)>(AssertSqlSafe(select)).persistent(false);
            for (id, conversation) in select.bind(tenant.as_str()).fetch_all(self.database.reader()).await? {
                stored.push((through, id, conversation.parse().map_err(|_| damaged())?));
            }
        }
        stored.sort_unstable();
        for neighbours in stored.chunk_by(|a, b| a.0 == b.0).flat_map(|alike| alike.chunks(Selection::MOST_ERASED)) {
            let conversations = &Vec::from_iter(neighbours.iter().map(|&(_, _, conversation)| conversation));
            let selection = Selection::Erased { conversations, through: neighbours[0].0 };
            while self.writer(tenant).await?.remove_some(selection).await? {}
        }
        Ok(self.database.empty_log().await?)
    }

    async fn count(&self, tenant: &Tenant, selection: Selection<'_>) -> Result<u64> {
        let count = format!("SELECT COALESCE(SUM(entries), 0) FROM blocks WHERE {}", condition(selection));
        let count = sqlx::query_scalar::<_, i64>(AssertSqlSafe(count)).persistent(false).bind(tenant.as_str());
        Ok(count.fetch_one(self.database.reader()).await? as u64)
    }

    async fn search(&self, tenant: &Tenant, query: &Query, limit: usize) -> Result<Found> {
        search::run(self.database.read().await?, tenant, query, limit).await
    }
}

/// Picks out blocks, given the tenant as `$1`. Keys are hexadecimal, so they are safe in a statement.
pub(crate) fn condition(selection: Selection<'_>) -> String {
    let narrowed = match selection {
        Selection::Before(kept) => format!("conversation = '{}' AND revision < {}", kept.conversation, kept.number),
        Selection::Erased { conversations, through } => {
            let keys = Vec::from_iter(conversations.iter().map(ToString::to_string)).join("', '");
            format!("conversation IN ('{keys}') AND revision <= {through}")
        }
        Selection::Tenant => "TRUE".into(),
    };
    format!("tenant = $1 AND {narrowed}")
}

/// Values that are each written as JSON, as one parameter for `json_each`.
fn json_list(values: impl IntoIterator<Item = impl Display>) -> String {
    format!("[{}]", Vec::from_iter(values.into_iter().map(|value| value.to_string())).join(","))
}

fn damaged() -> IndexError {
    IndexError::because("a row is damaged; restore the data folder from a backup")
}

impl From<SqlError> for IndexError {
    fn from(error: SqlError) -> Self {
        Self { is_outage: error.is_outage(), cause: error.into() }
    }
}

impl From<sqlx::Error> for IndexError {
    fn from(error: sqlx::Error) -> Self {
        SqlError::from(error).into()
    }
}
