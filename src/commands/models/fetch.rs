//! Fills the model cache, for a machine that has no network.

use anyhow::Result;
use callmem_domain::Tenant;
use callmem_inference::text::Pack;
use callmem_reading::fetch_pack;
use callmem_runtime::Stores;
use callmem_store::models::{Asset, AssetKind};
use serde::de::IgnoredAny;

use crate::{
    args::not_remote,
    commands::{Outcome, doctor},
    config::Config,
    models::Models,
    output::{Check, Output},
};

pub async fn run(config: &Config, models: &Models, tenant: &Tenant, output: &Output) -> Result<Outcome> {
    if config.remote.is_some() {
        return Err(not_remote("this command fills the cache of this machine"));
    }
    let mut outcome = Outcome::Done;
    let mut report = |check: &str, result| {
        let check = Check::of(check, result);
        outcome = outcome.max(if check.ok { Outcome::Done } else { Outcome::Failed });
        output.print(&check)
    };
    if doctor::load_models(config, models, &mut report).await? && config.layout()?.exists()? {
        let stores = Stores::open(&config.layout()?).await?;
        let packs: Vec<Asset<IgnoredAny>> = stores.ports.store.read(tenant).await?.assets(AssetKind::Pack).await?;
        for Asset { name, id, .. } in packs {
            let load = async {
                let files = fetch_pack(&stores.ports, tenant, &name, id).await?;
                models.engine.run(move |engine| Pack::from_files(engine, &files).map(drop)).await?;
                Ok(format!("{name} loads"))
            };
            report("pack", load.await)?;
        }
        stores.close().await;
    }
    if outcome == Outcome::Done {
        output.remark("Copy the cache to the other machine, and set HF_HUB_OFFLINE=1 there.")?;
    }
    Ok(outcome)
}
