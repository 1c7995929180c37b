//! The one way that services are started and joined.

use std::{path::Path, time::Duration};

use anyhow::{Result, anyhow};
use axum::Router;
use callmem_api::Api;
use callmem_deleter::{Retirer, Shredder, UPLOAD_LIFETIME, sweep_uploads};
use callmem_domain::{Goal, LlmTier, Tenant};
use callmem_extraction::Extractor;
use callmem_extractor_cpu::{ExtractorCpu, TaskPack};
use callmem_frontier_fallback::FrontierFallback;
use callmem_gateway::{Gateway, Source};
use callmem_http::Client;
use callmem_residue_llm::ResidueLlm;
use callmem_runtime::{Embedded, Policy, Ports, Presence, Supervisor};
use callmem_transcriber::{Assembler, Splitter, Transcriber};
use callmem_writer::{Desk, Writer};
use tempfile::TempDir;

use crate::{
    config::{Config, Prompts},
    models::Models,
};

pub struct App {
    pub models: Models,
    pub client: Client,
    pub goal: Goal,
    pub router: Router,
    config: Config,
    gateway: Gateway,
    /// In a replay, where the calls are stored.
    replaying: Option<(Ports, Tenant)>,
    desk: Desk,
    stores: Embedded,
    /// Holds the stores, unless they are in a data folder.
    _scratch: Option<TempDir>,
}

/// Whom scratch stores work for.
pub struct Principal<'a> {
    pub tenant: &'a Tenant,
    /// Keeps the figures of their LLM calls, so that caps hold. With none, a cap holds within the one command.
    pub books: Option<&'a App>,
    pub answers: Source,
}

impl App {
    pub async fn open(config: &Config, models: &Models, data: &Path, tenant: &Tenant) -> Result<Self> {
        let gateway = config.gateway()?;
        config.recipe()?;
        let stores = Embedded::open(data, Config::master_key()?).await?;
        Self::on(stores, gateway, config, models, Goal::Memory, tenant)
    }

    /// The same services, on stores that last as long as the command.
    pub async fn scratch(config: &Config, models: &Models, goal: Goal, principal: Principal<'_>) -> Result<Self> {
        let folder =
            TempDir::with_prefix("callmem-").map_err(|error| anyhow!("cannot make a scratch folder: {error}"))?;
        let stores = Embedded::scratch(folder.path()).await?;
        let Principal { tenant, books, answers } = principal;
        let books = books.map_or(&stores, |app| &app.stores).ports.clone();
        let replaying = (answers != Source::Models).then(|| (books.clone(), tenant.clone()));
        let gateway = config.gateway()?.on_behalf_of(books, tenant.clone(), answers);
        Ok(Self { replaying, _scratch: Some(folder), ..Self::on(stores, gateway, config, models, goal, tenant)? })
    }

    fn on(
        stores: Embedded,
        gateway: Gateway,
        config: &Config,
        models: &Models,
        goal: Goal,
        tenant: &Tenant,
    ) -> Result<Self> {
        let (recipe, ports) = (config.recipe()?, stores.ports.clone());
        let rules = Extractor::new(&recipe.extraction)?;
        let Models { embedder, reranker, pack, .. } = models.clone();
        let desk =
            Desk { pack: models.pack.clone(), ports: ports.clone(), embedder: embedder.clone(), rules: rules.clone() };
        let api = Api { ports: ports.clone(), embedder, reranker, pack, gateway: gateway.clone(), rules };
        let router = callmem_ingest::routes(ports.clone(), recipe)?
            .merge(callmem_frontier_fallback::routes(ports.clone()))
            .merge(desk.clone().routes())
            .merge(api.routes(goal))
            .into_router(&ports);
        let (client, models, config) =
            (Client::in_process(router.clone(), tenant.clone()), models.clone(), config.clone());
        Ok(Self { models, client, goal, router, config, gateway, replaying: None, desk, stores, _scratch: None })
    }

    /// Starts every handler. They also take up whatever an earlier process left unfinished.
    /// Without `patience`, they wait for a store or a model for as long as it takes.
    pub async fn start_workers(&self, patience: Option<Duration>) -> Result<(Supervisor, Presence)> {
        let Self { models: Models { whisper, threads, .. }, gateway, .. } = self;
        // One more than there are cores, so that they are busy while a handler waits for a store.
        let at_once = threads + 1;
        let (extractor, Prompts { residue, frontier }) = (self.extractor(at_once)?, self.config.ladder.prompts()?);
        let mut policy = Policy { patience, ..Policy::default() };
        if self.goal != Goal::Memory {
            // Each call is printed with its summary.
            policy.deference = Duration::ZERO;
        }

        let presence = self.stores.join(sweep_uploads(self.stores.ports.clone(), Duration::ZERO)).await?;
        let mut workers = Supervisor::start(self.stores.ports.clone(), policy).await?;
        workers.work(Splitter, *threads);
        workers.work(Transcriber { whisper: whisper.clone() }, *threads);
        workers.work(Assembler, 1);
        workers.work(extractor, at_once);
        workers.work(ResidueLlm { gateway: gateway.clone(), prompt: residue }, gateway.concurrency(LlmTier::Budget));
        let fallback = FrontierFallback { gateway: gateway.clone(), prompt: frontier };
        workers.work(fallback, gateway.concurrency(LlmTier::Frontier));
        workers.work(Writer { goal: self.goal }, 1);
        self.desk.start(&mut workers, at_once);
        callmem_summarizer::start(&mut workers, gateway, self.goal);
        workers.work(Shredder, 1);
        workers.work(Retirer, 1);
        workers.every(UPLOAD_LIFETIME / 4, |ports| sweep_uploads(ports, UPLOAD_LIFETIME));
        Ok((workers, presence))
    }

    pub async fn close(self) {
        self.stores.close().await;
    }

    fn extractor(&self, at_once: usize) -> Result<ExtractorCpu> {
        let (Models { pack, task_packs, .. }, patience) = (self.models.clone(), self.config.ladder.task_timeout()?);
        Ok(ExtractorCpu {
            pack,
            task_packs: task_packs
                .into_iter()
                .map(|(tasks, pack)| TaskPack::new(tasks, pack, patience, at_once))
                .collect(),
            recipes: self.config.task_recipes(),
            replaying: self.replaying.clone(),
            provisional: self.config.ladder.provisional.clone(),
            gateway: self.gateway.clone(),
            goal: self.goal,
        })
    }
}
