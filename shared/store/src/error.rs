use callmem_domain::IdError;
use callmem_seal::{MasterKeyError, Unsealable};
use callmem_sql::SqlError;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error(transparent)]
    Sql(#[from] SqlError),
    /// The part was finished by another worker, or its revision was replaced.
    #[error("this work is no longer wanted")]
    Stale,
    #[error("{0} is missing from the store")]
    Missing(&'static str),
    #[error("the store holds a malformed {0}")]
    Malformed(&'static str),
    #[error(transparent)]
    Unsealable(#[from] Unsealable),
    #[error(
        "this data was sealed under another master key, with the id {0}; add it to master.key or CALLMEM_MASTER_KEY"
    )]
    WrongMasterKey(String),
    #[error("another process is rotating the master key")]
    Rotating,
    #[error(transparent)]
    MasterKey(#[from] MasterKeyError),
}

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        Self::Sql(error.into())
    }
}

impl From<IdError> for StoreError {
    fn from(_: IdError) -> Self {
        Self::Malformed("id")
    }
}
