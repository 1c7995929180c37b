//! The files of the embedded adapters.

use std::{fs, io, path::Path};

use callmem_seal::MasterKeys;

use super::{Layout, OpenError};

pub const MASTER_KEY: &str = "master.key";
pub const KEYS: &str = "keys.db";
pub const INDEX: &str = "index.db";
pub const STORE: &str = "store.db";
pub const AUDIT: &str = "audit.db";
pub const BUS: &str = "bus.db";
pub const BLOBS: &str = "blobs";
pub const WORKERS_LOCK: &str = "workers.lock";

impl Layout {
    /// Whether anything may ever have been stored.
    pub fn exists(&self) -> Result<bool, OpenError> {
        let may_exist = |folder: &Path, name| !matches!(folder.join(name).try_exists(), Ok(false));
        Ok(self.is_shared()
            || self.path("").map(|it| [MASTER_KEY, KEYS, STORE].iter().any(|name| may_exist(&it, name)))?)
    }

    pub(super) fn make_folder(&self) -> Result<(), OpenError> {
        let folder = self.path("")?;
        // The blobs' own too, as the user may have made the data folder, for all to read.
        let deepest = if self.blobs.url.is_none() { folder.join(BLOBS) } else { folder.clone() };
        create_private(&deepest).map_err(|cause| OpenError::Folder { folder, cause })
    }

    /// Making a lost file anew would hide everything stored.
    pub(super) fn refuse_lost_files(&self) -> Result<(), OpenError> {
        // They are made in this order, and looked for in the other, so that one which another process is about to
        // make is not taken for lost.
        let were_all_made = has_content(&self.path(AUDIT)?) || has_content(&self.path(BUS)?);
        let made = [KEYS, INDEX, STORE].into_iter().filter(|&name| name != INDEX || self.index.url.is_none());
        let made = made.map(|name| self.path(name)).collect::<Result<Vec<_>, _>>()?;
        let mut expected = made.into_iter().rev().skip_while(|file| !were_all_made && !has_content(file));
        let lost = expected.find(|file| !has_content(file));
        match lost {
            Some(file) if file.ends_with(INDEX) => Err(OpenError::NoIndex(file)),
            Some(file) => Err(OpenError::Missing(file)),
            None => Ok(()),
        }
    }

    pub(super) fn master_keys(&self) -> Result<MasterKeys, OpenError> {
        // Looked at first, since another process makes the key before the database.
        let in_use = self.path(KEYS).is_ok_and(|file| has_content(&file));
        match self.given_master_keys()? {
            Some(keys) => Ok(keys),
            None if in_use => Err(OpenError::NoMasterKey(self.path(MASTER_KEY)?)),
            None => Ok(MasterKeys::create(&self.path(MASTER_KEY)?)?),
        }
    }

    /// Those of the settings or the folder. It makes none.
    pub fn given_master_keys(&self) -> Result<Option<MasterKeys>, OpenError> {
        if self.master.is_some() || self.is_shared() {
            return Ok(self.master.clone());
        }
        Ok(MasterKeys::read(&self.path(MASTER_KEY)?)?)
    }

    /// Whether the embedded index is still there, though another has taken its place.
    pub fn has_abandoned_index(&self) -> bool {
        !self.is_shared() && self.index.url.is_some() && self.path(INDEX).is_ok_and(|file| file.exists())
    }

    /// Whether any process is working on the folder.
    pub(super) fn has_workers(&self) -> bool {
        let lock = self.path(WORKERS_LOCK).ok().filter(|_| !self.is_shared()).and_then(|it| fs::File::open(it).ok());
        lock.is_some_and(|lock| lock.try_lock().is_err())
    }
}

pub fn has_content(file: &Path) -> bool {
    file.metadata().is_ok_and(|file| file.len() > 0)
}

/// A folder that only this user can read, with any above it that are missing.
pub fn create_private(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}
