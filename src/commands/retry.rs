//! `retry`.

use anyhow::{Result, anyhow};
use callmem_domain::Status;
use futures::{TryStreamExt, future::ok};

use super::{Outcome, working::with_workers};
use crate::{args::id, output::Output, venue::Venue};

#[derive(Debug, clap::Args)]
#[group(required = true, multiple = false)]
pub struct Args {
    /// The conversation
    #[arg(value_parser = id)]
    id: Option<String>,
    /// Every conversation that is not complete
    #[arg(long)]
    all: bool,
}

impl Args {
    pub async fn run(self, venue: &Venue, output: &Output) -> Result<Outcome> {
        let client = &venue.client;
        let ids: Vec<String> = match self.id {
            Some(id) => vec![id],
            None => {
                let headings = client.list_all(None).map_ok(|listed| listed.heading);
                headings
                    .try_filter_map(|it| {
                        ok((!matches!(it.status, Status::Complete | Status::Open)).then_some(it.header.id))
                    })
                    .try_collect()
                    .await?
            }
        };
        if ids.is_empty() {
            output.remark("Every conversation is complete.")?;
            return Ok(Outcome::Done);
        }
        for id in &ids {
            client.retry(id).await.map_err(|problem| anyhow!("{id}: {problem}"))?;
        }
        let finish = async {
            let mut outcome = Outcome::Done;
            for id in &ids {
                let conversation = client.settled(id).await?;
                output.print(&conversation)?;
                outcome = outcome.max(Outcome::of(&conversation, output));
            }
            for id in &ids {
                client.outwait(id).await?;
            }
            Ok(outcome)
        };
        with_workers(venue, output, finish).await
    }
}
