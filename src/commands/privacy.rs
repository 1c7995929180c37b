//! What a compliance officer does: erase, export, hold, and set how long things are kept.

mod choose;
mod erase;
mod erasures;
pub mod export;
mod holds;
mod receipt;
mod retention;

use anyhow::Result;
use callmem_domain::Goal;

use super::{Needs, Outcome};
use crate::{output::Output, venue::Venue};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Erase a customer, a conversation or the tenant from every store, and print the receipt
    Erase(erase::Args),
    /// List erasures, decide on those that callers asked for, or print the erasure log
    #[command(subcommand)]
    Erasures(erasures::Command),
    /// Check a receipt, or print the key that does
    #[command(subcommand)]
    Receipt(receipt::Command),
    /// Place, release and list legal holds
    #[command(subcommand)]
    Hold(holds::Command),
    /// Show, set and apply how long things are kept
    #[command(subcommand)]
    Retention(retention::Command),
    /// Print all that is held about a customer, or records as CSV
    Export(export::Args),
}

impl Command {
    pub fn needs(&self) -> Needs {
        match self {
            Self::Retention(retention::Command::Set(_)) => Needs::Writing,
            Self::Receipt(receipt::Command::Verify { public_key: Some(_), .. }) => Needs::Scratch(Goal::Memory),
            _ => Needs::Reading,
        }
    }

    pub async fn run(self, venue: &Venue, output: &Output) -> Result<Outcome> {
        match self {
            Self::Erase(args) => args.run(venue, output).await,
            Self::Erasures(command) => command.run(venue, output).await,
            Self::Receipt(command) => command.run(venue, output).await,
            Self::Hold(command) => command.run(venue, output).await,
            Self::Retention(command) => command.run(venue, output).await,
            Self::Export(args) => args.run(&venue.client, output).await,
        }
    }
}
