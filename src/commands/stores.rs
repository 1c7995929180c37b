//! The commands that act on the stores as a whole, and so open them themselves.

mod backup;
mod master_key;
mod reindex;

use std::path::PathBuf;

use anyhow::{Result, bail};
use callmem_domain::Tenant;
use callmem_runtime::Stores;

use super::Outcome;
use crate::{args::not_remote, config::Config, models::Models, output::Output};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Bring the stores up to date, and exit
    Migrate,
    /// Copy every tenant's data, still sealed, into a new folder
    Backup {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Fill empty stores from a backup, and erase from them what has been erased since
    Restore(backup::Restore),
    /// Rebuild the index from the store
    Reindex(reindex::Args),
    /// Change the key that wraps all others
    #[command(subcommand)]
    MasterKey(master_key::Command),
}

impl Command {
    pub async fn run(&self, config: &Config, models: &Models, tenant: &Tenant, output: &Output) -> Result<Outcome> {
        match self {
            Self::Reindex(reindex) => reindex.run(config, models, tenant, output).await,
            _ if config.remote.is_some() => Err(not_remote("this command acts on the stores themselves")),
            Self::Migrate => {
                Stores::open(&config.layout()?).await?.close().await;
                output.note("the stores are up to date");
                Ok(Outcome::Done)
            }
            Self::Backup { folder } => backup::take(folder, config, output).await,
            Self::Restore(restore) => restore.run(config, models, tenant, output).await,
            Self::MasterKey(command) => command.run(config, output).await,
        }
    }
}

/// It makes no data folder, since the path may be mistyped.
async fn open_existing(config: &Config) -> Result<Stores> {
    refuse_if_absent(config)?;
    Ok(Stores::open(&config.layout()?).await?)
}

fn refuse_if_absent(config: &Config) -> Result<()> {
    if !config.layout()?.exists()? {
        bail!("nothing has been ingested into {}", config.data_folder()?.display());
    }
    Ok(())
}
