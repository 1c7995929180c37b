//! `replay`: stored calls go through the same handlers again, on scratch stores.

mod difference;

use std::{path::PathBuf, pin::pin};

use anyhow::{Result, anyhow, bail};
use callmem_domain::{Goal, RecordType, Status, Tenant};
use callmem_gateway::Source;
use callmem_http::{Client, ImportOptions};
use callmem_runtime::Failure;
pub use difference::{Difference, Totals};
use futures::{Stream, StreamExt, TryStreamExt, future::ok, stream};
use serde_json::json;
use tokio_util::task::AbortOnDropHandle;

use super::{Outcome, working::with_workers};
use crate::{
    app::{App, Principal},
    args::id,
    config::Config,
    output::Output,
};

/// How many conversations are replayed at a time.
const AHEAD: usize = 16;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The conversations [default: all]
    #[arg(value_name = "ID", value_parser = id)]
    ids: Vec<String>,
    /// Only this customer's
    #[arg(long, value_name = "ID", value_parser = id, conflicts_with = "ids")]
    customer: Option<String>,
    /// Use the pack in this folder
    #[arg(long, value_name = "DIR")]
    pack: Option<PathBuf>,
    /// Keep a type's spans from this score, as date=0.6
    #[arg(long, value_name = "TYPE=SCORE", value_parser = level)]
    threshold: Vec<(RecordType, f32)>,
    /// Take a type's spans as beyond doubt from this score
    #[arg(long, value_name = "TYPE=SCORE", value_parser = level)]
    sure: Vec<(RecordType, f32)>,
    /// Use this prompt for the budget tier
    #[arg(long, value_name = "FILE")]
    residue_prompt: Option<PathBuf>,
    /// Use this prompt for the frontier
    #[arg(long, value_name = "FILE")]
    frontier_prompt: Option<PathBuf>,
    /// Spend nothing: a request that is not in the log is a gap
    #[arg(long)]
    offline: bool,
}

impl Args {
    pub fn change(&self, config: &mut Config) {
        let Config { pack, ladder, tasks, .. } = config;
        let paths = [
            (pack, &self.pack),
            (&mut ladder.residue_prompt, &self.residue_prompt),
            (&mut ladder.frontier_prompt, &self.frontier_prompt),
        ];
        for (setting, flag) in paths {
            *setting = flag.clone().or(setting.take());
        }
        self.threshold.iter().for_each(|&(kind, score)| tasks.entry(kind).or_default().threshold = Some(score));
        self.sure.iter().for_each(|&(kind, score)| tasks.entry(kind).or_default().sure = Some(score));
    }

    pub async fn run(self, stored: &App, config: &Config, tenant: &Tenant, output: &Output) -> Result<Outcome> {
        let answers = if self.offline { Source::LogAlone } else { Source::LogThenModels };
        let principal = Principal { tenant, books: Some(stored), answers };
        let scratch = App::scratch(config, &stored.models, Goal::Records, principal).await?;
        scratch.models.pack.get().await?;

        let ids = match self.ids.is_empty() {
            true => stored.client.list_all(self.customer).map_ok(|listed| listed.heading.header.id).left_stream(),
            false => stream::iter(self.ids).map(Ok).right_stream(),
        };
        // Each is a task of its own, or a slow reader of our output would stall it in the middle of a transaction.
        let replays = ids.map_ok(|id| {
            let task =
                AbortOnDropHandle::new(tokio::spawn(replay(stored.client.clone(), scratch.client.clone(), id.clone())));
            async move { Ok(task.await.map_err(Failure::from)?.map_err(|cause| anyhow!("{id}: {cause}"))) }
        });
        let outcome = with_workers(&scratch, output, print_all(replays.try_buffered(AHEAD).err_into(), output)).await;
        scratch.close().await;
        outcome
    }
}

async fn print_all(replays: impl Stream<Item = Result<Result<Difference>>>, output: &Output) -> Result<Outcome> {
    let (mut replays, mut totals, mut outcome) = (pin!(replays), Totals::default(), Outcome::Done);
    while let Some(replayed) = replays.try_next().await? {
        match replayed {
            Ok(difference) => {
                output.print(&difference)?;
                totals.add(&difference);
                outcome = outcome.max(if difference.gaps.is_empty() { Outcome::Done } else { Outcome::Gaps });
            }
            Err(failure) => {
                output.error(failure);
                outcome = Outcome::Failed;
            }
        }
    }
    output.remark(totals)?;
    Ok(outcome)
}

async fn replay(stored: Client, scratch: Client, id: String) -> Result<Difference> {
    let before = stored.conversation(&id).await?;
    if !matches!(before.heading.status, Status::Complete | Status::Partial) {
        bail!("it is {}, so there is nothing to compare; `callmem retry` finishes it", before.heading.status);
    }
    let header = &before.heading.header;
    let call = json!({"id": id, "customer": header.customer, "started_at": header.started_at, "turns": before.turns});
    let file = stream::once(ok(serde_json::to_vec(&call)?.into()));
    scratch.import(&ImportOptions::default(), file).await?.try_collect::<Vec<_>>().await?;

    let after = scratch.summarized(&id).await?;
    if let Some(cause) = &after.heading.error {
        bail!("{cause}");
    }
    let (paid, would_pay) = (stored.llm_calls(&id).await?.calls, scratch.llm_calls(&id).await?.calls);
    Ok(Difference::between((before, &paid), (after, &would_pay)))
}

fn level(text: &str) -> Result<(RecordType, f32)> {
    let (kind, score) = text.split_once('=').ok_or_else(|| anyhow!("write a type and a score, as date=0.6"))?;
    let kind = kind.trim().parse().map_err(|_| anyhow!("{kind} is not a record type"))?;
    let score = score.trim().parse().ok().filter(|score| *score > 0.0 && *score <= 1.0);
    Ok((kind, score.ok_or_else(|| anyhow!("a score is above 0 and at most 1"))?))
}
