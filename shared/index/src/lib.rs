//! The index port. It holds vectors and hashed terms, never text, and finds candidates; ranking is `recall`'s.

mod bm25;
mod entry;
mod passage;
mod pgvector;
#[cfg(feature = "qdrant")]
mod qdrant;
mod query;
mod shortlist;
mod sqlite;
mod vector;

use async_trait::async_trait;
pub use bm25::Bm25;
use callmem_domain::{ConversationKey, Revision, Tenant};
pub use entry::{Batch, Entry, EntryId, Kind, Term};
pub use pgvector::PgvectorIndex;
#[cfg(feature = "qdrant")]
pub use qdrant::QdrantIndex;
pub use query::{Candidate, Found, Query, Statistics};
pub use sqlite::SqliteIndex;
pub use vector::Vector;

type Result<T> = std::result::Result<T, IndexError>;

#[derive(Debug, thiserror::Error)]
#[error("the index: {cause}")]
pub struct IndexError {
    /// The index is down or full, and the request itself is not at fault.
    pub is_outage: bool,
    cause: Box<dyn std::error::Error + Send + Sync>,
}

impl IndexError {
    fn because(cause: &'static str) -> Self {
        Self { is_outage: false, cause: cause.into() }
    }

    fn damaged() -> Self {
        Self::because("an entry is damaged; `callmem reindex` rebuilds it")
    }
}

/// Entries to remove or count, of every kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selection<'a> {
    /// Those of the conversation's or document's earlier revisions.
    Before(Revision),
    /// Those of up to [`Self::MOST_ERASED`] conversations or documents, in their revisions up to `through`. A later revision is
    /// another call that has been given the same id.
    Erased {
        conversations: &'a [ConversationKey],
        through: u32,
    },
    Tenant,
}

impl Selection<'_> {
    pub const MOST_ERASED: usize = 1000;
}

#[async_trait]
pub trait Index: Send + Sync {
    /// Replaces the entries of the batch's kind, revision and numbers, whichever customer they had. Safe to repeat.
    async fn put(&self, tenant: &Tenant, batch: &Batch) -> Result<()>;

    /// When it returns no search finds them, in any process. If it fails, some may be left: repeat it.
    async fn remove(&self, tenant: &Tenant, selection: Selection<'_>) -> Result<()>;

    /// The same for many selections, which an adapter may take in whatever order costs it least.
    async fn remove_all(&self, tenant: &Tenant, selections: &[Selection<'_>]) -> Result<()> {
        for &selection in selections {
            self.remove(tenant, selection).await?;
        }
        Ok(())
    }

    async fn count(&self, tenant: &Tenant, selection: Selection<'_>) -> Result<u64>;

    /// Among the entries that the query admits, the `limit` nearest and the `limit` best by terms. With each come
    /// the other passages of its id and, for a turn, those of the turns on either side, admitted or not, if they are the
    /// query's customers'.
    ///
    /// Exact for customers. Across a large tenant an adapter may miss some, but never admits what the query does not.
    async fn search(&self, tenant: &Tenant, query: &Query, limit: usize) -> Result<Found>;
}
