//! `reindex`.

use std::time::Duration;

use anyhow::Result;
use callmem_domain::{Goal, Tenant};
use callmem_http::{Client, reindex::Reindex};
use callmem_runtime::Stores;

use super::refuse_if_absent;
use crate::{
    app::{App, Role},
    args::not_remote,
    commands::{Outcome, working::beside},
    config::Config,
    models::Models,
    output::{Output, stores::Reindexed},
    venue::Venue,
};

const PAUSE: Duration = Duration::from_millis(250);

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Every tenant's, as after a change of index or embedder
    #[arg(long)]
    all_tenants: bool,
    /// Begin again, where one that was interrupted would otherwise go on
    #[arg(long)]
    restart: bool,
}

impl Args {
    pub async fn run(&self, config: &Config, models: &Models, tenant: &Tenant, output: &Output) -> Result<Outcome> {
        let (venue, tenants) = match &config.remote {
            Some(_) if self.all_tenants => return Err(not_remote("--all-tenants reaches beyond any key")),
            Some((url, named)) => (Venue::server(url, named.as_ref(), Goal::Memory)?, vec![tenant.clone()]),
            None => {
                refuse_if_absent(config)?;
                let is_new = Stores::replace_index_file(&config.layout()?).await?;
                let app = App::open(config, models, tenant).await?;
                let all = app.ports().store.tenants().await?;
                (app.into(), if self.all_tenants || is_new { all } else { vec![tenant.clone()] })
            }
        };
        for tenant in &tenants {
            client_of(&venue, tenant).reindex(Reindex { restart: self.restart }).await?;
        }
        let outcome = see_through(&venue, &tenants, output).await;
        venue.close().await;
        outcome
    }
}

/// Works on these tenants' rebuilds until they have ended.
pub async fn see_through(venue: &Venue, tenants: &[Tenant], output: &Output) -> Result<Outcome> {
    let wait = async {
        let mut outcome = Outcome::Done;
        for tenant in tenants {
            let client = client_of(venue, tenant);
            let ended = loop {
                match client.reindexing().await? {
                    so_far if so_far.running => tokio::time::sleep(PAUSE).await,
                    ended => break ended,
                }
            };
            let tenant = venue.app.as_ref().map(|_| tenant.to_string());
            output.print(&Reindexed { tenant, reindexed: ended.begun, failed: ended.failed })?;
            if ended.failed > 0 {
                output.error("some of it could not be indexed; run this again with CALLMEM_LOG=info to see why");
                outcome = Outcome::Failed;
            }
        }
        Ok(outcome)
    };
    beside(&[Role::Indexer], venue, output, wait).await
}

/// On a server, the key decides the tenant.
fn client_of(venue: &Venue, tenant: &Tenant) -> Client {
    if venue.app.is_some() { venue.client.for_tenant(tenant.clone()) } else { venue.client.clone() }
}
