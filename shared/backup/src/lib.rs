//! Backups that any kind of store can be restored from.
//!
//! A backup is a folder with a file of rows for each table and blob prefix in the registry, and a manifest that is
//! written last. Nothing is unsealed on the way. The index and the bus are left out, since the store gives both again.

mod file;
mod manifest;
mod restore;
mod take;

use std::{io, path::PathBuf};

use callmem_blobs::BlobError;
use callmem_runtime::{Failure, Stores};
use callmem_sql::{Database, SqlError};
use callmem_store::{
    StoreError,
    registry::{HOLDINGS, Holding, Place},
};
pub use manifest::Manifest;
pub use restore::{Backup, Restoring};
pub use take::take;

/// These describe the databases that they are in, and not the data.
const NOT_COPIED: [&str; 2] = ["schema_versions", "restores"];

type Result<T, E = BackupError> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum BackupError {
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("{} is not empty; a backup needs a folder of its own", .0.display())]
    FolderInUse(PathBuf),
    #[error("{} has no manifest.json, so it is no backup, or one that was never finished", .0.display())]
    Unfinished(PathBuf),
    #[error("the backup is damaged: {} is missing, cut short or changed", .0.display())]
    Damaged(PathBuf),
    #[error("the backup was made by a later callmem; upgrade callmem")]
    Newer,
    #[error("the backup's tables are too old to read; restore it with callmem {0}, which made it, and then upgrade")]
    Older(String),
    #[error("the stores have been migrated by a later callmem; back them up with that one")]
    Outgrown,
    #[error(
        "the backup needs the master key with the id {0}, and does not hold it; set CALLMEM_MASTER_KEY to that key, \
         or copy master.key into the data folder"
    )]
    MasterKey(String),
    #[error(
        "the stores are not empty ({0} has something in it); restore into new ones, before anything serves from them"
    )]
    NotEmpty(String),
    #[error("another process is working on these stores; stop it first")]
    InUse,
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Sql(#[from] SqlError),
    #[error(transparent)]
    Blobs(#[from] BlobError),
    #[error(transparent)]
    Other(#[from] Failure),
}

/// What a backup holds.
fn copied() -> impl Iterator<Item = &'static Holding> {
    HOLDINGS.iter().filter(|holding| is_copied(holding.place) && !NOT_COPIED.contains(&holding.name))
}

fn is_copied(place: Place) -> bool {
    !matches!(place, Place::Index | Place::Bus)
}

/// The databases that a backup holds, the store first.
fn databases(stores: &Stores) -> Vec<(Place, &Database)> {
    let mut databases = Vec::from_iter(stores.databases.iter().map(|(place, database)| (*place, database)));
    databases.retain(|&(place, _)| is_copied(place));
    databases.sort_by_key(|&(place, _)| place != Place::Store);
    databases
}

fn file_name(holding: &Holding) -> String {
    format!("{:?}.{}", holding.place, holding.name).to_lowercase()
}

fn at(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> BackupError {
    move |cause| BackupError::File { path: path.into(), cause }
}
