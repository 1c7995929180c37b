//! Promises, and whether they were kept.

mod ledger;
mod matter;
mod telling;
#[cfg(test)]
mod tests;

use callmem_domain::{CallTime, Citation, Role};
use jiff::civil::Date;
pub use ledger::{DAYS_TO_LAPSE, commitments, still_owed};
pub use matter::Remark;
pub(crate) use matter::remarks;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::Display;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum CommitmentStatus {
    Overdue,
    Open,
    Kept,
    /// Nobody has spoken of it for so long that it is no longer taken to be owed.
    Lapsed,
}

/// A promise by either side, however often it was made.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Commitment {
    /// Names it among its customer's commitments.
    pub id: String,
    pub by: Role,
    /// As it was last said, which is at the last of `evidence`.
    pub text: String,
    pub status: CommitmentStatus,
    pub made_at: Option<CallTime>,
    pub due: Option<Date>,
    /// Each time that it was promised, oldest first. Never empty.
    pub evidence: Vec<Citation>,
    pub closed_at: Option<CallTime>,
    /// The words that show it was kept. Null if a person closed it.
    pub closed_by: Option<Citation>,
}

impl Commitment {
    /// Whether it is open or overdue.
    pub fn is_owed(&self) -> bool {
        self.status <= CommitmentStatus::Open
    }
}
