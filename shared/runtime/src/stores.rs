//! Opens each port on the adapter that the settings name, or else on the embedded one.

mod folder;
mod layout;
mod upkeep;

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use callmem_blobs::{BlobError, Blobs};
use callmem_bus::{Bus, BusError, SqliteBus};
use callmem_index::{Index, IndexError, PgvectorIndex, SqliteIndex};
use callmem_seal::{MasterKey, MasterKeyError};
use callmem_sql::{Database, Durability};
use callmem_store::{Keyring, Store, StoreError, audit::AuditLog, registry::Place};
pub use folder::create_private;
pub use layout::{BlobSettings, Hidden, IndexSettings, Layout, StoreSettings};

use self::folder::{AUDIT, BLOBS, BUS, INDEX, KEYS, STORE, WORKERS_LOCK};
use crate::{Audit, Failure, Ports, blocking};

/// Also how long a command waits for the work that another had in hand when it was killed.
const LEASE: Duration = Duration::from_secs(15);

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("{0}")]
    Settings(&'static str),
    #[error("cannot use {} as the data folder: {cause}; name another with --data", folder.display())]
    Folder { folder: PathBuf, cause: io::Error },
    #[error("{} is missing or empty, and the rest of the data folder needs it; restore it from a backup", .0.display())]
    Missing(PathBuf),
    #[error("{} is missing or empty; `callmem reindex` makes it anew", .0.display())]
    NoIndex(PathBuf),
    #[error("the store has conversations, but its keys are not there; check store.keys_url")]
    NoKeys,
    #[error("a restore of these stores is under way or was cut short; wait for it, or run `callmem restore` again")]
    Restoring,
    #[error("{} is missing; restore it from a backup, or set CALLMEM_MASTER_KEY", .0.display())]
    NoMasterKey(PathBuf),
    #[error(transparent)]
    MasterKey(#[from] MasterKeyError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Index(#[from] IndexError),
    #[error("{0}; bus.db alone can simply be deleted")]
    LocalBus(BusError),
    #[error(transparent)]
    Bus(#[from] BusError),
    #[error(transparent)]
    Blobs(#[from] BlobError),
}

pub struct Stores {
    pub ports: Ports,
    /// Those of the ports that are on SQL.
    pub databases: Vec<(Place, Database)>,
    layout: Layout,
    /// The bus, if it is the embedded one.
    local_bus: Option<SqliteBus>,
}

/// Says to other processes, for as long as it is kept, that this one may have uploads and messages in hand.
#[must_use]
pub struct Presence {
    _lock: Option<fs::File>,
}

impl Stores {
    /// Creates whatever is not there yet, and brings each database up to date.
    pub async fn open(layout: &Layout) -> Result<Self, OpenError> {
        let stores = Self::open_to_restore(layout).await?;
        let Ports { store, keys, .. } = &stores.ports;
        let is_keyless = async || keys.masters_in_use().await.map(|in_use| in_use.is_empty());
        if store.is_being_restored().await? {
            Err(OpenError::Restoring)
        // Asked again, since another process may have just made the first of both.
        } else if is_keyless().await? && !store.tenants().await?.is_empty() && is_keyless().await? {
            Err(OpenError::NoKeys)
        } else {
            Ok(stores)
        }
    }

    /// The same, even if they hold half a restore.
    pub async fn open_to_restore(layout: &Layout) -> Result<Self, OpenError> {
        layout.check()?;
        if !layout.is_shared() {
            layout.make_folder()?;
            layout.refuse_lost_files()?;
        }
        // The store can announce again whatever the bus forgets.
        Self::connect(layout, Durability::PowerLoss, Durability::ProcessDeath).await
    }

    /// Stores for one command. Their master key is only ever in memory, so what a crash leaves is unreadable.
    pub async fn scratch(folder: &Path) -> Result<Self, OpenError> {
        let layout = Layout { master: Some(MasterKey::generate().into()), ..Layout::in_folder(folder) };
        Self::connect(&layout, Durability::Nothing, Durability::Nothing).await
    }

    /// Joins the processes that work on this folder. If there are none, whatever is in hand was left by a dead one:
    /// its messages are then freed without waiting for their leases, and `clear_up` runs before anyone else can join.
    ///
    /// Nobody can tell who else is working on a shared store, so there nothing is cleared up.
    pub async fn join(&self, clear_up: impl Future<Output = Result<(), Failure>>) -> Result<Presence, Failure> {
        if self.layout.is_shared() {
            // With a key made they are no longer empty, so no restore begins under this process.
            self.ports.keys.signer().await?;
            return Ok(Presence { _lock: None });
        }
        let path = self.layout.path(WORKERS_LOCK).map_err(Failure::permanent)?;
        let failed = |cause| Failure::Outage(format!("cannot lock {}: {cause}", path.display()));
        let lock =
            fs::File::options().create(true).truncate(false).read(true).write(true).open(&path).map_err(failed)?;
        if lock.try_lock().is_ok() {
            if let Some(bus) = &self.local_bus {
                bus.end_leases().await?;
            }
            clear_up.await?;
            lock.unlock().map_err(failed)?;
        }
        blocking(move || lock.lock_shared().map(|()| Presence { _lock: Some(lock) })).await?.map_err(failed)
    }

    /// Whether any process is known to be working on them.
    pub fn is_in_use(&self) -> bool {
        self.layout.has_workers()
    }

    /// How many of a process's handlers can usefully write at once. SQLite takes one at a time.
    pub fn writers(&self) -> usize {
        if self.layout.is_shared() { (self.layout.store.connections as usize / 2).max(1) } else { 1 }
    }

    pub async fn close(&self) {
        for (_, database) in &self.databases {
            database.close().await;
        }
    }

    async fn connect(layout: &Layout, data: Durability, events: Durability) -> Result<Self, OpenError> {
        let StoreSettings { url, keys_url, .. } = &layout.store;
        let keys = layout.database(keys_url.as_ref().or(url.as_ref()), KEYS, data)?;
        let keys = Keyring::open(&keys, layout.master_keys()?).await?;
        let (index, index_database) = open_index(layout, data).await?;
        let store = Store::open(&layout.database(url.as_ref(), STORE, data)?).await?;
        let (bus, local_bus) = open_bus(layout, events).await?;
        let blobs = match &layout.blobs.url {
            Some(url) => Blobs::in_bucket(url).await?,
            None => Blobs::in_folder(&layout.path(BLOBS)?, data == Durability::PowerLoss)?,
        };
        let audit = AuditLog::open(&layout.database(url.as_ref(), AUDIT, data)?, keys.clone()).await?;
        let mut databases = vec![(Place::Keys, keys.database().clone()), (Place::Store, store.database().clone())];
        databases.push((Place::Audit, audit.database().clone()));
        databases.extend(index_database.map(|database| (Place::Index, database)));
        databases.extend(local_bus.iter().map(|bus| (Place::Bus, bus.database().clone())));
        let ports = Ports { bus, store, keys, index, blobs, audit: Audit::new(audit), progress: Arc::default() };
        Ok(Self { ports, databases, layout: layout.clone(), local_bus })
    }
}

async fn open_bus(layout: &Layout, durability: Durability) -> Result<(Arc<dyn Bus>, Option<SqliteBus>), OpenError> {
    if let Some(broker) = layout.bus.connect().await? {
        return Ok((broker, None));
    }
    layout.make_folder()?;
    let bus = SqliteBus::open(layout.path(BUS)?, durability, LEASE).await.map_err(OpenError::LocalBus)?;
    Ok((Arc::new(bus.clone()), Some(bus)))
}

async fn open_index(layout: &Layout, durability: Durability) -> Result<(Arc<dyn Index>, Option<Database>), OpenError> {
    match &layout.index.url {
        None => {
            let index = SqliteIndex::open(layout.path(INDEX)?, durability).await?;
            Ok((Arc::new(index.clone()), Some(index.database().clone())))
        }
        Some(url) if url.is_postgres() => {
            let index = PgvectorIndex::open(&layout.database(Some(url), INDEX, durability)?).await?;
            Ok((Arc::new(index.clone()), Some(index.database().clone())))
        }
        Some(Hidden(url)) if !url.starts_with("http") => {
            Err(OpenError::Settings("index.url must begin with postgres://, http:// or https://"))
        }
        #[cfg(feature = "qdrant")]
        Some(Hidden(url)) => {
            let api_key = layout.index.api_key.as_ref().map(|Hidden(key)| key.trim());
            Ok((Arc::new(callmem_index::QdrantIndex::open(url, api_key).await?), None))
        }
        #[cfg(not(feature = "qdrant"))]
        Some(_) => Err(OpenError::Settings("this callmem was built without Qdrant; build it with `--features qdrant`")),
    }
}
