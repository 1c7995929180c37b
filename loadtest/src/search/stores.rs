//! A data folder's stores, opened directly.

use std::path::Path;

use anyhow::{Context, Result};
use callmem_domain::Tenant;
use callmem_index::SqliteIndex;
use callmem_seal::{HashKey, MasterKeys};
use callmem_sql::{Durability, Location};
use callmem_store::{Keyring, Store};

pub struct Stores {
    pub tenant: Tenant,
    pub hashes: HashKey,
    pub keys: Keyring,
    pub store: Store,
    pub index: SqliteIndex,
}

impl Stores {
    /// Commits do not wait for the disk, or loading would take hours.
    pub async fn open(data: &Path) -> Result<Self> {
        let file = |name| Location::Sqlite { file: data.join(name), durability: Durability::Nothing };
        let master = MasterKeys::read(&data.join("master.key"))?.context("the data folder has no master key")?;
        let (tenant, keys) = ("default".parse()?, Keyring::open(&file("keys.db"), master).await?);
        Ok(Self {
            hashes: keys.hashes(&tenant).await?,
            store: Store::open(&file("store.db")).await?,
            index: SqliteIndex::open(data.join("index.db"), Durability::Nothing).await?,
            tenant,
            keys,
        })
    }

    pub async fn close(self) {
        for database in [self.keys.database(), self.store.database(), self.index.database()] {
            database.close().await;
        }
    }
}
