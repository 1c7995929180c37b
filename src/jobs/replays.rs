//! `replay`.

use std::{collections::BTreeMap, fs, pin::pin, sync::Arc};

use axum::{Extension, extract::State};
use callmem_domain::{Goal, RecordType};
use callmem_gateway::Source;
use callmem_http::{Access, Caller, Code, Lines, Payload, Problem, Scope, tasks::check_types};
use futures::TryStreamExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::{Answer, Jobs, Line, invalid};
use crate::{
    commands::replay::{Difference, differences, is_score},
    config::Config,
    models::Models,
};

/// Which stored calls to read again, and what to change. It needs the scope `read` too.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Replay {
    /// With none, all of the customer's or the tenant's.
    pub ids: Vec<String>,
    pub customer: Option<String>,
    /// Keep a type's spans from this score.
    pub threshold: BTreeMap<RecordType, f32>,
    /// Take a type's spans as beyond doubt from this score.
    pub sure: BTreeMap<RecordType, f32>,
    /// The text of a prompt for the budget tier.
    pub residue_prompt: Option<String>,
    /// The text of a prompt for the frontier.
    pub frontier_prompt: Option<String>,
    /// Spend nothing: a request that is not in the log is a gap.
    pub offline: bool,
}

impl Replay {
    pub fn set_scores(&self, Config { tasks, .. }: &mut Config) {
        self.threshold.iter().for_each(|(&kind, &score)| tasks.entry(kind).or_default().threshold = Some(score));
        self.sure.iter().for_each(|(&kind, &score)| tasks.entry(kind).or_default().sure = Some(score));
    }

    pub fn answers(&self) -> Source {
        if self.offline { Source::LogAlone } else { Source::LogThenModels }
    }

    /// Settings name prompts by their files, which last as long as the folder does.
    fn set_prompts(&self, Config { ladder, .. }: &mut Config) -> std::io::Result<TempDir> {
        let folder = TempDir::with_prefix("callmem-")?;
        for (name, text, setting) in [
            ("residue_prompt", &self.residue_prompt, &mut ladder.residue_prompt),
            ("frontier_prompt", &self.frontier_prompt, &mut ladder.frontier_prompt),
        ] {
            if let Some(text) = text {
                fs::write(setting.insert(folder.path().join(name)), text)?;
            }
        }
        Ok(folder)
    }
}

pub async fn replay(
    State(mut jobs): State<Jobs>,
    Extension(tenant): Caller,
    access: Access,
    Payload(replay): Payload<Replay>,
) -> Result<Lines<Line<Difference>>, Problem> {
    access.grant().require(Scope::Read)?;
    check_types(&Vec::from_iter(replay.threshold.keys().chain(replay.sure.keys()).copied()), &[])?;
    if !replay.threshold.values().chain(replay.sure.values()).all(is_score) {
        return Err(Code::InvalidInput.because("a score is above 0 and at most 1"));
    }
    let (place, config) = (jobs.place()?, Arc::make_mut(&mut jobs.config));
    let prompts = replay.set_prompts(config).map_err(|error| Code::Internal.because(error))?;
    replay.set_scores(config);
    config.recipe().map_err(invalid)?;
    if !replay.threshold.is_empty() || !replay.sure.is_empty() {
        jobs.models = Models::new(config, jobs.progress.clone());
        jobs.models.pack.get().await.map_err(|failure| invalid(failure.into()))?;
    }

    let stored = jobs.client.bearing(access.grant().clone());
    Answer::of(|answer| async move {
        let (_held, answers) = ((place, prompts), replay.answers());
        let job = |scratch| async move {
            let mut differences = pin!(differences(&stored, scratch, replay));
            while let Some(difference) = differences.try_next().await? {
                answer.give(difference).await?;
            }
            Ok(())
        };
        jobs.on_scratch(&tenant, Goal::Records, answers, job).await
    })
    .await
}
