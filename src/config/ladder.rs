//! The settings for single tasks, and for what goes up the ladder.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Result, anyhow, ensure};
use callmem_domain::{BuiltIn, RecordType};
use callmem_ladder::{frontier, residue};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};

const LONGEST_TEXT_BYTES: u64 = 64 << 10;

/// `[tasks.<type>]`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TaskSettings {
    /// A folder with a pack, or `accurate`, to do this task in the main pack's place.
    pub pack: Option<PathBuf>,
    /// The score from which a span counts, in place of the pack's own.
    pub threshold: Option<f32>,
    /// The score from which a span is in no doubt, in place of the pack's own.
    pub sure: Option<f32>,
}

pub type Tasks = BTreeMap<RecordType, TaskSettings>;

/// Settings hold for every tenant, so they name no tenant's own task.
pub fn built_in_tasks<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Tasks, D::Error> {
    Ok(BTreeMap::deserialize(deserializer)?.into_iter().map(|(BuiltIn(kind), task)| (kind, task)).collect())
}

/// `[ladder]`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LadderSettings {
    /// The tasks that stay provisional rather than go to the frontier for want of passing their gate.
    #[serde(deserialize_with = "BuiltIn::list")]
    pub provisional: Vec<RecordType>,
    /// A file with the prompt for residue, in place of the built-in one.
    pub residue_prompt: Option<PathBuf>,
    /// A file with the prompt for fallback, in place of the built-in one.
    pub frontier_prompt: Option<PathBuf>,
    /// How many seconds a task's own pack may take over 2,000 tokens.
    task_timeout_s: f64,
}

#[derive(Debug)]
pub struct Prompts {
    pub residue: String,
    pub frontier: String,
}

impl Default for LadderSettings {
    fn default() -> Self {
        Self { provisional: Vec::new(), residue_prompt: None, frontier_prompt: None, task_timeout_s: 30.0 }
    }
}

impl LadderSettings {
    pub fn task_timeout(&self) -> Result<Duration> {
        let timeout = Duration::try_from_secs_f64(self.task_timeout_s).ok().filter(|timeout| !timeout.is_zero());
        timeout.ok_or_else(|| anyhow!("ladder.task_timeout_s must be a number of seconds above 0"))
    }

    pub fn prompts(&self) -> Result<Prompts> {
        let prompt = |file: &Option<PathBuf>, usual: &str| match file {
            Some(file) => read_short_text(file).map_err(|cause| anyhow!("the prompt in {}: {cause}", file.display())),
            None => Ok(usual.into()),
        };
        Ok(Prompts {
            residue: prompt(&self.residue_prompt, residue::PROMPT)?,
            frontier: prompt(&self.frontier_prompt, frontier::PROMPT)?,
        })
    }
}

/// A file that will go into prompts.
pub fn read_short_text(file: &Path) -> Result<String> {
    ensure!(fs::metadata(file)?.len() <= LONGEST_TEXT_BYTES, "it is over {LONGEST_TEXT_BYTES} bytes");
    let bytes = fs::read(file)?;
    let text = callmem_formats::decode(&bytes)?.into_owned();
    ensure!(!text.trim().is_empty(), "it is empty");
    Ok(text)
}
