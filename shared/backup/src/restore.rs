//! Restoring a backup. The stores are marked before anything is written, and nothing opens them until the mark is gone.

use std::path::{Path, PathBuf};

use callmem_domain::Tenant;
use callmem_index::Selection;
use callmem_runtime::{Failure, Ports, Stores};
use callmem_seal::MasterKeys;
use callmem_sql::{Cell, Database, Flag, Table};
use callmem_store::{
    Store,
    registry::{Holding, Place},
};

use crate::{BackupError, Manifest, Result, copied, databases, file, file_name, manifest::Listed};

const ROWS_AT_ONCE: usize = 256;
const BYTES_AT_ONCE: usize = 4 << 20;

/// A backup whose every file fits its checksum.
pub struct Backup {
    pub manifest: Manifest,
    folder: PathBuf,
    tenants: Vec<Tenant>,
}

/// Stores that have all of a backup, and that nothing will serve from yet.
#[must_use]
pub struct Restoring {
    store: Store,
    _alone: Flag,
}

impl Backup {
    /// Reads all of it.
    pub fn open(folder: &Path, masters: Option<&MasterKeys>) -> Result<Self> {
        let manifest = Manifest::read(folder)?;
        if let Some(lacking) = manifest.master_keys.iter().find(|id| masters.and_then(|it| it.with_id(id)).is_none()) {
            return Err(BackupError::MasterKey(lacking.clone()));
        }
        for (name, listed) in &manifest.files {
            copied().find(|holding| file_name(holding) == *name).ok_or(BackupError::Newer)?;
            file::verify(&folder.join(name), listed)?;
        }
        let tenants = manifest.tenants.iter().map(|name| name.parse()).collect::<Result<_, _>>();
        Ok(Self { tenants: tenants.map_err(|_| BackupError::Damaged(folder.into()))?, manifest, folder: folder.into() })
    }

    /// Into stores that are empty, or hold what an earlier restore left unfinished.
    pub async fn copy_into(&self, stores: &Stores) -> Result<Restoring> {
        let store = stores.ports.store.clone();
        let alone = store.database().raise("restore").await?.filter(|_| !stores.is_in_use());
        let alone = alone.ok_or(BackupError::InUse)?;
        self.check_versions(stores)?;
        if store.is_being_restored().await? {
            clear(stores).await?;
        }
        self.check_empty(stores).await?;
        store.begin_restore().await?;

        for (holding, database, ours) in tables(stores).await? {
            let Some((path, listed)) = self.file_of(holding) else { continue };
            if !listed.columns.iter().all(|column| ours.columns.contains(column)) {
                return Err(BackupError::Newer);
            }
            let table = Table { columns: listed.columns.clone(), ..ours };
            insert(database, &table, file::rows(path, listed)?).await?;
        }
        for (path, listed) in prefixes().filter_map(|prefix| self.file_of(prefix)) {
            for row in file::rows(path.clone(), listed)? {
                let (tenant, name, bytes) = blob(row?).ok_or_else(|| BackupError::Damaged(path.clone()))?;
                stores.ports.blobs.put(&tenant, &name, bytes).await?;
            }
        }
        Ok(Restoring { store, _alone: alone })
    }

    /// Rows of an earlier version can go in wherever that version itself could write them.
    fn check_versions(&self, stores: &Stores) -> Result<()> {
        for schema in databases(stores).into_iter().map(|(_, database)| database.schema()) {
            match self.manifest.schemas.get(schema.name) {
                Some(&version) if version > schema.version() => return Err(BackupError::Newer),
                Some(&version) if version < schema.usable_from() => {
                    return Err(BackupError::Older(self.manifest.callmem.clone()));
                }
                _ => {}
            }
        }
        Ok(())
    }

    async fn check_empty(&self, stores: &Stores) -> Result<()> {
        for (_, database, table) in tables(stores).await? {
            if table.has_rows(database).await? {
                return Err(BackupError::NotEmpty(format!("the table {}", table.name)));
            }
        }
        let Ports { blobs, index, .. } = &stores.ports;
        for tenant in &self.tenants {
            if index.count(tenant, Selection::Tenant).await.map_err(Failure::from)? > 0 {
                return Err(BackupError::NotEmpty("the index".into()));
            }
            for prefix in prefixes() {
                if blobs.count(tenant, prefix.name).await? > 0 {
                    return Err(BackupError::NotEmpty(format!("the blob prefix {tenant}/{}", prefix.name)));
                }
            }
        }
        Ok(())
    }

    /// Nothing, if the backup is from before there was such a holding.
    fn file_of(&self, holding: &Holding) -> Option<(PathBuf, &Listed)> {
        self.manifest.files.get_key_value(&file_name(holding)).map(|(name, listed)| (self.folder.join(name), listed))
    }
}

impl Restoring {
    /// Has the index rebuilt by whichever indexer runs next, and lets the stores be opened.
    pub async fn finish(self) -> Result<()> {
        self.store.rebuild_all().await?;
        Ok(self.store.end_restore().await?)
    }
}

async fn tables(stores: &Stores) -> Result<Vec<(&'static Holding, &Database, Table)>> {
    let mut tables = Vec::new();
    for (place, database) in databases(stores) {
        for holding in copied().filter(|holding| holding.place == place) {
            tables.push((holding, database, database.table(holding.name).await?));
        }
    }
    Ok(tables)
}

fn prefixes() -> impl Iterator<Item = &'static Holding> {
    copied().filter(|holding| holding.place == Place::Blobs)
}

/// Blobs go first and are written last, so the tables always name every tenant that has any.
async fn clear(stores: &Stores) -> Result<()> {
    for tenant in stores.ports.store.tenants().await? {
        for prefix in prefixes() {
            stores.ports.blobs.remove_all(&tenant, prefix.name).await?;
        }
    }
    for (_, database, table) in tables(stores).await? {
        table.clear(database).await?;
    }
    Ok(())
}

async fn insert(database: &Database, table: &Table, rows: impl Iterator<Item = Result<Vec<Cell>>>) -> Result<()> {
    let (mut rows, mut batch, mut bytes) = (rows.peekable(), Vec::new(), 0);
    while let Some(row) = rows.next().transpose()? {
        bytes += row.iter().map(|cell| if let Cell::Bytes(bytes) = cell { bytes.len() } else { 0 }).sum::<usize>();
        batch.push(row);
        if batch.len() == ROWS_AT_ONCE || bytes >= BYTES_AT_ONCE || rows.peek().is_none() {
            table.insert(database, &std::mem::take(&mut batch)).await?;
            bytes = 0;
        }
    }
    Ok(())
}

fn blob(row: Vec<Cell>) -> Option<(Tenant, String, Vec<u8>)> {
    let [Cell::Text(tenant), Cell::Text(name), Cell::Bytes(bytes)] = <[Cell; 3]>::try_from(row).ok()? else {
        return None;
    };
    Some((tenant.parse().ok()?, name, bytes))
}
