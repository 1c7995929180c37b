//! `master-key`.

use anyhow::{Result, bail};
use callmem_seal::MasterKey;
use callmem_store::Keyring;

use super::open_existing;
use crate::{
    commands::Outcome,
    config::Config,
    output::{Output, stores::Rotated},
};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Wrap every key with a new one in master.key, or with the first in CALLMEM_MASTER_KEY, while others work
    Rotate,
}

impl Command {
    pub async fn run(&self, config: &Config, output: &Output) -> Result<Outcome> {
        let stores = open_existing(config).await?;
        let rotated = rotate(&stores.ports.keys).await;
        stores.close().await;
        output.print(&rotated?)?;
        Ok(Outcome::Done)
    }
}

async fn rotate(keys: &Keyring) -> Result<Rotated> {
    let masters = keys.masters();
    let (rewrapped, all) = (keys.rotate().await?, masters.all());
    if all.len() == 1 {
        bail!("put a new key before the old one in CALLMEM_MASTER_KEY, as NEW,OLD, for every process; then rotate");
    }
    let kept_in = masters.file().map_or("CALLMEM_MASTER_KEY".into(), |file| file.display().to_string());
    Ok(Rotated { master_key: all[0].id(), rewrapped, unused: all[1..].iter().map(MasterKey::id).collect(), kept_in })
}
