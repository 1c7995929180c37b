//! A tenant's keys.

use std::collections::BTreeSet;

use callmem_domain::Scope;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Client, PageOptions, Problem,
    client::{query, segment},
};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewKey {
    /// What it is for.
    #[serde(default)]
    pub name: String,
    /// At least one, and none that the key which asks for it lacks.
    pub scopes: BTreeSet<Scope>,
    /// The one customer, with the ids merged with theirs, whom it may know of.
    pub customer: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ApiKey {
    /// Names it here and in the audit log.
    pub id: String,
    /// The secret itself, given only when it is made.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    pub tenant: String,
    pub name: String,
    pub scopes: BTreeSet<Scope>,
    /// It is for one customer.
    pub limited: bool,
    /// That customer, while anything is held about them.
    pub customer: Option<String>,
    pub created_at: Timestamp,
    pub revoked_at: Option<Timestamp>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ApiKeys {
    pub keys: Vec<ApiKey>,
    /// Asks for the next page.
    pub cursor: Option<String>,
}

impl Client {
    pub async fn create_key(&self, key: &NewKey) -> Result<ApiKey, Problem> {
        self.post("/v1/keys", key).await
    }

    pub async fn keys(&self, page: &PageOptions) -> Result<ApiKeys, Problem> {
        self.get(format!("/v1/keys?{}", query(page)?)).await
    }

    pub async fn revoke_key(&self, id: &str) -> Result<ApiKey, Problem> {
        self.delete(format!("/v1/keys/{}", segment(id))).await
    }
}
