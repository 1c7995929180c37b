use std::collections::BTreeMap;

use callmem_domain::{Cost, LlmTier, Tenant};
use callmem_llm::{Endpoint, Usage};
use schemars::JsonSchema;
use serde::Deserialize;

/// The `[llm]` settings.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LlmSettings {
    small: Option<Endpoint>,
    budget: Option<Endpoint>,
    frontier: Option<Endpoint>,
    /// What each model costs, by its name.
    prices: BTreeMap<String, Price>,
    /// The tiers that a tenant's text may not go to.
    forbid: Vec<LlmTier>,
    /// The most that a tenant may spend in a day, in US dollars.
    daily_usd: Option<f64>,
    /// The most tokens that a tenant may use in a day.
    daily_tokens: Option<u64>,
    /// What differs for one tenant, by its name.
    tenants: BTreeMap<String, TenantSettings>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct TenantSettings {
    /// In place of `llm.forbid`.
    forbid: Option<Vec<LlmTier>>,
    /// In place of `llm.daily_usd`.
    daily_usd: Option<f64>,
    /// In place of `llm.daily_tokens`.
    daily_tokens: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Price {
    /// US dollars for a million input tokens.
    pub input: f64,
    /// US dollars for a million output tokens.
    pub output: f64,
}

/// The most that a tenant may spend in a day.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Caps {
    pub usd: Option<f64>,
    pub tokens: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SettingsError {
    #[error("llm.{0}.{1}")]
    Endpoint(LlmTier, callmem_llm::SettingsError),
    #[error("llm.tenants.{0}: {1}")]
    Tenant(String, callmem_domain::IdError),
    #[error("prices and daily_usd under [llm] must be amounts of 0 or more")]
    Amount,
    #[error("daily_usd is set, but {0} has no price; add [llm.prices.\"{0}\"] with its input and output")]
    Unpriced(String),
}

impl LlmSettings {
    pub fn endpoint(&self, tier: LlmTier) -> Option<&Endpoint> {
        match tier {
            LlmTier::Small => self.small.as_ref(),
            LlmTier::Budget => self.budget.as_ref(),
            LlmTier::Frontier => self.frontier.as_ref(),
        }
    }

    pub fn price(&self, tier: LlmTier) -> Option<Price> {
        self.prices.get(&self.endpoint(tier)?.model).copied()
    }

    pub fn caps(&self, tenant: &Tenant) -> Caps {
        let own = self.tenants.get(tenant.as_str());
        Caps {
            usd: own.and_then(|own| own.daily_usd).or(self.daily_usd),
            tokens: own.and_then(|own| own.daily_tokens).or(self.daily_tokens),
        }
    }

    pub(crate) fn forbids(&self, tenant: &Tenant, tier: LlmTier) -> bool {
        self.tenants.get(tenant.as_str()).and_then(|own| own.forbid.as_ref()).unwrap_or(&self.forbid).contains(&tier)
    }

    pub(crate) fn check(&self) -> Result<(), SettingsError> {
        for name in self.tenants.keys() {
            name.parse::<Tenant>().map_err(|cause| SettingsError::Tenant(name.clone(), cause))?;
        }
        let caps: Vec<f64> = self.tenants.values().filter_map(|own| own.daily_usd).chain(self.daily_usd).collect();
        let prices = self.prices.values().flat_map(|price| [price.input, price.output]);
        if !prices.chain(caps.iter().copied()).all(|usd| usd.is_finite() && usd >= 0.0) {
            return Err(SettingsError::Amount);
        }
        // A cap that counted some model as free would hold nothing back.
        let mut models = [&self.small, &self.budget, &self.frontier].into_iter().flatten().map(|it| &it.model);
        match models.find(|&model| !caps.is_empty() && !self.prices.contains_key(model)) {
            Some(model) => Err(SettingsError::Unpriced(model.clone())),
            None => Ok(()),
        }
    }
}

impl Price {
    pub fn of(self, input_tokens: u64, output_tokens: u64) -> f64 {
        ((self.input * input_tokens as f64 + self.output * output_tokens as f64) * 1e3).round() / 1e9
    }

    pub(crate) fn of_call(self, Usage { input_tokens, output_tokens }: Usage) -> Cost {
        Cost { llm_calls: 1, input_tokens, output_tokens, usd: self.of(input_tokens, output_tokens) }
    }
}

impl Caps {
    pub(crate) fn allow(self, spend: Cost) -> bool {
        self.usd.is_none_or(|cap| spend.usd <= cap)
            && self.tokens.is_none_or(|cap| spend.input_tokens + spend.output_tokens <= cap)
    }
}
