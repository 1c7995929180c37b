//! `hold`.

use anyhow::{Result, anyhow};
use callmem_http::{
    Client,
    erasure::{Hold, HoldOptions, NewHold},
};

use super::erase::see_through;
use crate::{args::id, commands::Outcome, output::Output, venue::Venue};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Keep everything of a customer's from being erased, replaced or expired
    Add {
        #[arg(long, value_name = "ID", value_parser = id)]
        customer: String,
        /// Such as the matter's reference
        #[arg(long)]
        reason: Option<String>,
    },
    /// Release a hold, and carry out the erasures that were waiting for it
    Release {
        #[arg(long, value_name = "ID", value_parser = id)]
        customer: String,
    },
    /// Print the holds in force
    List {
        /// Only this customer's
        #[arg(long, value_name = "ID", value_parser = id)]
        customer: Option<String>,
    },
}

impl Command {
    pub async fn run(self, venue: &Venue, output: &Output) -> Result<Outcome> {
        let client = &venue.client;
        let (holds, receipts) = match self {
            Self::Add { customer, reason } => {
                let placed = client.hold(&customer, &NewHold { reason }).await;
                (vec![placed.map_err(|problem| anyhow!("{customer}: {problem}"))?], Vec::new())
            }
            Self::Release { customer } => {
                let released = client.release(&customer).await.map_err(|problem| anyhow!("{customer}: {problem}"))?;
                (released.holds, released.receipts)
            }
            Self::List { customer } => (in_force(client, customer).await?, Vec::new()),
        };
        output.list(&holds, "No holds.")?;
        see_through(venue, receipts, output).await
    }
}

async fn in_force(client: &Client, customer: Option<String>) -> Result<Vec<Hold>> {
    let (mut holds, mut options) = (Vec::new(), HoldOptions { customer, ..HoldOptions::default() });
    loop {
        let page = client.holds(&options).await?;
        holds.extend(page.holds);
        options.cursor = page.cursor;
        if options.cursor.is_none() {
            return Ok(holds);
        }
    }
}
