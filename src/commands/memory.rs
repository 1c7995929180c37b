//! memory

use anyhow::Result;

use super::{Needs, Outcome};
use crate::{app::App, output::Output};

#[derive(Debug, clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn needs(&self) -> Needs {
        match *self {}
    }

    pub async fn run(self, _app: &App, _output: &Output) -> Result<Outcome> {
        match self {}
    }
}
