use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, Write},
    path::Path,
};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{BackupError, Result, at};

const NAME: &str = "manifest.json";
const FORMAT: u32 = 1;

/// What a backup holds, and what it takes to restore it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    /// The version that made it.
    pub callmem: String,
    pub taken_at: Timestamp,
    /// The ids of those that wrap its keys.
    pub master_keys: Vec<String>,
    pub tenants: Vec<String>,
    /// The version of each database's tables.
    pub(crate) schemas: BTreeMap<String, usize>,
    pub(crate) files: BTreeMap<String, Listed>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Listed {
    pub columns: Vec<String>,
    pub rows: u64,
    pub bytes: u64,
    pub sha256: String,
}

#[derive(Serialize, Deserialize)]
struct Envelope<T> {
    format: u32,
    /// Of `backup`, written without spaces.
    sha256: String,
    backup: T,
}

#[derive(Deserialize)]
struct AnyFormat {
    format: u32,
}

impl Manifest {
    pub fn conversations(&self) -> u64 {
        self.files.get("store.conversations").map_or(0, |listed| listed.rows)
    }

    pub fn bytes(&self) -> u64 {
        self.files.values().map(|listed| listed.bytes).sum()
    }

    pub(crate) fn write(&self, folder: &Path) -> Result<()> {
        let write = || {
            let mut file = File::create_new(folder.join(NAME))?;
            let envelope = Envelope { format: FORMAT, sha256: self.checksum(), backup: self };
            writeln!(file, "{}", serde_json::to_string_pretty(&envelope)?)?;
            file.sync_all()?;
            if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
        };
        write().map_err(at(folder.join(NAME)))
    }

    pub(crate) fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(NAME);
        let json = fs::read(&path).map_err(|cause| match cause.kind() {
            io::ErrorKind::NotFound if folder.is_dir() => BackupError::Unfinished(folder.into()),
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => at(folder)(cause),
            _ => at(&path)(cause),
        })?;
        if serde_json::from_slice(&json).is_ok_and(|AnyFormat { format }| format > FORMAT) {
            return Err(BackupError::Newer);
        }
        let envelope = serde_json::from_slice::<Envelope<Self>>(&json).ok();
        envelope.filter(|it| it.sha256 == it.backup.checksum()).map(|it| it.backup).ok_or(BackupError::Damaged(path))
    }

    fn checksum(&self) -> String {
        format!("{:x}", Sha256::digest(serde_json::to_vec(self).expect("a manifest is plain data")))
    }
}
