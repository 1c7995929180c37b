//! Where each store is.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use callmem_bus::BusSettings;
use callmem_seal::MasterKeys;
use callmem_sql::{Durability, Location};
use schemars::JsonSchema;
use serde::Deserialize;

use super::OpenError;

/// Where conversations and keys are kept.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct StoreSettings {
    /// A PostgreSQL database, as `postgres://user:password@host/name`. Without one, SQLite in the data folder.
    pub url: Option<Hidden>,
    /// A PostgreSQL database for the wrapped keys alone. Without one, they are beside the store.
    pub keys_url: Option<Hidden>,
    /// The most connections that a process opens for each of the store, the keys, the audit log and pgvector.
    #[schemars(range(min = 4))]
    pub connections: u32,
}

/// Where vectors and hashed terms are kept.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct IndexSettings {
    /// `postgres://…` for pgvector, or `http(s)://host:6334/collection` for Qdrant. Without one, SQLite in the data
    /// folder.
    pub url: Option<Hidden>,
    /// Qdrant's API key.
    pub api_key: Option<Hidden>,
}

/// Where staged input and kept audio are.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct BlobSettings {
    /// `s3://bucket/prefix`, reached with the usual `AWS_` variables. Without one, the data folder.
    pub url: Option<String>,
}

/// A setting that is a secret, or may hold one.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(transparent)]
#[schemars(inline)]
pub struct Hidden(pub String);

/// All that it takes to open the stores.
#[derive(Clone, Default)]
pub struct Layout {
    /// For whatever has no URL.
    pub folder: Option<PathBuf>,
    pub store: StoreSettings,
    pub index: IndexSettings,
    pub blobs: BlobSettings,
    pub bus: BusSettings,
    /// Without any, they are the folder's own.
    pub master: Option<MasterKeys>,
}

impl Layout {
    /// Everything embedded.
    pub fn in_folder(folder: &Path) -> Self {
        Self { folder: Some(folder.into()), ..Self::default() }
    }

    /// Whether processes on other machines may be using the same store.
    pub fn is_shared(&self) -> bool {
        self.store.url.is_some()
    }

    /// Refuses what would work in one process and lose data, or miss it in an erasure, in two.
    pub(super) fn check(&self) -> Result<(), OpenError> {
        let Self { store, index, blobs, master, .. } = self;
        let is_postgres = |url: &Option<Hidden>| url.as_ref().is_none_or(Hidden::is_postgres);
        let faults = [
            (!is_postgres(&store.url), "store.url must begin with postgres://"),
            (!is_postgres(&store.keys_url), "store.keys_url must begin with postgres://"),
            (store.connections < 4, "store.connections must be at least 4: half of them read, some two at a time"),
            (store.keys_url.is_some() && !self.is_shared(), "store.keys_url is set, so store.url must be too"),
            (index.api_key.is_some() && is_postgres(&index.url), "index.api_key is for a Qdrant at index.url"),
            (
                self.is_shared() && blobs.url.is_none(),
                "store.url is set, so blobs.url must be too: other machines cannot read or erase this one's files",
            ),
            (
                self.is_shared() && index.url.is_none(),
                "store.url is set, so index.url must be too: other machines cannot search or erase this one's index",
            ),
            (
                self.is_shared() && master.is_none(),
                "store.url is set, so CALLMEM_MASTER_KEY must be too; `openssl rand -hex 32` makes a key",
            ),
        ];
        faults.into_iter().find(|(is_so, _)| *is_so).map_or(Ok(()), |(_, fault)| Err(OpenError::Settings(fault)))
    }

    pub(super) fn path(&self, name: &str) -> Result<PathBuf, OpenError> {
        let none = OpenError::Settings("there is no home folder; name a data folder with --data");
        Ok(self.folder.as_ref().ok_or(none)?.join(name))
    }

    /// The database at `url` or, without one, in the folder's `file`.
    pub(super) fn database(
        &self,
        url: Option<&Hidden>,
        file: &str,
        durability: Durability,
    ) -> Result<Location, OpenError> {
        Ok(match url {
            Some(Hidden(url)) => Location::Postgres { url: url.clone(), connections: self.store.connections },
            None => Location::Sqlite { file: self.path(file)?, durability },
        })
    }
}

impl Default for StoreSettings {
    fn default() -> Self {
        Self { url: None, keys_url: None, connections: 8 }
    }
}

impl Hidden {
    pub(super) fn is_postgres(&self) -> bool {
        self.0.starts_with("postgres://") || self.0.starts_with("postgresql://")
    }
}

impl fmt::Debug for Hidden {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[hidden]")
    }
}
