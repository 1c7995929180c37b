//! The command line, and start-up.

mod app;
mod args;
mod commands;
mod config;
mod inputs;
mod manifest;
mod models;
mod output;

use std::{io, process::ExitCode};

use clap::Parser;
use tracing_subscriber::EnvFilter;

use crate::{args::Args, commands::Outcome, output::Output};

const DONE_WITH_GAPS: u8 = 3;
/// What a shell reports for a program whose reader, such as `head`, has gone away.
const BROKEN_PIPE: u8 = 141;

fn main() -> ExitCode {
    let args = Args::parse();
    let output = Output::new(args.json);
    start_logging();
    match run(args, &output) {
        Ok(Outcome::Done) => ExitCode::SUCCESS,
        Ok(Outcome::Gaps) => DONE_WITH_GAPS.into(),
        Ok(Outcome::Failed) => ExitCode::FAILURE,
        Err(error) if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe) => {
            BROKEN_PIPE.into()
        }
        Err(error) => match error.downcast::<clap::Error>() {
            Ok(usage) => usage.exit(),
            Err(error) => {
                output.error(error);
                ExitCode::FAILURE
            }
        },
    }
}

fn run(args: Args, output: &Output) -> anyhow::Result<Outcome> {
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(commands::run(args, output));
    // Nothing that is left matters, and a download that was interrupted would hold up the exit.
    runtime.shutdown_background();
    outcome
}

fn start_logging() {
    // sqlx warns of every statement that waited a second for another process's lock.
    let filter = EnvFilter::try_from_env("CALLMEM_LOG").unwrap_or_else(|_| EnvFilter::new("warn,sqlx=error"));
    tracing_subscriber::fmt().with_env_filter(filter).with_target(false).with_writer(io::stderr).init();
    // A panic's message can quote the string it was about, which may not have been masked yet.
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        eprintln!("callmem hit a bug at {place}; please report it");
    }));
}
