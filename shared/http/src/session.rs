//! Signing in to the console.

use std::collections::BTreeSet;

use callmem_domain::Scope;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SignIn {
    /// A key, as `Authorization: Bearer` would bear it.
    pub key: String,
}

/// Who is calling, and what they may do.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Session {
    pub tenant: String,
    /// The key's name, or the person's.
    pub name: String,
    /// What the audit log calls them.
    pub actor: String,
    pub scopes: BTreeSet<Scope>,
    /// They may know of one customer only.
    pub limited: bool,
    /// With the cookie, every request but GET and HEAD must bear this as `X-CSRF-Token`.
    pub csrf: Option<String>,
    /// When the cookie stops working.
    pub expires_at: Option<Timestamp>,
}
