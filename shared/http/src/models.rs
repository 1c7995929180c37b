//! A tenant's packs, and their way from the gate to serving.

mod gate;
mod shadow;

use std::collections::BTreeMap;

use axum::http::Request;
use bytes::Bytes;
use callmem_domain::{Agreement, RecordType};
use futures::{StreamExt, stream};
pub use gate::*;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use shadow::*;

use crate::{
    Client, Problem,
    client::{read, segment},
};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Models {
    /// The built-in tasks, and then the tenant's own.
    pub tasks: Vec<TaskModels>,
    /// The tenant's, oldest first.
    pub packs: Vec<StoredPack>,
    /// How many sampled calls have yet to be compared.
    pub waiting: u64,
}

/// Who does one task.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct TaskModels {
    pub task: RecordType,
    /// Null if no pack does it.
    pub serving: Option<PackOnTask>,
    /// Whether every call goes to the frontier for it, since no pack that does it has passed a gate.
    pub on_frontier: bool,
    /// The pack that runs in shadow.
    pub candidate: Option<PackOnTask>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct PackOnTask {
    /// Its id.
    pub pack: String,
    /// When it was promoted, or became the candidate. Null for a pack that is built in, or named by the settings.
    pub since: Option<Timestamp>,
    /// Null if it has not been scored on a reference set of the tenant's.
    pub gate: Option<GateResult>,
    /// For a candidate, its agreement with what was served. For a promoted pack, the frontier's, on recent calls.
    pub shadow: Option<Agreement>,
    pub flags: Vec<Flag>,
}

/// Something about a pack that a person should look into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[schemars(rename = "PackFlag")]
pub enum Flag {
    /// It missed the gate that it was trained under, so its records are provisional.
    Provisional,
    /// The frontier has come to disagree with it.
    Drifting,
    /// A conversation that it was trained on has been erased since.
    TrainedOnErased,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct StoredPack {
    /// Its name, and a hash of its files.
    pub id: String,
    #[serde(flatten)]
    pub about: AboutPack,
    pub added_at: Timestamp,
    /// The last result of each task that the gate has scored.
    pub gate: Vec<GateResult>,
    pub flags: Vec<Flag>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct AboutPack {
    pub name: String,
    /// The encoder that it adapts.
    pub base: String,
    pub tasks: Vec<RecordType>,
    /// The id of the dataset that it was trained on.
    pub dataset: Option<String>,
    pub bytes: u64,
}

/// A part for each file of a pack's folder, under the file's name.
#[derive(JsonSchema)]
pub struct PackForm(#[schemars(with = "BTreeMap<String, String>")] pub Vec<(&'static str, Bytes)>);

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Promotion {
    /// A pack's id, or a name that only one pack has.
    pub pack: String,
    /// With none, every task on which it has passed the gate.
    #[serde(default)]
    pub tasks: Vec<RecordType>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SomeTasks {
    pub tasks: Vec<RecordType>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ChangedTasks {
    /// As they are now.
    pub tasks: Vec<TaskModels>,
}

impl Client {
    pub async fn models(&self) -> Result<Models, Problem> {
        self.get("/v1/models").await
    }

    pub async fn add_pack(&self, PackForm(files): PackForm) -> Result<StoredPack, Problem> {
        let parts = files.into_iter().map(|(name, bytes)| (name, stream::iter([Ok(bytes)]).boxed()));
        read(self.send_form(Request::post("/v1/models/packs"), parts.collect()).await?).await
    }

    pub async fn remove_pack(&self, pack: &str) -> Result<StoredPack, Problem> {
        self.delete(format!("/v1/models/packs/{}", segment(pack))).await
    }

    pub async fn promote(&self, promotion: &Promotion) -> Result<ChangedTasks, Problem> {
        self.post("/v1/models/promote", promotion).await
    }

    pub async fn roll_back(&self, tasks: Vec<RecordType>) -> Result<ChangedTasks, Problem> {
        self.post("/v1/models/rollback", &SomeTasks { tasks }).await
    }
}
