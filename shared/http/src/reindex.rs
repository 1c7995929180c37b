//! Rebuilding the index.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Client, Problem};

/// A request to rebuild the tenant's index from what is stored.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Reindex {
    /// Begin again, where a rebuild that is under way would otherwise go on.
    pub restart: bool,
}

/// How far the latest rebuild has got.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Reindexing {
    /// False once it has ended, or if there never was one.
    pub running: bool,
    /// How many conversations and documents there were when it began.
    pub total: u64,
    /// How many have been taken up.
    pub begun: u64,
    /// How many documents, pages of turns and summaries could not be indexed.
    pub failed: u64,
}

impl Client {
    pub async fn reindex(&self, request: Reindex) -> Result<Reindexing, Problem> {
        self.post("/v1/reindex", &request).await
    }

    pub async fn reindexing(&self) -> Result<Reindexing, Problem> {
        self.get("/v1/reindex").await
    }
}
