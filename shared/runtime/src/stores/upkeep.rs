//! Getting a data folder ready for its index to be rebuilt.

use std::{fs, io};

use callmem_sql::Durability;
use callmem_store::Store;

use super::{
    Layout, OpenError, Stores,
    folder::{INDEX, STORE, has_content},
    open_index,
};

impl Stores {
    /// Makes anew an embedded index that was lost, or removes one that another has replaced. Says whether it did, in
    /// which case every tenant's rebuild has been begun.
    pub async fn replace_index_file(layout: &Layout) -> Result<bool, OpenError> {
        layout.check()?;
        let has = |name| layout.path(name).is_ok_and(|file| has_content(&file));
        let is_lost = layout.index.url.is_none() && !has(INDEX);
        if !has(STORE) || !(is_lost || layout.has_abandoned_index()) {
            return Ok(false);
        }
        if layout.has_workers() {
            return Err(OpenError::Settings("another process is using this folder's old index; stop it first"));
        }
        if !is_lost {
            // The old one stays, if the new one cannot be reached.
            open_index(layout, Durability::PowerLoss).await?;
        }
        // First, so that no crash leaves an empty index that nothing will fill.
        let store = Store::open(&layout.database(None, STORE, Durability::PowerLoss)?).await?;
        store.rebuild_all().await?;
        store.database().close().await;
        for ending in ["-wal", "-shm", ""] {
            match fs::remove_file(layout.path(&format!("{INDEX}{ending}"))?) {
                Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                    return Err(OpenError::Folder { folder: layout.path("")?, cause });
                }
                _ => {}
            }
        }
        if let (_, Some(database)) = open_index(layout, Durability::PowerLoss).await? {
            database.close().await;
        }
        Ok(true)
    }
}
