//! The one way that services are started and joined.

use std::{path::Path, time::Duration};

use anyhow::{Result, anyhow};
use axum::Router;
use callmem_api::Api;
use callmem_deleter::{Retirer, Shredder, UPLOAD_LIFETIME, sweep_uploads};
use callmem_domain::{Goal, Tenant};
use callmem_extraction::Extractor;
use callmem_extractor_cpu::ExtractorCpu;
use callmem_gateway::Gateway;
use callmem_http::Client;
use callmem_runtime::{Embedded, Policy, Presence, Supervisor};
use callmem_transcriber::{Assembler, Splitter, Transcriber};
use callmem_writer::{Desk, Writer};
use tempfile::TempDir;

use crate::{config::Config, models::Models};

/// A person is waiting, so an outage is reported sooner than it is outlasted.
const PATIENCE: Duration = Duration::from_secs(20);

pub struct App {
    pub models: Models,
    pub client: Client,
    pub goal: Goal,
    pub router: Router,
    gateway: Gateway,
    desk: Desk,
    stores: Embedded,
    /// Holds the stores, unless they are in a data folder.
    _scratch: Option<TempDir>,
}

impl App {
    /// Without a data folder, the same services run on scratch stores.
    pub async fn open(
        config: &Config,
        models: Models,
        goal: Goal,
        data: Option<&Path>,
        tenant: Tenant,
    ) -> Result<Self> {
        let recipe = config.recipe()?;
        let (stores, scratch) = if let Some(folder) = data {
            (Embedded::open(folder, Config::master_key()?).await?, None)
        } else {
            let folder =
                TempDir::with_prefix("callmem-").map_err(|error| anyhow!("cannot make a scratch folder: {error}"))?;
            (Embedded::scratch(folder.path()).await?, Some(folder))
        };
        let (ports, rules, gateway) = (stores.ports.clone(), Extractor::new(&recipe.extraction)?, config.gateway()?);
        let gateway = match scratch {
            Some(_) => gateway.on_behalf_of(ports.clone(), tenant.clone(), Default::default()),
            None => gateway,
        };
        let Models { embedder, reranker, .. } = &models;
        let desk = Desk { ports: ports.clone(), embedder: embedder.clone(), rules: rules.clone() };
        let api = Api {
            ports: ports.clone(),
            embedder: embedder.clone(),
            reranker: reranker.clone(),
            gateway: gateway.clone(),
            rules,
        };
        let router = callmem_ingest::routes(ports, recipe)?.merge(api.routes(goal)).merge(desk.clone().routes());
        let client = Client::in_process(router.clone(), tenant);
        Ok(Self { models, client, goal, router, gateway, desk, stores, _scratch: scratch })
    }

    /// Starts every handler. They also take up whatever an earlier process left unfinished.
    pub async fn start_workers(&self) -> Result<(Supervisor, Presence)> {
        let presence = self.stores.join(sweep_uploads(self.stores.ports.clone(), Duration::ZERO)).await?;
        let Models { pack, whisper, threads, .. } = &self.models;
        let mut policy = Policy { patience: Some(PATIENCE), ..Policy::default() };
        if self.goal != Goal::Memory {
            // Each call is printed with its summary.
            policy.deference = Duration::ZERO;
        }
        let mut workers = Supervisor::start(self.stores.ports.clone(), policy).await?;
        // One more than there are cores, so that they are busy while a handler waits for a store.
        let at_once = threads + 1;
        workers.work(Splitter, *threads);
        workers.work(Transcriber { whisper: whisper.clone() }, *threads);
        workers.work(Assembler, 1);
        workers.work(ExtractorCpu { pack: pack.clone(), goal: self.goal }, at_once);
        workers.work(Writer { goal: self.goal }, 1);
        self.desk.start(&mut workers, at_once);
        callmem_summarizer::start(&mut workers, &self.gateway, self.goal);
        workers.work(Shredder, 1);
        workers.work(Retirer, 1);
        workers.every(UPLOAD_LIFETIME / 4, |ports| sweep_uploads(ports, UPLOAD_LIFETIME));
        Ok((workers, presence))
    }

    pub async fn close(self) {
        self.stores.close().await;
    }
}
