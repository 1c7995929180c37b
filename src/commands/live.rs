//! `live`: a call that is sent while it goes on.

use std::path::PathBuf;

use anyhow::Result;
use callmem_domain::{Details, Identifiers};
use callmem_http::Client;

use super::{Outcome, working::with_workers};
use crate::{
    args::{Times, id},
    inputs::live_turns,
    output::Output,
    venue::Venue,
};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Open a call, and print it
    Open {
        /// The conversation's id [default: a random one]
        #[arg(long, value_parser = id)]
        id: Option<String>,
        /// Whose call it is
        #[arg(long, value_name = "ID", value_parser = id)]
        customer: Option<String>,
        /// The caller's number, by which their customer is found or made
        #[arg(long)]
        phone: Option<String>,
        #[command(flatten)]
        times: Times,
    },
    /// Add what was said next, and print the call once that is searchable
    Append {
        #[arg(value_parser = id)]
        id: String,
        /// Turns as JSON: a list, or one a line; - is standard input
        #[arg(default_value = "-")]
        file: PathBuf,
    },
    /// End a call, and print it as `ingest` would
    Close {
        #[arg(value_parser = id)]
        id: String,
    },
}

impl Command {
    pub async fn run(self, venue: &Venue, output: &Output) -> Result<Outcome> {
        let client = &venue.client;
        // Sent before any worker starts, since standard input may be long in coming.
        let id = self.send(client).await?;
        let conversation = with_workers(venue, output, async { Ok(client.summarized(&id).await?) }).await?;
        output.print(&conversation)?;
        Ok(Outcome::of(&conversation, output))
    }

    /// Gives the conversation's id.
    async fn send(self, client: &Client) -> Result<String> {
        Ok(match self {
            Self::Open { id, customer, phone, times } => {
                let started_at = times.started_at()?;
                let identifiers = Identifiers { phone, email: None };
                client.open_call(&Details { id, customer, identifiers, started_at, ..Details::default() }).await?.id
            }
            Self::Append { id, file } => client.append_turns(&id, live_turns(&file)?).await?.id,
            Self::Close { id } => client.close_call(&id).await?.id,
        })
    }
}
