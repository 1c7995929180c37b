//! `backup` and `restore`.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Result, anyhow, bail};
use callmem_backup::Backup;
use callmem_deleter::Log;
use callmem_domain::Tenant;
use callmem_runtime::Stores;

use super::{open_existing, reindex};
use crate::{
    app::App,
    commands::{Outcome, working::with_deleter},
    config::Config,
    models::Models,
    output::{Output, stores::Copied},
    venue::Venue,
};

const PAUSE: Duration = Duration::from_millis(50);

#[derive(Debug, clap::Args)]
pub struct Restore {
    /// The backup
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// What `callmem erasures log` printed, as lately as possible
    #[arg(long, value_name = "PATH", num_args = 1..)]
    erasure_log: Vec<PathBuf>,
    /// Go ahead with none, though whoever was erased after the backup comes back
    #[arg(long, conflicts_with = "erasure_log")]
    without_erasure_log: bool,
}

pub async fn take(folder: &Path, config: &Config, output: &Output) -> Result<Outcome> {
    let stores = open_existing(config).await?;
    let taken = callmem_backup::take(&stores, folder).await;
    stores.close().await;
    output.print(&Copied::new("backed_up", &taken?))?;
    output.note("a restore also needs the master key, and the latest `callmem erasures log`; keep both apart from it");
    Ok(Outcome::Done)
}

impl Restore {
    pub async fn run(&self, config: &Config, models: &Models, tenant: &Tenant, output: &Output) -> Result<Outcome> {
        let log = match (&self.erasure_log[..], self.without_erasure_log) {
            ([], true) => None,
            ([], false) => bail!(
                "a restore would bring back whoever was erased after the backup; give --erasure-log with what \
                 `callmem erasures log` printed, or say --without-erasure-log"
            ),
            (files, _) => Some(Log::read(files)?),
        };
        let layout = config.layout()?;
        let backup = Backup::open(&self.folder, layout.given_master_keys()?.as_ref())?;
        if log.as_ref().and_then(Log::taken_at).is_some_and(|taken_at| taken_at < backup.manifest.taken_at) {
            output.note("the erasure log is older than the backup, so it holds no erasure that came after it");
        }
        let stores = Stores::open_to_restore(&layout).await?;
        let restoring = backup.copy_into(&stores).await?;

        let ports = stores.ports.clone();
        let venue = Venue::from(App::upon(stores, config, models, tenant)?);
        let erase_again = async {
            if let Some(log) = &log {
                log.apply(&ports, backup.manifest.taken_at).await?;
            }
            while ports.store.pending_erasures().await? > 0 {
                tokio::time::sleep(PAUSE).await;
            }
            Ok(())
        };
        let unfinished = |cause| anyhow!("{cause}; nothing will use these stores until a restore finishes");
        with_deleter(&venue, output, erase_again).await.map_err(unfinished)?;
        restoring.finish().await?;
        output.print(&Copied::new("restored", &backup.manifest))?;
        if log.is_some() {
            output.note("those are the backup's counts; whatever the erasure log lists has been erased again");
        }

        output.note("the stores can be served from; searches will miss some calls until the index is rebuilt");
        let rebuilt = reindex::see_through(&venue, &ports.store.tenants().await?, output).await;
        venue.close().await;
        rebuilt.map_err(|cause| anyhow!("the index is not whole yet, and `callmem reindex` goes on with it: {cause}"))
    }
}
