//! The erasure log: what was erased and who is held, to be kept apart from backups and applied to any that is restored.
//!
//! It is JSON Lines of keyed hashes, between a heading and a signature.

mod apply;
mod write;

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use callmem_domain::erasure::ErasureScope;
use callmem_runtime::Failure;
use callmem_seal::PublicKey;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use write::of_tenant;

const FORMAT: u32 = 1;

/// One line of the erasure log.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "ErasureLogLine")]
pub enum Entry {
    Log(Heading),
    /// What follows is this tenant's.
    Tenant(String),
    /// The names that follow are this erasure's.
    Erasure {
        id: String,
        scope: ErasureScope,
        requested_at: Timestamp,
        erased_at: Timestamp,
    },
    /// Keyed hashes of one kind, each with its last revision, or 0.
    Covered {
        kind: String,
        names: Vec<(String, u32)>,
    },
    /// Conversations that an erased customer once had, and that were assigned to somebody else in time.
    Moved(Vec<String>),
    /// Days, by kind.
    Retention(BTreeMap<String, u32>),
    /// API keys, by id.
    Revoked(Vec<String>),
    /// An erasure that waits for a hold, or was declined.
    Waiting {
        is_declined: bool,
        id: String,
        scope: ErasureScope,
        subject: Option<String>,
        requested_at: Timestamp,
    },
    Hold {
        customer: String,
        placed_at: Timestamp,
        released_at: Option<Timestamp>,
    },
    /// Of all the lines before it. A log that was cut short has none.
    Signature(String),
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "ErasureLogHeading")]
pub struct Heading {
    format: u32,
    /// The installation's.
    public_key: String,
    taken_at: Timestamp,
    /// Otherwise it is of the one tenant that it names.
    of_all_tenants: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum LogError {
    #[error("the erasure log {}: {cause}", file.display())]
    File { file: PathBuf, cause: String },
    #[error("the erasure log is another installation's")]
    Foreign,
    #[error("no erasure log given covers the tenant {0}")]
    Uncovered(String),
    #[error("the erasure log has a malformed {0}")]
    Malformed(&'static str),
    #[error(transparent)]
    Store(#[from] Failure),
}

/// One or more logs whose signatures fit.
#[derive(Debug)]
pub struct Log {
    headings: Vec<Heading>,
    entries: Vec<Entry>,
}

/// What is signed. Each line is written anew, so that its spacing and its ending do not count.
#[derive(Default)]
struct Digest(blake3::Hasher);

impl Digest {
    fn add(&mut self, entry: &Entry) {
        serde_json::to_writer(&mut self.0, entry).expect("an entry is plain data");
    }

    fn message(&self) -> String {
        format!("callmem erasure log {}", self.0.finalize())
    }
}

impl Log {
    pub fn read(files: &[PathBuf]) -> Result<Self, LogError> {
        let mut log = Self { headings: Vec::new(), entries: Vec::new() };
        for file in files {
            log.add_file(file).map_err(|cause| LogError::File { file: file.clone(), cause })?;
        }
        Ok(log)
    }

    /// When the latest of them was taken. An erasure after that is not in it.
    pub fn taken_at(&self) -> Option<Timestamp> {
        self.headings.iter().map(|heading| heading.taken_at).max()
    }

    fn add_file(&mut self, file: &Path) -> Result<(), String> {
        let bytes = fs::read(file).map_err(|cause| cause.to_string())?;
        self.add(&callmem_formats::decode(&bytes).map_err(|cause| cause.to_string())?)
    }

    /// Several logs may follow each other.
    fn add(&mut self, text: &str) -> Result<(), String> {
        let (known, mut open) = (self.headings.len(), None::<(Heading, Digest)>);
        for (number, entry) in (1..).zip(serde_json::Deserializer::from_str(text).into_iter::<Entry>()) {
            let entry = entry.map_err(|cause| format!("line {} is not one of an erasure log", cause.line()))?;
            match (&entry, open.take()) {
                (Entry::Log(heading), None) if heading.format > FORMAT => {
                    return Err(format!("it is of format {}; upgrade callmem", heading.format));
                }
                (Entry::Log(heading), None) => open = Some((heading.clone(), Digest::default())),
                (Entry::Signature(signature), Some((heading, digest))) => {
                    let key = heading.public_key.parse::<PublicKey>();
                    if !key.is_ok_and(|key| key.has_signed(digest.message().as_bytes(), signature)) {
                        return Err("it was changed after it was signed".into());
                    }
                    self.headings.push(heading);
                }
                (Entry::Log(_), Some(_)) | (_, None) => return Err(format!("entry {number} is out of place")),
                (_, under_way) => open = under_way,
            }
            open.iter_mut().for_each(|(_, digest)| digest.add(&entry));
            self.entries.push(entry);
        }
        if open.is_some() || self.headings.len() == known {
            Err("it is empty, or was cut short".into())
        } else {
            Ok(())
        }
    }
}
