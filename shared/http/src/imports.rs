//! Importing many files: which of them are one call, which are in already, and what the rest will take.

use std::ops::AddAssign;

use axum::http::{Request, header::CONTENT_TYPE};
use callmem_domain::Rendition;
use futures::Stream;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Accepted, Client, ImportOptions, Problem,
    client::{lines, to_json},
    media,
};

/// Which calls webhooks and the public topic hear of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Notify {
    All,
    /// Those that began in the last three days. An undated call is as old as its file.
    Recent,
    None,
}

/// Says that a file is one of several that are kept of a call. They become one conversation, made from the best.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Contact {
    /// It is the conversation's id too.
    pub id: String,
    pub rendition: Rendition,
    /// When the record that the details are from was last updated. The latest details are kept.
    #[serde(default)]
    pub described_at: Option<Timestamp>,
    /// Where the call's other files are kept, for an erasure to list.
    #[serde(default)]
    pub other_origins: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FileLookup {
    /// What each file would be imported with. One without `origin` and `version` is never known.
    #[schemars(length(max = 1000))]
    pub files: Vec<ImportOptions>,
}

/// What is known of one file.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct KnownFile {
    /// Its calls, if to import it would change nothing. Otherwise none.
    pub calls: Vec<Accepted>,
    /// No work is left on them, not even summaries.
    pub finished: bool,
}

/// Calls that are yet to be sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Load {
    pub calls: u64,
    /// In the transcripts.
    pub words: u64,
    /// Of the recordings.
    pub audio_seconds: u64,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Estimate {
    /// Of work on these cores. Waiting for LLMs or a network is not counted.
    pub seconds: f64,
    /// Those of the process that answered.
    pub cores: usize,
    /// For LLMs.
    pub usd: f64,
    pub usd_basis: SpendBasis,
    /// The tenant's cap, past which calls are left partial.
    pub daily_usd: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SpendBasis {
    /// The tenant may use no LLM.
    NoLlm,
    /// Some model has no price, and so counts as free.
    Unpriced,
    /// What the tenant's calls of the last 30 days cost for their length.
    History,
    /// Each tier reads every call once, and writes a tenth as much.
    Prices,
}

impl AddAssign for Load {
    fn add_assign(&mut self, more: Self) {
        self.calls += more.calls;
        self.words += more.words;
        self.audio_seconds += more.audio_seconds;
    }
}

impl Contact {
    pub const MAX_OTHERS: usize = 100;

    pub fn new(id: String, rendition: Rendition) -> Self {
        Self { id, rendition, described_at: None, other_origins: Vec::new() }
    }
}

impl FileLookup {
    pub const MAX_FILES: usize = 1000;
}

impl Client {
    /// An answer for each file, in order.
    pub async fn look_up_files(
        &self,
        files: Vec<ImportOptions>,
    ) -> Result<impl Stream<Item = Result<KnownFile, Problem>> + use<>, Problem> {
        let request = Request::post("/v1/imports/lookup").header(CONTENT_TYPE, media::JSON);
        Ok(lines(self.send(request, to_json(&FileLookup { files })?.into()).await?))
    }

    pub async fn estimate(&self, load: Load) -> Result<Estimate, Problem> {
        self.post("/v1/imports/estimate", &load).await
    }
}
