//! `doctor`: tries everything that `ingest` needs, and says what to do about whatever does not work.

use std::{io, sync::Arc};

use anyhow::{Result, bail};
use callmem_domain::{Goal, LlmTier, RecordType, Status, Tenant};
use callmem_extraction::Extractor;
use callmem_inference::text::Pack;
use callmem_runtime::{Failure, Stores};
use callmem_writer::{Desk, Finding};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::Outcome;
use crate::{
    config::Config,
    models::Models,
    output::{Check, Output},
    venue::Venue,
};

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Checks {
    pub checks: Vec<Check>,
}

impl Check {
    pub fn of(check: &str, result: Result<String>) -> Self {
        Self { check: check.into(), ok: result.is_ok(), detail: result.unwrap_or_else(|error| error.to_string()) }
    }
}

pub async fn run(config: &Config, models: &Models, tenant: &Tenant, output: &Output) -> Result<Outcome> {
    let mut outcome = Outcome::Done;
    let print = |check: Check| {
        if !check.ok {
            outcome = Outcome::Failed;
        }
        output.print(&check)
    };
    match &config.remote {
        Some((url, tenant)) => {
            let Checks { checks } = Venue::server(url, tenant.as_ref(), Goal::Memory)?.client.get("/v1/doctor").await?;
            checks.into_iter().try_for_each(print)?;
        }
        None => examine(config, models, tenant, print).await?,
    }
    Ok(outcome)
}

pub async fn examine(
    config: &Config,
    models: &Models,
    tenant: &Tenant,
    mut found: impl FnMut(Check) -> io::Result<()>,
) -> Result<()> {
    let mut report = |check: &str, result| found(Check::of(check, result));

    report("settings", config.recipe().and(config.ladder.task_timeout()).map(|_| "valid".into()))?;
    report("llm", tiers(config, tenant))?;
    let stores = match open(config).await {
        Ok((folder, stores)) => {
            report("data", integrity(&stores).await.map(|()| folder))?;
            report("work", work(&stores, tenant).await)?;
            if config.layout()?.is_shared() {
                report("wall", wall(&stores).await)?;
            }
            Some(stores)
        }
        Err(error) => report("data", Err(error)).map(|()| None)?,
    };

    let has_runtime = load_models(config, models, &mut report).await?;
    if let Some(stores) = stores {
        if has_runtime && let Some(found) = index(&stores, config, models, tenant).await.transpose() {
            report("index", found)?;
        }
        stores.close().await;
    }
    Ok(())
}

/// Reports on the runtime and on each model, fetching what is missing. Says whether there is a runtime.
pub async fn load_models(
    config: &Config,
    models: &Models,
    mut report: impl FnMut(&str, Result<String>) -> io::Result<()>,
) -> io::Result<bool> {
    let engine = models.engine.get().await.map_err(anyhow::Error::from);
    let has_runtime = engine.is_ok();
    let places = engine
        .map(|it| format!("{}; {} threads; cache {}", it.runtime_path().display(), it.threads(), it.cache().display()));
    report("runtime", places)?;
    if has_runtime {
        let pack = config.pack.as_ref().map_or("the built-in pack".into(), |folder| folder.display().to_string());
        report("pack", sound(models.pack.get().await, RecordType::BUILT_IN, &pack))?;
        for (tasks, pack) in &models.task_packs {
            report("pack", sound(pack.get().await, tasks, &format!("the pack for {}", listed(tasks))))?;
        }
        report("embedder", passed(models.embedder.get().await, "the built-in embedder"))?;
        report("reranker", passed(models.reranker.get().await, "the built-in reranker"))?;
        report("speech", passed(models.whisper.get().await, &config.speech.model.to_string()))?;
    }
    Ok(has_runtime)
}

async fn wall(stores: &Stores) -> Result<String> {
    for (place, database) in &stores.databases {
        if database.bypasses_wall().await? {
            bail!("the {place:?} database's role bypasses row-level security; use one without SUPERUSER or BYPASSRLS");
        }
    }
    Ok("row-level security keeps tenants apart".into())
}

/// Nothing, if the tenant has no calls to look for.
async fn index(stores: &Stores, config: &Config, models: &Models, tenant: &Tenant) -> Result<Option<String>> {
    const MEND: &str = "`callmem reindex --all-tenants` mends it";
    if config.layout()?.has_abandoned_index() {
        bail!("index.url is set, so no erasure reaches the index.db in the data folder; {MEND}");
    }
    let (Models { embedder, pack, .. }, rules) = (models.clone(), Extractor::new(&config.recipe()?.extraction)?);
    match (Desk { ports: stores.ports.clone(), embedder, pack, rules }).probe_index(tenant).await? {
        Finding::NoCalls => Ok(None),
        Finding::Sound => Ok(Some("a sample of calls is there, as this embedder would put it".into())),
        Finding::Rebuilding => Ok(Some("it is being rebuilt; if no indexer is running, run `callmem reindex`".into())),
        Finding::LacksCalls => bail!("it lacks calls that the store has; {MEND}"),
        Finding::OfAnotherEmbedder => bail!("it was made by another embedder; {MEND}"),
    }
}

/// Nothing is sent to them: a call would cost money.
fn tiers(config: &Config, tenant: &Tenant) -> Result<String> {
    let gateway = config.gateway()?;
    let describe = |&tier| match gateway.model(tenant, tier) {
        Ok(model) => format!("{tier} is {model}"),
        Err(why) => why.to_string(),
    };
    Ok(LlmTier::VARIANTS.iter().map(describe).collect::<Vec<_>>().join("; "))
}

fn sound(loaded: Result<Arc<Pack>, Failure>, tasks: &[RecordType], name: &str) -> Result<String> {
    let failed = loaded.iter().flat_map(|pack| pack.failed_tasks()).filter(|task| tasks.contains(task));
    match &Vec::from_iter(failed.copied())[..] {
        [] => passed(loaded, name),
        failed => bail!("{name} misses its known answers for {}; restore its files", listed(failed)),
    }
}

fn listed(tasks: &[RecordType]) -> String {
    tasks.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

fn passed<T>(loaded: Result<T, Failure>, name: &str) -> Result<String> {
    Ok(loaded.map(|_| format!("{name} loads and gives its known answers"))?)
}

async fn open(config: &Config) -> Result<(String, Stores)> {
    let layout = config.layout()?;
    let place = if layout.is_shared() { "PostgreSQL".into() } else { config.data_folder()?.display().to_string() };
    Ok((place, Stores::open(&layout).await?))
}

async fn integrity(stores: &Stores) -> Result<()> {
    for (place, database) in &stores.databases {
        if let Err(error) = database.check().await {
            bail!("the {place:?} database: {error}");
        }
    }
    Ok(())
}

async fn work(stores: &Stores, tenant: &Tenant) -> Result<String> {
    let counts = stores.ports.store.read(tenant).await?.status_counts().await?;
    let described: Vec<String> = counts.iter().map(|(status, count)| format!("{count} {status}")).collect();
    let has = |wanted: fn(Status) -> bool| counts.iter().any(|&(status, _)| wanted(status));
    match described.join(", ") {
        _ if counts.is_empty() => Ok("no conversations yet".into()),
        counts if has(|status| matches!(status, Status::Failed | Status::Partial)) => {
            bail!("{counts}; `callmem show` says why, and `callmem retry --all` takes them up again")
        }
        counts if has(|status| !status.is_settled()) => {
            Ok(format!("{counts}; if no ingest is running, run it again to finish"))
        }
        counts => Ok(counts),
    }
}
