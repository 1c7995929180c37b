//! Second readings of a sample of calls, by which packs are judged.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, IntoStaticStr};

/// Who challenges the records that a call was served.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Display, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Trial {
    /// A candidate pack.
    Shadow,
    /// The frontier, on a task that a promoted pack serves.
    Drift,
}

/// How far a challenger agrees with the records that were served.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Agreement {
    /// How many calls were compared.
    pub calls: u64,
    /// How many spans both have.
    pub agreed: u64,
    pub only_served: u64,
    pub only_challenger: u64,
    /// The share of the spans on either side that the other side has too. Null while there are none.
    pub agreement: Option<f64>,
    /// On how many more calls the challenger gave no answer.
    pub failed: u64,
    /// Why it last gave none.
    pub failure: Option<String>,
}

impl Agreement {
    pub fn of(agreed: u64, only_served: u64, only_challenger: u64) -> Self {
        let sides = 2 * agreed + only_served + only_challenger;
        let agreement = (sides > 0).then(|| (2 * agreed) as f64 / sides as f64);
        Self { agreed, only_served, only_challenger, agreement, ..Self::default() }
    }

    pub fn spans(&self) -> u64 {
        self.agreed + self.only_served + self.only_challenger
    }
}
