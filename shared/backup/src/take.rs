//! Taking a backup while others work.
//!
//! The store is copied as it was at one moment. Keys and blobs are made before the rows that need them, so a later
//! look finds them all, unless they were destroyed since. Shredding therefore waits until the raw input is copied.

use std::{collections::BTreeMap, fs, path::Path, pin::pin, time::Duration};

use callmem_domain::{AssetId, StagingId, Tenant};
use callmem_runtime::{Ports, Stores, create_private};
use callmem_sql::{Cell, Transaction};
use callmem_store::{
    is_claimed, masters_in_use,
    models::is_asset,
    registry::{Holding, PACKS_PREFIX, Place, STAGING_PREFIX},
};
use futures::TryStreamExt;
use jiff::Timestamp;

use crate::{BackupError, Manifest, Result, at, copied, databases, file::Writer, file_name, manifest::Listed};

const PAUSE: Duration = Duration::from_millis(50);

/// Into a folder that is new or empty.
pub async fn take(stores: &Stores, folder: &Path) -> Result<Manifest> {
    let ports = &stores.ports;
    create_private(folder).map_err(at(folder))?;
    if fs::read_dir(folder).map_err(at(folder))?.next().is_some() {
        return Err(BackupError::FolderInUse(folder.into()));
    }
    // Its key is how an erasure log is known to be this installation's.
    ports.keys.signer().await?;
    let input_kept = loop {
        match ports.store.keep_input().await? {
            Some(flag) => break flag,
            None => tokio::time::sleep(PAUSE).await,
        }
    };

    let (taken_at, mut schemas, mut snapshots, mut master_keys) = (Timestamp::now(), BTreeMap::new(), vec![], vec![]);
    for (place, database) in databases(stores) {
        let (schema, mut snapshot) = (database.schema(), database.snapshot().await?);
        if schema.found(&mut *snapshot).await? != schema.version() {
            return Err(BackupError::Outgrown);
        }
        if place == Place::Keys {
            master_keys = masters_in_use(&mut snapshot).await?;
        }
        schemas.insert(schema.name.into(), schema.version());
        snapshots.push((place, database, snapshot));
    }
    let (tenants, mut files) = (ports.store.tenants().await?, BTreeMap::new());

    let mut prefixes = Vec::from_iter(copied().filter(|holding| holding.place == Place::Blobs));
    prefixes.sort_by_key(|holding| holding.name != STAGING_PREFIX);
    let mut input_kept = Some(input_kept);
    for prefix in prefixes {
        files.insert(file_name(prefix), copy_blobs(ports, &mut snapshots[0].2, &tenants, prefix, folder).await?);
        drop(input_kept.take());
    }
    for (place, database, mut snapshot) in snapshots {
        for holding in copied().filter(|holding| holding.place == place) {
            let table = database.table(holding.name).await?;
            let mut file = Writer::create(folder.join(file_name(holding)), table.columns.clone())?;
            let mut rows = pin!(table.rows(&mut snapshot));
            while let Some(row) = rows.try_next().await? {
                file.add(&row)?;
            }
            files.insert(file_name(holding), file.finish()?);
        }
    }

    let (callmem, tenants) = (env!("CARGO_PKG_VERSION").into(), tenants.iter().map(ToString::to_string).collect());
    let manifest = Manifest { callmem, taken_at, master_keys, tenants, schemas, files };
    manifest.write(folder).map(|()| manifest)
}

/// Leaves out those of calls and packs that came after the store's moment: no erasure would find them once restored.
async fn copy_blobs(
    ports: &Ports,
    store: &mut Transaction,
    tenants: &[Tenant],
    prefix: &Holding,
    folder: &Path,
) -> Result<Listed> {
    let columns = ["tenant", "name", "bytes"].map(String::from);
    let mut file = Writer::create(folder.join(file_name(prefix)), columns.into())?;
    for tenant in tenants {
        let mut names = pin!(ports.blobs.names(tenant, prefix.name));
        while let Some(name) = names.try_next().await? {
            let Some(id) = name.split('/').nth(1).and_then(|id| id.parse::<StagingId>().ok()) else { continue };
            let is_owned = match prefix.name {
                PACKS_PREFIX => is_asset(store, tenant, AssetId(id.0)).await?,
                _ => is_claimed(store, tenant, id).await?,
            };
            if is_owned && let Some(bytes) = ports.blobs.get(tenant, &name).await? {
                file.add(&[Cell::Text(tenant.to_string()), Cell::Text(name), Cell::Bytes(bytes)])?;
            }
        }
    }
    file.finish()
}
