use callmem_domain::{BuiltIn, RecordType};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Where calls come from, and what is masked in them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ExtractionSettings {
    /// A two-letter country code. It decides how phone numbers, bare amounts and dates like 03/04 are read.
    pub region: String,
    /// Types to mask besides the secrets.
    #[serde(deserialize_with = "BuiltIn::list")]
    pub mask: Vec<RecordType>,
    /// Secret types to leave readable; never `payment_card` or `security_code`.
    #[serde(deserialize_with = "BuiltIn::list")]
    pub release: Vec<RecordType>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SettingsError {
    #[error("region {0:?} is not a country code; use two letters, such as US or GB")]
    UnknownRegion(String),
    #[error("{0} is always masked; take it out of `release`")]
    AlwaysMasked(RecordType),
    #[error("{0} is in both `mask` and `release`; take it out of one")]
    MaskedAndReleased(RecordType),
}

impl Default for ExtractionSettings {
    fn default() -> Self {
        Self { region: "US".into(), mask: Vec::new(), release: Vec::new() }
    }
}

/// Which record types are masked.
#[derive(Clone, Debug)]
pub(crate) struct Policy {
    added: Vec<RecordType>,
    released: Vec<RecordType>,
}

impl Policy {
    pub fn new(settings: &ExtractionSettings) -> Result<Self, SettingsError> {
        for &kind in &settings.release {
            if matches!(kind, RecordType::PaymentCard | RecordType::SecurityCode) {
                return Err(SettingsError::AlwaysMasked(kind));
            }
            if settings.mask.contains(&kind) {
                return Err(SettingsError::MaskedAndReleased(kind));
            }
        }
        Ok(Self { added: settings.mask.clone(), released: settings.release.clone() })
    }

    pub fn masks(&self, kind: RecordType) -> bool {
        self.added.contains(&kind) || kind.is_secret_by_default() && !self.released.contains(&kind)
    }
}
