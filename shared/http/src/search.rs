//! `POST /v1/search`.

mod hits;

use callmem_domain::{Metadata, RecordType, Role, Topic};
pub use callmem_recall::{Moment, Place};
pub use hits::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

use crate::{Client, Problem};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Search {
    pub query: String,
    /// With every id merged with it. Without one, the whole tenant.
    pub customer: Option<String>,
    pub k: Option<usize>,
    pub depth: Depth,
    #[serde(rename = "in")]
    pub place: Place,
    /// In this list and those below, a hit must match one item. An empty list admits everything.
    pub kinds: Vec<HitKind>,
    pub roles: Vec<Role>,
    pub topics: Vec<Topic>,
    pub types: Vec<RecordType>,
    /// A hit's call must match every key: its value, or one of a list.
    pub metadata: Metadata,
    /// Both ends are included.
    pub since: Option<Moment>,
    pub until: Option<Moment>,
    /// Have an LLM answer from the hits. This makes the search deep.
    pub answer: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[derive(Serialize, Deserialize, JsonSchema, Display, EnumString, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Depth {
    #[default]
    Search,
    Deep,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Display, EnumString, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum HitKind {
    Turn,
    Fact,
    Summary,
    Document,
}

impl Client {
    pub async fn search(&self, search: &Search) -> Result<Hits, Problem> {
        self.post("/v1/search", search).await
    }
}
