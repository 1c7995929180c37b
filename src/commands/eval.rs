//! `eval`: how well search and extraction do on a user's own examples.

mod golden;
mod labelled;
mod set;

use std::{
    fs::File,
    path::{Path, PathBuf},
    pin::pin,
};

use anyhow::{Result, anyhow, bail};
use axum::http::Request;
use callmem_domain::{Goal, Tenant};
use callmem_http::{
    Client, Conversation, ImportOptions,
    client::{query, read},
    search::Depth,
};
use futures::{StreamExt, stream};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::set::Set;
pub use self::{golden::Recall, labelled::Spans};
use super::{
    Needs, Outcome, open,
    working::{Interrupted, with_workers},
};
use crate::{args::one_of, config::Config, models::Models, output::Output};

#[derive(Debug, clap::Args)]
pub struct Eval {
    /// Golden questions or labelled calls, as JSON Lines, plain or gzipped
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// How hard to look for the answers to questions
    #[arg(long, default_value_t, value_parser = one_of::<Depth>())]
    depth: Depth,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EvalOptions {
    /// What to call the set.
    #[serde(default)]
    name: String,
    #[serde(default)]
    depth: Depth,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Measured {
    /// For golden questions.
    recall: Option<Recall>,
    /// For labelled calls.
    spans: Option<Spans>,
    /// Why some of the work that was measured was not done.
    gaps: Vec<String>,
}

impl Eval {
    pub async fn run(&self, config: &Config, models: &Models, tenant: &Tenant, output: &Output) -> Result<Outcome> {
        let mut outcome = Outcome::Done;
        for file in &self.files {
            let measured = self.measure(file, config, models, tenant, output).await;
            output.working_on(None);
            outcome = outcome.max(match measured {
                Err(error) if !error.is::<Interrupted>() => {
                    output.error(format_args!("{}: {error}", file.display()));
                    Outcome::Failed
                }
                measured => measured?.print(file, output)?,
            });
        }
        Ok(outcome)
    }

    /// Each file has stores of its own, or the data folder, as its content needs.
    async fn measure(
        &self,
        file: &Path,
        config: &Config,
        models: &Models,
        tenant: &Tenant,
        output: &Output,
    ) -> Result<Measured> {
        let options = EvalOptions { name: file.display().to_string(), depth: self.depth };
        let bytes = callmem_scoring::file::read_bounded(File::open(file)?)?;
        let set = Set::read(&bytes[..])?;
        let (target, books) =
            open(set.goal().map_or(Needs::Reading, Needs::Scratch), config, models, tenant, output).await?;
        output.working_on(Some(file));
        let measured = match (set.goal(), &target.app) {
            (None, _) => set.measure(&target.client, &options).await,
            (Some(_), Some(_)) => with_workers(&target, output, set.measure(&target.client, &options)).await,
            (Some(_), None) => {
                let request = Request::post(format!("/v1/evaluations?{}", query(&options)?));
                Ok(read(target.client.send(request, bytes.into()).await?).await?)
            }
        };
        for target in [target].into_iter().chain(books) {
            target.close().await;
        }
        measured
    }
}

impl Set {
    /// What scratch stores must make of its calls. With none, it is about the stored memory.
    pub fn goal(&self) -> Option<Goal> {
        match self {
            Self::Golden { calls, .. } => (!calls.is_empty()).then_some(Goal::Memory),
            Self::Labelled(_) => Some(Goal::Records),
        }
    }

    pub async fn measure(self, client: &Client, EvalOptions { name, depth }: &EvalOptions) -> Result<Measured> {
        let mut gaps = Vec::new();
        let (calls, recall, spans) = match self {
            Self::Golden { calls, questions } => {
                let calls = process(client, calls).await?;
                golden::check_evidence(client, &questions).await?;
                (calls, Some(golden::measure(client, name.clone(), &questions, *depth, &mut gaps).await?), None)
            }
            Self::Labelled(labelled) => {
                let defined = client.tasks().await?.tasks;
                labelled.iter().try_for_each(|call| call.check_types(&defined))?;
                let calls = labelled.iter().enumerate().map(labelled::as_input).collect();
                let calls = process(client, calls).await?;
                let spans = labelled::score(name.clone(), &labelled, &calls);
                (calls, None, Some(spans))
            }
        };
        gaps.extend(calls.into_iter().flat_map(|call| call.gaps).map(|gap| gap.reason));
        Ok(Measured { recall, spans, gaps })
    }
}

impl Measured {
    fn print(&self, file: &Path, output: &Output) -> Result<Outcome> {
        self.recall.iter().try_for_each(|recall| output.print(recall))?;
        self.spans.iter().try_for_each(|spans| output.print(spans))?;
        let (Some(first), count) = (self.gaps.first(), self.gaps.len()) else { return Ok(Outcome::Done) };
        output.note(format_args!("{}: the figures are of work with {count} gaps, such as: {first}", file.display()));
        Ok(Outcome::Gaps)
    }
}

/// A conversation as `ingest` reads it, and the line of the set that it is on.
pub struct Call {
    line: usize,
    json: Value,
}

/// The calls, once all work on them is done. One that fails would falsify the figures, so it is an error.
async fn process(client: &Client, calls: Vec<Call>) -> Result<Vec<Conversation>> {
    let mut accepted = Vec::new();
    for Call { line, json } in calls {
        let import = async {
            let file = stream::iter([Ok(json.to_string().into())]);
            pin!(client.import(&ImportOptions::default(), file).await?).next().await.transpose()
        };
        // The import counts lines in what it was sent, which is one call.
        let refusal = |cause: &str| anyhow!("line {line}: {}", cause.trim_start_matches("line 1: "));
        let call = import.await.map_err(|problem| refusal(&problem.detail))?;
        accepted.push((line, call.ok_or_else(|| refusal("it holds no conversation"))?.id));
    }
    let mut done = Vec::new();
    for (line, id) in accepted {
        let call = client.summarized(&id).await?;
        if let Some(cause) = &call.heading.error {
            bail!("line {line}: {id} failed: {cause}");
        }
        done.push(call);
    }
    Ok(done)
}
