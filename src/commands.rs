//! Each command is a client of the services' routes.

pub mod briefs;
mod doctor;
pub mod knowledge;
pub mod memory;
mod names;
mod process;
mod recall;
pub mod search;
mod send;
mod serve;
mod working;

use std::path::PathBuf;

use anyhow::Result;
use callmem_domain::Goal;
use callmem_runtime::Embedded;

use crate::{
    app::App,
    args::{Args, Command},
    config::Config,
    models::Models,
    output::Output,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Done,
    /// Something failed, and the command has said what.
    Failed,
}

/// What a command does with the data folder.
#[derive(Clone, Copy, Debug)]
pub enum Needs {
    /// It acts on what is there, if anything is.
    Reading,
    /// It adds something, so the folder is made if need be.
    Writing,
    /// It runs on scratch stores.
    Scratch(Goal),
}

pub async fn run(args: Args, output: &Output) -> Result<Outcome> {
    let config = Config::load(args.config, args.data)?;
    let models = Models::new(&config, output.progress());
    let needs = match &args.command {
        Command::Doctor => return doctor::run(&config, &models, &args.tenant, output).await,
        Command::Transcribe(_) => Needs::Scratch(Goal::Transcript),
        Command::Extract(_) => Needs::Scratch(Goal::Records),
        Command::Ingest { .. } | Command::Serve { .. } => Needs::Writing,
        Command::Show { .. } | Command::List { .. } => Needs::Reading,
        Command::Search(command) => command.needs(),
        Command::Memory(command) => command.needs(),
        Command::Briefs(command) => command.needs(),
        Command::Knowledge(command) => command.needs(),
    };
    let (goal, data) = match needs {
        Needs::Reading => (Goal::Memory, existing(config.data_folder()?, output)),
        Needs::Writing => (Goal::Memory, Some(config.data_folder()?)),
        Needs::Scratch(goal) => (goal, None),
    };
    let app = App::open(&config, models, goal, data.as_deref(), args.tenant.clone()).await?;
    let job = |replace| process::Job { app: &app, output, replace, names: Default::default() };
    let outcome = match args.command {
        Command::Ingest { calls, replace } => job(replace).run(calls).await,
        Command::Extract(calls) | Command::Transcribe(calls) => job(false).run(calls).await,
        Command::Show { id } => recall::show(&app.client, &id, output).await,
        Command::List { customer } => recall::list(&app.client, customer, output).await,
        Command::Search(command) => command.run(&app, output).await,
        Command::Memory(command) => command.run(&app, output).await,
        Command::Briefs(command) => command.run(&app, output).await,
        Command::Knowledge(command) => command.run(&app, output).await,
        Command::Serve { listen } => serve::run(&app, listen, args.tenant, output).await,
        Command::Doctor => unreachable!("the doctor opens the stores itself, to report on them"),
    };
    app.close().await;
    outcome
}

/// A command that only reads makes no data folder: its path may be mistyped.
fn existing(folder: PathBuf, output: &Output) -> Option<PathBuf> {
    if !Embedded::exists(&folder) {
        output.note(format_args!("nothing has been ingested into {}", folder.display()));
        return None;
    }
    Some(folder)
}
