//! What packs and reference sets share: each is an asset, with a row, a key and perhaps blobs.

use callmem_domain::{AssetId, Tenant};
use callmem_http::{Code, Problem};
use callmem_runtime::Ports;
use callmem_store::{
    KeyName, Tx,
    models::{Asset, AssetKind},
    registry::PACKS_PREFIX,
};

/// The transaction in which to make an asset, with its id unless one of that name is whole already.
pub async fn begin_asset(
    ports: &Ports,
    tenant: &Tenant,
    (kind, most): (AssetKind, usize),
    name: &str,
) -> Result<(Tx, Option<AssetId>), Problem> {
    let mut committed = None;
    loop {
        let mut tx = ports.store.write_models(tenant).await?;
        let whole: Vec<Asset<serde::de::IgnoredAny>> = tx.assets(kind).await?;
        if whole.iter().any(|asset| asset.name == name) {
            return Ok((tx, None));
        } else if whole.len() >= most {
            return Err(Code::Conflict.because(format!("a tenant can have at most {most} of these; remove one")));
        }
        // Another id than before means that an erasure came in between.
        let asset = tx.reserve_asset(kind, name).await?;
        if committed.replace(asset) == Some(asset) {
            return Ok((tx, Some(asset)));
        }
        tx.commit().await?;
    }
}

/// The row goes last, so that removing it again finishes what a crash left.
pub async fn destroy_asset(ports: &Ports, mut tx: Tx, asset: AssetId) -> Result<(), Problem> {
    ports.keys.destroy(tx.tenant(), KeyName::Asset(asset)).await?;
    ports.blobs.remove_all(tx.tenant(), &format!("{PACKS_PREFIX}/{asset}")).await?;
    tx.remove_asset(asset).await?;
    Ok(tx.commit().await?)
}
