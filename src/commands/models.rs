//! The learning loop, with a file for each step.

mod tasks;

use anyhow::Result;

use super::{Needs, Outcome};
use crate::{output::Output, venue::Venue};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Define what to find in calls besides the built-in types
    #[command(subcommand)]
    Tasks(tasks::Command),
}

impl Command {
    pub fn needs(&self) -> Needs {
        match self {
            Self::Tasks(command) => command.needs(),
        }
    }

    pub async fn run(self, venue: &Venue, output: &Output) -> Result<Outcome> {
        match self {
            Self::Tasks(command) => command.run(&venue.client, output).await,
        }
    }
}
