//! The learning loop, with a file for each step.

mod dataset;
pub mod fetch;
mod packs;
mod reference;
mod shadow;
mod tasks;

use anyhow::Result;

use super::{Needs, Outcome};
use crate::{output::Output, venue::Venue};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Define what to find in calls besides the built-in types
    #[command(subcommand)]
    Tasks(tasks::Command),
    /// Write training data from the frontier's logged answers and people's corrections
    Dataset(dataset::Args),
    /// Keep labelled calls to score packs on
    #[command(subcommand)]
    Reference(reference::Command),
    #[command(flatten)]
    Packs(packs::Command),
    /// Show how candidates, and the frontier, agree with what calls were served
    Shadow(shadow::Args),
    /// Download every model into the cache, for a machine that has no network
    Fetch,
}

impl Command {
    pub fn needs(&self) -> Needs {
        match self {
            Self::Tasks(command) => command.needs(),
            Self::Dataset(_) => Needs::Reading,
            Self::Reference(command) => command.needs(),
            Self::Packs(command) => command.needs(),
            Self::Shadow(_) | Self::Fetch => Needs::Reading,
        }
    }

    pub async fn run(self, venue: &Venue, output: &Output) -> Result<Outcome> {
        match self {
            Self::Tasks(command) => command.run(&venue.client, output).await,
            Self::Dataset(dataset) => dataset.run(&venue.client, output).await,
            Self::Reference(command) => command.run(&venue.client, output).await,
            Self::Packs(command) => command.run(&venue.client, output).await,
            Self::Shadow(shadow) => shadow.run(venue, output).await,
            Self::Fetch => unreachable!("it opens the stores itself"),
        }
    }
}
