//! The one way to an LLM.

use callmem_domain::{ConversationKey, LlmTier, Tenant};
pub use callmem_llm::Request;
use callmem_runtime::{Failure, Ports};
use serde::de::DeserializeOwned;

#[derive(Clone, Default)]
pub struct Gateway {}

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
}

impl Gateway {
    /// Whether the tier is configured, and the tenant has not forbidden it.
    pub fn allows(&self, _tenant: &Tenant, _tier: LlmTier) -> bool {
        false
    }

    /// The first of these tiers that the tenant may use.
    pub fn first_of(&self, tenant: &Tenant, tiers: &[LlmTier]) -> Option<LlmTier> {
        tiers.iter().copied().find(|&tier| self.allows(tenant, tier))
    }

    /// The outer error is a store's, and the inner the model's. Never call it inside a write transaction.
    pub async fn ask<T: DeserializeOwned>(
        &self,
        _ports: &Ports,
        _tenant: &Tenant,
        ask: Ask,
    ) -> Result<Result<T, Unanswered>, Failure> {
        Ok(Err(Unanswered::NotConfigured(ask.tier)))
    }
}
