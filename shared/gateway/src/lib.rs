//! The one way to an LLM: it checks that the tenant may ask and can pay, and it logs and prices every call.

mod books;
mod call;
mod settings;

use std::{collections::BTreeMap, sync::Arc};

pub use books::logged_answer;
use callmem_domain::{ConversationKey, LlmTier, Tenant};
pub use callmem_llm::Request;
use callmem_llm::{Fault, Llm};
use callmem_runtime::{Failure, Ports};
use serde::de::DeserializeOwned;
pub use settings::{Caps, LlmSettings, Price, SettingsError};
use strum::VariantArray;

use crate::{books::Books, call::Call};

#[derive(Clone, Default)]
pub struct Gateway {
    settings: Arc<LlmSettings>,
    tiers: BTreeMap<LlmTier, Arc<dyn Llm>>,
    /// For work on scratch stores: the real tenant, whose rules hold and whose spend it is.
    principal: Option<Arc<(Ports, Tenant)>>,
    source: Source,
}

/// Where answers come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Source {
    #[default]
    Models,
    /// The log, for a request that is in it.
    LogThenModels,
    LogAlone,
}

/// One call to make.
pub struct Ask {
    pub tier: LlmTier,
    /// What it is for, as `callmem costs` shows it.
    pub task: &'static str,
    /// The conversations whose text it holds. The first bears its cost. With none, only its figures are logged.
    pub sources: Vec<ConversationKey>,
    pub request: Request,
}

/// Why there is no answer, in words that are free of call text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unanswered {
    #[error("no {0} tier is configured")]
    NotConfigured(LlmTier),
    #[error("this tenant forbids the {0} tier")]
    Forbidden(LlmTier),
    #[error("asking the {0} tier could take the tenant over its daily cap")]
    OverCap(LlmTier),
    #[error("the request to the {0} tier is not in the log")]
    NotLogged(LlmTier),
    #[error("a conversation that it was about is gone")]
    SourceGone,
    #[error("the {0} tier failed: {1}")]
    Failed(LlmTier, callmem_llm::Error),
    #[error("the {0} tier failed: {1}")]
    Unusable(LlmTier, Fault),
    #[error("the {0} tier failed: its reply was not of the shape asked for")]
    Misshapen(LlmTier),
}

impl Gateway {
    /// Checks the settings; sends nothing.
    pub fn new(settings: &LlmSettings) -> Result<Self, SettingsError> {
        settings.check()?;
        let mut tiers = BTreeMap::new();
        for &tier in LlmTier::VARIANTS {
            if let Some(endpoint) = settings.endpoint(tier) {
                tiers.insert(
                    tier,
                    callmem_llm::connect(endpoint).map_err(|cause| SettingsError::Endpoint(tier, cause))?,
                );
            }
        }
        Ok(Self { settings: Arc::new(settings.clone()), tiers, ..Self::default() })
    }

    /// A gateway for scratch stores, which acts for `tenant` and keeps its figures, but no text, in `ports`.
    pub fn on_behalf_of(self, ports: Ports, tenant: Tenant, source: Source) -> Self {
        Self { principal: Some(Arc::new((ports, tenant))), source, ..self }
    }

    pub fn settings(&self) -> &LlmSettings {
        &self.settings
    }

    /// How many calls the tier takes at once; 1 if there is no such tier.
    pub fn concurrency(&self, tier: LlmTier) -> usize {
        self.settings.endpoint(tier).map_or(1, |endpoint| endpoint.concurrency)
    }

    /// Whether the tier is configured, and the tenant has not forbidden it.
    pub fn allows(&self, tenant: &Tenant, tier: LlmTier) -> bool {
        self.model(tenant, tier).is_ok()
    }

    /// The first of these tiers that the tenant may use.
    pub fn first_of(&self, tenant: &Tenant, tiers: &[LlmTier]) -> Option<LlmTier> {
        tiers.iter().copied().find(|&tier| self.allows(tenant, tier))
    }

    /// The tier's model, or why the tenant has none.
    pub fn model(&self, tenant: &Tenant, tier: LlmTier) -> Result<&str, Unanswered> {
        let endpoint = self.settings.endpoint(tier).ok_or(Unanswered::NotConfigured(tier))?;
        let tenant = self.principal.as_deref().map_or(tenant, |(_, principal)| principal);
        if self.settings.forbids(tenant, tier) { Err(Unanswered::Forbidden(tier)) } else { Ok(&endpoint.model) }
    }

    /// The outer error is a store's, and the inner the model's. Never call it inside a write transaction.
    pub async fn ask<T: DeserializeOwned>(
        &self,
        ports: &Ports,
        tenant: &Tenant,
        ask: Ask,
    ) -> Result<Result<T, Unanswered>, Failure> {
        let model = match self.model(tenant, ask.tier) {
            Ok(model) => model,
            Err(refusal) => return Ok(Err(refusal)),
        };
        let key = ports.keys.joint(tenant, &ask.sources).await?;
        if key.is_none() && !ask.sources.is_empty() {
            return Ok(Err(Unanswered::SourceGone));
        }
        let own = Books { ports, tenant };
        let payer = self.principal.as_deref().map_or(own, |(ports, tenant)| Books { ports, tenant });
        let call = Call { ask: &ask, model, price: self.settings.price(ask.tier).unwrap_or_default() };

        let logged = if self.source == Source::Models { None } else { payer.look_up(&call).await? };
        let made = match logged {
            Some(made) => made,
            None if self.source == Source::LogAlone => return Ok(Err(Unanswered::NotLogged(ask.tier))),
            None => {
                let Some(reservation) = payer.reserve(&call, self.settings.caps(payer.tenant)).await? else {
                    return Ok(Err(Unanswered::OverCap(ask.tier)));
                };
                let made = call.make::<T>(&*self.tiers[&ask.tier]).await;
                if let Err(paused @ callmem_llm::Error::Paused(_)) = made.reply {
                    payer.release(reservation).await?;
                    return Ok(Err(Unanswered::Failed(ask.tier, paused)));
                }
                payer.settle(reservation, &made.figures, self.principal.is_some()).await?;
                made
            }
        };
        own.log(&call, &made, key.as_ref()).await?;
        Ok(call.answer(made.reply.as_ref()))
    }
}
