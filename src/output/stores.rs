//! What was done to the stores as a whole.

use std::io::{self, Write};

use callmem_backup::Manifest;
use indicatif::HumanBytes;
use jiff::Timestamp;
use serde::Serialize;

use super::{
    Readable,
    text::{count, plain},
};

#[derive(Serialize)]
pub struct Copied {
    status: &'static str,
    taken_at: Timestamp,
    tenants: usize,
    conversations: u64,
    bytes: u64,
    /// Their ids.
    master_keys: Vec<String>,
}

#[derive(Serialize)]
pub struct Reindexed {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tenant: Option<String>,
    /// Conversations and documents.
    pub reindexed: u64,
    pub failed: u64,
}

/// Master keys are named by their ids.
#[derive(Serialize)]
pub struct Rotated {
    pub master_key: String,
    pub rewrapped: u64,
    pub unused: Vec<String>,
    pub kept_in: String,
}

impl Copied {
    pub fn new(status: &'static str, manifest: &Manifest) -> Self {
        Self {
            status,
            taken_at: manifest.taken_at,
            tenants: manifest.tenants.len(),
            conversations: manifest.conversations(),
            bytes: manifest.bytes(),
            master_keys: manifest.master_keys.clone(),
        }
    }
}

impl Readable for Copied {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let (calls, tenants) = (count(self.conversations as usize, "conversation"), count(self.tenants, "tenant"));
        let (done, size, keys) = (self.status.replace('_', " "), HumanBytes(self.bytes), self.master_keys.join(", "));
        writeln!(out, "{done}: {calls} of {tenants} as of {:.0}, {size}, master key {}", self.taken_at, plain(&keys))
    }
}

impl Readable for Reindexed {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let whose = self.tenant.as_ref().map(|tenant| format!(" of {tenant}")).unwrap_or_default();
        writeln!(out, "reindexed the conversations and documents{whose}: {}", self.reindexed)
    }
}

impl Readable for Rotated {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "Rewrapped {} with master key {}.", count(self.rewrapped as usize, "key"), self.master_key)?;
        writeln!(
            out,
            "The stores now need only the first key in {}. Retire the rest ({}), but keep a copy for as long as you \
             keep backups from before now.",
            plain(&self.kept_in),
            self.unused.join(", ")
        )
    }
}
