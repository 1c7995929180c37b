//! Tenants' packs: sealed in the blobs, where every extractor finds them, and loaded as they are needed.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use callmem_domain::{AssetId, RecordType, Tenant};
use callmem_inference::{
    Engine, Error,
    text::{PACK_FILES, Pack, PackFiles},
};
use callmem_runtime::{Failure, Model, Ports, blocking};
use callmem_store::{KeyName, StoreError, models::Duty, registry::PACKS_PREFIX};
use tokio::sync::OnceCell;

use crate::TaskPack;

/// The `threshold` and `sure` that the settings give a task, whichever pack does it.
pub type Levels = BTreeMap<RecordType, (Option<f32>, Option<f32>)>;

type Slot = Arc<OnceCell<TaskPack>>;

/// The packs that were used last. One that is dropped from it lasts until the calls in its hands are read.
#[derive(Clone)]
pub struct Shelf {
    engine: Model<Engine>,
    levels: Arc<Levels>,
    room: usize,
    at_once: usize,
    loaded: Arc<Mutex<VecDeque<(AssetId, Slot)>>>,
}

impl Shelf {
    /// It keeps `room` packs, each of which may have `at_once` calls in hand.
    pub fn new(engine: Model<Engine>, levels: Levels, room: usize, at_once: usize) -> Self {
        Self { engine, levels: Arc::new(levels), room, at_once, loaded: Arc::default() }
    }

    /// Each pack that has some of these duties, set to do them. Only an outage is an error: any other fault is the
    /// pack's own, and shows when it reads.
    pub async fn packs(
        &self,
        (ports, tenant): (&Ports, &Tenant),
        duties: &BTreeMap<RecordType, Duty>,
        patience: Duration,
    ) -> Result<Vec<TaskPack>, Failure> {
        let mut by_pack: BTreeMap<_, Vec<_>> = BTreeMap::new();
        duties.iter().for_each(|(&task, duty)| by_pack.entry((&duty.pack, duty.asset)).or_default().push(task));
        let mut packs = Vec::new();
        for ((id, asset), tasks) in by_pack {
            packs.push(self.pack((ports, tenant), (id, asset), tasks, patience).await?);
        }
        Ok(packs)
    }

    pub async fn pack(
        &self,
        (ports, tenant): (&Ports, &Tenant),
        (id, asset): (&str, AssetId),
        tasks: Vec<RecordType>,
        patience: Duration,
    ) -> Result<TaskPack, Failure> {
        let of = |model| TaskPack::new(Vec::new(), model, patience, self.at_once);
        let load = async || {
            let (files, levels) = (fetch_pack(ports, tenant, id, asset).await?, self.levels.clone());
            Ok(of(self.engine.then(move |engine| load(engine, &files, &levels))))
        };
        let pack = match self.slot(asset).get_or_try_init(load).await {
            Ok(pack) => pack.clone(),
            Err(Failure::Permanent(cause)) => of(Model::new(move || Err(cause.clone()))),
            Err(failure) => return Err(failure),
        };
        Ok(pack.doing(tasks, patience))
    }

    fn slot(&self, asset: AssetId) -> Slot {
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        let at = loaded.iter().position(|(other, _)| *other == asset);
        let (_, slot) = at.and_then(|at| loaded.remove(at)).unwrap_or((asset, Slot::default()));
        loaded.push_front((asset, slot.clone()));
        loaded.truncate(self.room);
        slot
    }
}

/// A tenant's pack is used only where its own gate allows, so the trainer's has no say.
fn load(engine: &Engine, files: &PackFiles, levels: &Levels) -> Result<Pack, Error> {
    let mut pack = Pack::from_files(engine, files)?;
    pack.pass_gate();
    for task in pack.tasks() {
        levels.get(&task).map_or(Ok(()), |&(threshold, sure)| pack.set_thresholds(task, threshold, sure))?;
    }
    Ok(pack)
}

/// Only while a transaction holds the asset's row.
pub async fn store_pack(ports: &Ports, tenant: &Tenant, asset: AssetId, pack: PackFiles) -> Result<(), Failure> {
    let key = ports.keys.get_or_create(tenant, KeyName::Asset(asset)).await?;
    let seal = move || {
        let files = pack.files().map(|(file, bytes)| (blob(asset, file), bytes));
        Vec::from_iter(files.map(|(name, bytes)| (key.seal(&name, bytes), name)))
    };
    for (sealed, name) in blocking(seal).await? {
        ports.blobs.put(tenant, &name, sealed).await?;
    }
    Ok(())
}

pub async fn fetch_pack(ports: &Ports, tenant: &Tenant, id: &str, asset: AssetId) -> Result<PackFiles, Failure> {
    let damaged = format!("the stored files of {id} are missing or damaged; remove it, and add it again");
    let key = match ports.keys.get(tenant, KeyName::Asset(asset)).await {
        Err(StoreError::Missing(_)) => return Err(Failure::Permanent(damaged)),
        key => key?,
    };
    let mut sealed = Vec::new();
    for (file, _) in PACK_FILES {
        sealed.extend(ports.blobs.get(tenant, &blob(asset, file)).await?.map(|bytes| (file, bytes)));
    }
    let id = id.to_owned();
    let open = move || {
        let open = |(file, bytes): (_, Vec<u8>)| Some((file, key.open(&blob(asset, file), &bytes).ok()?.into()));
        let files = sealed.into_iter().map(open).collect::<Option<_>>()?;
        PackFiles::from_files(id.clone(), files).ok().filter(|pack| pack.id() == id)
    };
    blocking(open).await?.ok_or(Failure::Permanent(damaged))
}

fn blob(asset: AssetId, file: &str) -> String {
    format!("{PACKS_PREFIX}/{asset}/{file}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pack_that_was_used_longest_ago_makes_room() {
        let shelf = Shelf::new(Model::new(|| Err("unused")), Levels::new(), 2, 1);
        let slot = |number| shelf.slot(AssetId([number; 16]));
        let (first, second) = (slot(1), slot(2));
        assert!(Arc::ptr_eq(&first, &slot(1)));
        slot(3);
        assert!(Arc::ptr_eq(&first, &slot(1)) && !Arc::ptr_eq(&second, &slot(2)));
    }
}
