//! `eval`: how well search and extraction do on a user's own examples.

mod golden;
mod labelled;
mod set;

use std::{
    path::{Path, PathBuf},
    pin::pin,
};

use anyhow::{Result, anyhow, bail};
use callmem_domain::{Goal, Tenant};
use callmem_http::{Client, Conversation, ImportOptions, search::Depth};
use futures::{StreamExt, stream};
use serde_json::Value;

use self::set::Set;
pub use self::{golden::Recall, labelled::Spans};
use super::{
    Needs, Outcome, open,
    search::one_of,
    working::{Interrupted, with_workers},
};
use crate::{app::App, config::Config, models::Models, output::Output};

#[derive(Debug, clap::Args)]
pub struct Eval {
    /// Golden questions or labelled calls, as JSON Lines, plain or gzipped
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// How hard to look for the answers to questions
    #[arg(long, default_value_t, value_parser = one_of::<Depth>())]
    depth: Depth,
}

impl Eval {
    /// Each file has stores of its own, or the data folder, as its content needs.
    pub async fn run(&self, config: &Config, models: &Models, tenant: &Tenant, output: &Output) -> Result<Outcome> {
        let mut outcome = Outcome::Done;
        for file in &self.files {
            let measure = async {
                let set = Set::read(file)?;
                let (app, books) = open(needs(&set), config, models, tenant, output).await?;
                let measured = self.measure(file, set, &app, output).await;
                for app in [app].into_iter().chain(books) {
                    app.close().await;
                }
                measured
            };
            outcome = outcome.max(match measure.await {
                Err(error) if !error.is::<Interrupted>() => {
                    output.error(format_args!("{}: {error}", file.display()));
                    Outcome::Failed
                }
                measured => measured?,
            });
        }
        Ok(outcome)
    }

    async fn measure(&self, file: &Path, set: Set, app: &App, output: &Output) -> Result<Outcome> {
        let name = file.display().to_string();
        let take_in = async |calls| {
            output.working_on(Some(file));
            with_workers(app, output, process(&app.client, calls)).await
        };
        let mut gaps = Vec::new();
        let calls = match set {
            Set::Golden { calls, questions } => {
                let calls = if calls.is_empty() { Vec::new() } else { take_in(calls).await? };
                golden::check_evidence(&app.client, &questions).await?;
                output.working_on(Some(file));
                let recall = golden::measure(&app.client, name, &questions, self.depth, &mut gaps).await;
                output.working_on(None);
                output.print(&recall?)?;
                calls
            }
            Set::Labelled(labelled) => {
                let calls = take_in(labelled.iter().enumerate().map(|(at, it)| it.as_input(at)).collect()).await?;
                output.print(&labelled::score(name, &labelled, &calls))?;
                calls
            }
        };
        gaps.extend(calls.into_iter().flat_map(|call| call.gaps).map(|gap| gap.reason));
        let Some(first) = gaps.first() else { return Ok(Outcome::Done) };
        output.note(format_args!(
            "{}: the figures are of work with {} gaps, such as: {first}",
            file.display(),
            gaps.len()
        ));
        Ok(Outcome::Gaps)
    }
}

fn needs(set: &Set) -> Needs {
    match set {
        Set::Golden { calls, .. } if calls.is_empty() => Needs::Reading,
        Set::Golden { .. } => Needs::Scratch(Goal::Memory),
        Set::Labelled(_) => Needs::Scratch(Goal::Records),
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
