//! Adding and removing packs.

use std::collections::BTreeMap;

use axum::{
    Extension, Json,
    extract::{Multipart, State, multipart::MultipartRejection},
};
use callmem_http::{
    Access, Caller, Code, Path, Problem,
    models::{AboutPack, StoredPack},
};
use callmem_inference::{
    Engine, Error,
    text::{PACK_FILES, Pack, PackFiles},
};
use callmem_reading::store_pack;
use callmem_runtime::blocking;
use callmem_store::{
    Tx,
    models::{Asset, AssetKind},
};

use super::{
    Lab,
    assets::{begin_asset, destroy_asset},
    invalid,
    overview::describe,
};

const MOST_PACKS: usize = 50;

/// Its `name` is the pack's id.
pub type Stored = Asset<AboutPack>;

pub fn most_bytes() -> u64 {
    PACK_FILES.iter().map(|(_, most)| most).sum()
}

pub fn hash_in(id: &str) -> &str {
    id.rsplit('-').next().unwrap_or_default()
}

/// By its id, or by a name that no other has.
pub async fn find(tx: &mut Tx, wanted: &str) -> Result<Stored, Problem> {
    let mut packs: Vec<Stored> = tx.assets(AssetKind::Pack).await?;
    let is_id = packs.iter().any(|pack| pack.name == wanted);
    packs.retain(|pack| if is_id { pack.name == wanted } else { pack.about.name == wanted });
    if packs.len() > 1 {
        let ids = Vec::from_iter(packs.into_iter().map(|pack| pack.name)).join(", ");
        return Err(Code::Conflict.because(format!("several packs have that name; give one of their ids: {ids}")));
    }
    packs.pop().ok_or_else(|| Code::NotFound.because("no pack has that id or name; `callmem models list` shows them"))
}

/// Adding the same files again changes nothing.
pub async fn add(
    State(lab): State<Lab>,
    Extension(tenant): Caller,
    access: Access,
    form: Result<Multipart, MultipartRejection>,
) -> Result<Json<StoredPack>, Problem> {
    let _bench = lab.bench()?;
    let pack = receive(form.map_err(|rejection| Code::BadRequest.because(rejection))?).await?;
    let id = pack.id().to_owned();
    access.about_object(hash_in(&id));
    let try_loading = move |engine: &Engine| Ok::<_, Error>(Pack::from_files(engine, &pack).map(|_| pack));
    let pack = lab.engine.run(try_loading).await?.map_err(|error| match error {
        Error::Model { .. } | Error::Run(_) => invalid(error),
        _ => Code::ModelUnavailable.because(error),
    })?;
    let about = AboutPack {
        name: pack.name().into(),
        base: pack.base().into(),
        tasks: pack.tasks().map(|(task, _)| task).collect(),
        dataset: pack.dataset().map(Into::into),
        bytes: pack.files().map(|(_, bytes)| bytes.len() as u64).sum(),
    };

    let (mut tx, asset) = begin_asset(&lab.ports, &tenant, (AssetKind::Pack, MOST_PACKS), &id).await?;
    if let Some(asset) = asset {
        store_pack(&lab.ports, &tenant, asset, pack).await?;
        tx.describe_asset(asset, &about).await?;
    }
    let stored = find(&mut tx, &id).await?;
    let added = describe(&mut tx, stored).await?;
    tx.commit().await?;
    Ok(Json(added))
}

pub async fn remove(
    State(Lab { ports, .. }): State<Lab>,
    Extension(tenant): Caller,
    access: Access,
    Path(wanted): Path<String>,
) -> Result<Json<StoredPack>, Problem> {
    let mut tx = ports.store.write_models(&tenant).await?;
    let pack = find(&mut tx, &wanted).await?;
    access.about_object(hash_in(&pack.name));
    if let Some((task, _)) = tx.duties().await?.serving.iter().find(|(_, duty)| duty.pack == pack.name) {
        return Err(Code::Conflict.because(format!("it serves {task}; `callmem models rollback {task}` comes first")));
    }
    let (asset, removed) = (pack.id, describe(&mut tx, pack).await?);
    tx.forget_pack(&removed.id).await?;
    destroy_asset(&ports, tx, asset).await?;
    Ok(Json(removed))
}

/// Parts that are no file of a pack's are passed over, so that a whole folder can be sent.
async fn receive(mut form: Multipart) -> Result<PackFiles, Problem> {
    let (mut files, malformed) = (BTreeMap::new(), |error| Code::BadRequest.because(error));
    while let Some(part) = form.next_field().await.map_err(malformed)? {
        if let Some(&(name, _)) = PACK_FILES.iter().find(|(name, _)| part.name() == Some(name)) {
            files.insert(name, Vec::from(part.bytes().await.map_err(malformed)?).into());
        }
    }
    blocking(move || PackFiles::from_files("uploaded pack".into(), files)).await?.map_err(invalid)
}
