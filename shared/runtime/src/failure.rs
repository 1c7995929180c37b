use std::fmt::Display;

use callmem_blobs::BlobError;
use callmem_bus::BusError;
use callmem_index::IndexError;
use callmem_store::StoreError;

/// Why work was not done, sorted by what to do about it. Messages are logged and stored: never put call text in one.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    /// Somebody else did it, or its revision was replaced: drop it.
    #[error("this work is no longer wanted")]
    Stale,
    /// A store or the bus is down: wait, at no cost in attempts.
    #[error("{0}")]
    Outage(String),
    /// A model does not load: wait likewise, where somebody might come to mend it.
    #[error("{0}")]
    NoModel(String),
    /// Try again a few times.
    #[error("{0}")]
    Transient(String),
    /// Trying again would not help.
    #[error("{0}")]
    Permanent(String),
}

impl Failure {
    pub fn transient(cause: impl Display) -> Self {
        Self::Transient(cause.to_string())
    }

    pub fn permanent(cause: impl Display) -> Self {
        Self::Permanent(cause.to_string())
    }
}

impl From<StoreError> for Failure {
    fn from(error: StoreError) -> Self {
        match &error {
            StoreError::Stale => Self::Stale,
            StoreError::Sql(sql) if sql.is_outage() => Self::Outage(format!("the store: {error}")),
            // A rotation has got ahead of this process's keys, and one that has them can do the work.
            StoreError::WrongMasterKey(_) => Self::Outage(error.to_string()),
            StoreError::Sql(_) => Self::Transient(format!("the store: {error}")),
            _ => Self::permanent(error),
        }
    }
}

impl From<IndexError> for Failure {
    fn from(error: IndexError) -> Self {
        if error.is_outage { Self::Outage(error.to_string()) } else { Self::transient(error) }
    }
}

impl From<BusError> for Failure {
    fn from(error: BusError) -> Self {
        Self::Outage(error.to_string())
    }
}

impl From<BlobError> for Failure {
    fn from(error: BlobError) -> Self {
        Self::Outage(error.to_string())
    }
}

impl From<tokio::task::JoinError> for Failure {
    fn from(_: tokio::task::JoinError) -> Self {
        // Not the panic's own message, which could quote the text being worked on.
        Self::permanent("callmem hit a bug while working on this")
    }
}
