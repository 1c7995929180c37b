//! The audit log.

use callmem_domain::{Action, AuditOutcome};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Client, Problem, client::query};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AuditOptions {
    /// Only what is about this customer, or an id merged with theirs.
    pub customer: Option<String>,
    pub newest_first: bool,
    pub cursor: Option<String>,
    /// The most entries in the page.
    pub limit: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct AuditEntry {
    pub number: u64,
    pub at: Timestamp,
    /// A key's id, `token-` and a keyed hash of a token's subject, `admin-key`, `command-line` or `callmem`.
    pub actor: String,
    pub action: Action,
    /// The route, or what callmem did by itself.
    pub operation: String,
    pub outcome: AuditOutcome,
    /// A keyed hash of the id.
    pub customer: Option<String>,
    /// A keyed hash of the id.
    pub conversation: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct AuditEntries {
    /// Oldest first, unless asked otherwise.
    pub entries: Vec<AuditEntry>,
    /// Asks for the next page, if there may be one.
    pub cursor: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct VerifyOptions {
    /// A head from an earlier check, which the chain must pass through.
    pub head: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "AuditVerdict")]
pub struct Verdict {
    pub ok: bool,
    /// How many entries a whole chain has.
    pub entries: Option<u64>,
    /// Keep it somewhere else, to give to a later check.
    pub head: Option<String>,
    /// The first thing that is wrong.
    pub fault: Option<String>,
}

impl Client {
    pub async fn audit_entries(&self, options: &AuditOptions) -> Result<AuditEntries, Problem> {
        self.get(format!("/v1/audit?{}", query(options)?)).await
    }

    pub async fn verify_audit(&self, options: &VerifyOptions) -> Result<Verdict, Problem> {
        self.get(format!("/v1/audit/verify?{}", query(options)?)).await
    }
}
