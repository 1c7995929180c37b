use std::num::NonZeroUsize;

use callmem_store::models::Samples;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, de::Error};

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PromotionSettings {
    /// The precision that a task needs at the gate, besides a recall of 0.90.
    #[serde(deserialize_with = "share")]
    pub least_precision: f64,
    /// Gate and promote only on reference sets that people labelled.
    pub human_labels: bool,
    /// The share of calls that the candidate packs read too.
    #[serde(deserialize_with = "share")]
    pub shadow_sample: f64,
    /// The share of calls that the frontier reads too, for the tasks that promoted packs serve.
    #[serde(deserialize_with = "share")]
    pub drift_sample: f64,
    /// The agreement with the frontier under which a task is drifting.
    #[serde(deserialize_with = "share")]
    pub least_agreement: f64,
    /// How many promoted packs an extractor keeps loaded, over all tenants.
    pub loaded_packs: NonZeroUsize,
}

impl Default for PromotionSettings {
    fn default() -> Self {
        Self {
            least_precision: 0.8,
            human_labels: false,
            shadow_sample: 0.1,
            drift_sample: 0.02,
            least_agreement: 0.8,
            loaded_packs: const { NonZeroUsize::new(8).unwrap() },
        }
    }
}

impl PromotionSettings {
    pub fn samples(&self) -> Samples {
        Samples { shadow: self.shadow_sample, drift: self.drift_sample }
    }
}

fn share<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    let share = f64::deserialize(deserializer)?;
    (0.0..=1.0).contains(&share).then_some(share).ok_or_else(|| D::Error::custom("it must be from 0 to 1"))
}
