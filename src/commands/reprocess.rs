//! `reprocess`: stored calls are read again by the models that serve now.

use std::pin::pin;

use anyhow::Result;
use callmem_domain::Status;
use callmem_http::{Client, Conversation, Problem};
use futures::{StreamExt, TryStreamExt, future::ok, stream};
use tokio_util::task::AbortOnDropHandle;

use super::{Outcome, working::with_workers};
use crate::{args::id, output::Output, venue::Venue};

/// Enough to keep the workers busy, and too few to put new calls behind a backlog.
const AHEAD: usize = 16;

#[derive(Debug, clap::Args)]
#[group(required = true, multiple = false)]
pub struct Args {
    /// The conversations
    #[arg(value_name = "ID", value_parser = id)]
    ids: Vec<String>,
    /// All of this customer's
    #[arg(long, value_name = "ID", value_parser = id)]
    customer: Option<String>,
    /// Every conversation that is complete or partial
    #[arg(long)]
    all: bool,
}

impl Args {
    pub async fn run(self, venue: &Venue, output: &Output) -> Result<Outcome> {
        let client = &venue.client;
        let ids = if self.ids.is_empty() {
            let headings = client.list_all(self.customer).map_ok(|listed| listed.heading);
            let is_finished = |status| matches!(status, Status::Complete | Status::Partial);
            headings.try_filter_map(move |it| ok(is_finished(it.status).then_some(it.header.id))).boxed()
        } else {
            stream::iter(self.ids).map(Ok).boxed()
        };
        // Each is a task of its own, or a slow reader of our output would stall it in the middle of a transaction.
        let redone = ids.map_ok(|id| {
            let task = AbortOnDropHandle::new(tokio::spawn(redo(client.clone(), id.clone())));
            async move { Ok((id, task.await?)) }
        });
        let print_all = async {
            let (mut redone, mut outcome) = (pin!(redone.try_buffered(AHEAD)), None);
            while let Some((id, conversation)) = redone.try_next().await? {
                outcome = outcome.max(Some(match conversation {
                    Ok(conversation) => {
                        output.print(&conversation)?;
                        Outcome::of(&conversation, output)
                    }
                    Err(problem) => {
                        output.error(format_args!("{id}: {problem}"));
                        Outcome::Failed
                    }
                }));
            }
            if outcome.is_none() {
                output.remark("There is no finished conversation to read again.")?;
            }
            Ok(outcome.unwrap_or(Outcome::Done))
        };
        with_workers(venue, output, print_all).await
    }
}

async fn redo(client: Client, id: String) -> Result<Conversation, Problem> {
    client.reprocess(&id).await?;
    client.summarized(&id).await
}
