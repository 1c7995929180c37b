//! The one way that services are started and joined.

mod probes;
mod roles;

use std::time::Duration;

use anyhow::{Result, anyhow};
use callmem_api::Api;
use callmem_deleter::{Deleter, sweep_uploads};
use callmem_domain::{Goal, Tenant};
use callmem_extraction::Extractor;
use callmem_gateway::{Gateway, Source};
use callmem_http::{Client, Routes};
use callmem_ingest::Recipe;
use callmem_learner::Lab;
use callmem_runtime::{Policy, Ports, Presence, Stores, Supervisor};
use callmem_writer::Desk;
pub use roles::Role;
use tempfile::TempDir;

use crate::{config::Config, models::Models};

pub struct App {
    pub models: Models,
    pub client: Client,
    pub goal: Goal,
    pub routes: Routes,
    config: Config,
    recipe: Recipe,
    gateway: Gateway,
    /// In a replay, where the calls are stored.
    replaying: Option<(Ports, Tenant)>,
    /// On scratch stores, where the tenant's packs are.
    home: Option<(Ports, Tenant)>,
    lab: Lab,
    desk: Desk,
    deleter: Deleter,
    stores: Stores,
    /// Holds the stores, unless they are in a data folder.
    scratch: Option<TempDir>,
}

/// Whom scratch stores work for.
pub struct Principal<'a> {
    pub tenant: &'a Tenant,
    /// Has their own tasks, and keeps the figures of their LLM calls, so that caps hold. With none, a cap holds within
    /// the one command.
    pub books: Option<Ports>,
    pub answers: Source,
}

impl App {
    pub async fn open(config: &Config, models: &Models, tenant: &Tenant) -> Result<Self> {
        // Wrong settings are refused before any folder is made.
        let (gateway, recipe) = (config.gateway()?, config.recipe()?);
        let stores = Stores::open(&config.layout()?).await?;
        Self::on(stores, gateway, recipe, config, models, Goal::Memory, tenant)
    }

    /// On stores that are open already.
    pub fn upon(stores: Stores, config: &Config, models: &Models, tenant: &Tenant) -> Result<Self> {
        Self::on(stores, config.gateway()?, config.recipe()?, config, models, Goal::Memory, tenant)
    }

    /// The same services, on stores that last as long as the command.
    pub async fn scratch(config: &Config, models: &Models, goal: Goal, principal: Principal<'_>) -> Result<Self> {
        let folder =
            TempDir::with_prefix("callmem-").map_err(|error| anyhow!("cannot make a scratch folder: {error}"))?;
        let stores = Stores::scratch(folder.path()).await?;
        let Principal { tenant, books, answers } = principal;
        if let Some(books) = &books {
            callmem_learner::copy_tasks(books, &stores.ports, tenant).await?;
        }
        let books = books.unwrap_or_else(|| stores.ports.clone());
        let home = Some((books.clone(), tenant.clone()));
        let replaying = home.clone().filter(|_| answers != Source::Models);
        let gateway = config.gateway()?.on_behalf_of(books, tenant.clone(), answers);
        let app = Self::on(stores, gateway, config.recipe()?, config, models, goal, tenant)?;
        Ok(Self { replaying, home, scratch: Some(folder), ..app })
    }

    fn on(
        stores: Stores,
        gateway: Gateway,
        recipe: Recipe,
        config: &Config,
        models: &Models,
        goal: Goal,
        tenant: &Tenant,
    ) -> Result<Self> {
        let ports = stores.ports.clone();
        let rules = Extractor::new(&recipe.extraction)?;
        let Models { embedder, query_embedder, reranker, pack, .. } = models.clone();
        let desk = Desk { pack: models.pack.clone(), ports: ports.clone(), embedder, rules: rules.clone() };
        let api =
            Api { ports: ports.clone(), embedder: query_embedder, reranker, pack, gateway: gateway.clone(), rules };
        let deleter = Deleter::new(ports.clone(), config.erasure);
        let lab = Lab {
            ports: ports.clone(),
            settings: config.promotion,
            extraction: recipe.extraction.clone(),
            gateway: gateway.clone(),
            engine: models.engine.clone(),
            main_pack: models.pack.clone(),
            usual: models.usual.clone(),
            provisional: config.ladder.provisional.clone(),
            shelf: models.on_trial.clone(),
            patience: config.ladder.task_timeout()?,
            benches: Default::default(),
        };
        let routes = callmem_ingest::routes(ports.clone(), recipe.clone())?
            .merge(callmem_frontier_fallback::routes(ports.clone()))
            .merge(callmem_notifier::routes(ports.clone(), &config.webhooks))
            .merge(callmem_learner::routes(ports.clone()))
            .merge(callmem_access::routes(ports.clone()))
            .merge(lab.clone().routes())
            .merge(desk.clone().routes())
            .merge(deleter.clone().routes())
            .merge(api.routes(goal));
        let (client, models, config) =
            (Client::in_process(routes.clone().into_router(&ports), tenant.clone()), models.clone(), config.clone());
        Ok(Self {
            models,
            client,
            goal,
            routes,
            config,
            recipe,
            gateway,
            replaying: None,
            home: None,
            lab,
            desk,
            deleter,
            stores,
            scratch: None,
        })
    }

    /// Starts the handlers of these roles. They also take up whatever an earlier process left unfinished.
    /// Without `patience`, they wait for a store or a model for as long as it takes.
    pub async fn start_workers(&self, roles: &[Role], patience: Option<Duration>) -> Result<(Supervisor, Presence)> {
        let yields_to_queries = patience.is_none() && roles.contains(&Role::Api);
        let mut policy = Policy { patience, yields_to_queries, ..Policy::default() };
        // A scratch call is printed with its summary, and a role that runs apart slows no other.
        if self.goal != Goal::Memory || !Role::are_all(roles) {
            policy.deference = Duration::ZERO;
        }

        if self.stores.ports.bus.public().is_some() {
            self.stores.ports.store.set_public_topic(true).await?;
        }
        let presence = self.stores.join(sweep_uploads(self.stores.ports.clone(), Duration::ZERO)).await?;
        let mut workers = Supervisor::start(self.stores.ports.clone(), policy).await?;
        // A command would end in the middle of a delivery.
        let is_wanted = |&role: &Role| roles.contains(&role) && (role != Role::Notifier || patience.is_none());
        for role in Role::ALL.iter().copied().filter(is_wanted) {
            self.start(role, &mut workers)?;
            if workers.is_unattended() {
                self.start_trials(role, &mut workers)?;
            }
        }
        Ok((workers, presence))
    }

    /// Whether it stands in for an installation that is not there.
    pub fn is_scratch(&self) -> bool {
        self.scratch.is_some()
    }

    /// The installation's stores, if this process has them.
    pub fn own_stores(&self) -> Option<&Ports> {
        Some(&self.stores.ports).filter(|_| !self.is_scratch())
    }

    pub fn ports(&self) -> &Ports {
        &self.stores.ports
    }

    pub async fn close(self) {
        self.stores.close().await;
    }
}
