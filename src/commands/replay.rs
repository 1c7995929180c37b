//! `replay`: stored calls go through the same handlers again, on scratch stores.

mod difference;

use std::{path::PathBuf, pin::pin};

use anyhow::{Result, anyhow};
use axum::http::{Request, header::CONTENT_TYPE};
use callmem_domain::{BuiltIn, Goal, RecordType, Status, Tenant};
use callmem_http::{Client, Code, ImportOptions, Problem, client::lines, media};
pub use difference::{Difference, Totals};
use futures::{Stream, StreamExt, TryStreamExt, future::ok, stream};
use serde_json::json;
use tokio_util::task::AbortOnDropHandle;

use super::{Outcome, working::with_workers};
use crate::{
    app::{App, Principal},
    args::{id, not_remote},
    config::{Config, read_short_text},
    jobs::{Line, Replay},
    output::Output,
    venue::Venue,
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
        self.request().set_scores(config);
        let Config { pack, ladder, .. } = config;
        let paths = [
            (pack, &self.pack),
            (&mut ladder.residue_prompt, &self.residue_prompt),
            (&mut ladder.frontier_prompt, &self.frontier_prompt),
        ];
        for (setting, flag) in paths {
            *setting = flag.clone().or(setting.take());
        }
    }

    pub async fn run(self, stored: &Venue, config: &Config, tenant: &Tenant, output: &Output) -> Result<Outcome> {
        let Some(app) = &stored.app else { return self.run_on_server(&stored.client, output).await };
        let request = self.request();
        let principal = Principal { tenant, books: Some(app.ports().clone()), answers: request.answers() };
        let scratch = Venue::from(App::scratch(config, &app.models, Goal::Records, principal).await?);
        app.models.pack.get().await?;
        let replays = differences(&stored.client, scratch.client.clone(), request);
        let outcome = with_workers(&scratch, output, print_all(replays, output)).await;
        scratch.close().await;
        outcome
    }

    async fn run_on_server(self, client: &Client, output: &Output) -> Result<Outcome> {
        if self.pack.is_some() {
            return Err(not_remote("--pack names a folder on this machine"));
        }
        let read = |file: &Option<PathBuf>| {
            file.as_ref()
                .map(|it| read_short_text(it).map_err(|cause| anyhow!("the prompt in {}: {cause}", it.display())))
                .transpose()
        };
        let (residue_prompt, frontier_prompt) = (read(&self.residue_prompt)?, read(&self.frontier_prompt)?);
        let body = serde_json::to_vec(&Replay { residue_prompt, frontier_prompt, ..self.request() })?;
        let answer = client.send(Request::post("/v1/replays").header(CONTENT_TYPE, media::JSON), body.into()).await?;
        print_all(lines(answer).map_ok(Line::into_result), output).await
    }

    fn request(&self) -> Replay {
        Replay {
            ids: self.ids.clone(),
            customer: self.customer.clone(),
            threshold: self.threshold.iter().copied().collect(),
            sure: self.sure.iter().copied().collect(),
            offline: self.offline,
            ..Replay::default()
        }
    }
}

/// How each call comes out on `scratch`, or why it does not.
pub fn differences(
    stored: &Client,
    scratch: Client,
    Replay { ids, customer, .. }: Replay,
) -> impl Stream<Item = Result<Result<Difference, Problem>, Problem>> + Send {
    let ids = match ids.is_empty() {
        true => stored.list_all(customer).map_ok(|listed| listed.heading.header.id).boxed(),
        false => stream::iter(ids).map(Ok).boxed(),
    };
    // Each is a task of its own, or a slow reader of our output would stall it in the middle of a transaction.
    let replays = ids.map_ok(move |id| {
        let task = AbortOnDropHandle::new(tokio::spawn(replay(stored.clone(), scratch.clone(), id.clone())));
        async move { Ok(task.await?.map_err(|problem| Problem { detail: format!("{id}: {problem}"), ..problem })) }
    });
    replays.try_buffered(AHEAD).boxed()
}

async fn print_all(
    replays: impl Stream<Item = Result<Result<Difference, Problem>, Problem>>,
    output: &Output,
) -> Result<Outcome> {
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

async fn replay(stored: Client, scratch: Client, id: String) -> Result<Difference, Problem> {
    let before = stored.conversation(&id).await?;
    if !matches!(before.heading.status, Status::Complete | Status::Partial) {
        let cause = format!("it is {}, so there is nothing to compare", before.heading.status);
        return Err(Code::Conflict.because(format!("{cause}; `callmem retry` finishes it")));
    }
    let header = &before.heading.header;
    let call = json!({"id": id, "customer": header.customer, "started_at": header.started_at, "turns": before.turns});
    let file = stream::once(ok(call.to_string().into()));
    scratch.import(&ImportOptions::default(), file).await?.try_collect::<Vec<_>>().await?;

    let after = scratch.summarized(&id).await?;
    if let Some(cause) = &after.heading.error {
        return Err(Code::InvalidInput.because(cause));
    }
    let (paid, would_pay) = (stored.llm_calls(&id).await?.calls, scratch.llm_calls(&id).await?.calls);
    Ok(Difference::between((before, &paid), (after, &would_pay)))
}

pub fn is_score(score: &f32) -> bool {
    *score > 0.0 && *score <= 1.0
}

fn level(text: &str) -> Result<(RecordType, f32)> {
    let (kind, score) = text.split_once('=').ok_or_else(|| anyhow!("write a type and a score, as date=0.6"))?;
    let BuiltIn(kind) = kind.trim().parse()?;
    let score = score.trim().parse().ok().filter(is_score);
    Ok((kind, score.ok_or_else(|| anyhow!("a score is above 0 and at most 1"))?))
}
