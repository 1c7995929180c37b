//! The command line, and start-up.

mod app;
mod args;
mod commands;
mod config;
mod draft;
mod folder;
mod inputs;
mod jobs;
mod models;
mod output;
mod venue;

use std::io;

use callmem_telemetry::{LogFormat, Telemetry};

use crate::{args::Args, commands::Outcome, config::Config, output::Output};

const DONE: u8 = 0;
const FAILED: u8 = 1;
const DONE_WITH_GAPS: u8 = 3;
/// What a shell reports for a program whose reader, such as `head`, has gone away.
const BROKEN_PIPE: u8 = 141;

fn main() {
    let args = Args::read();
    let config = Config::load(args.config.clone(), args.data.clone());
    let output = Output::new(args.json, config.as_ref().map_or(LogFormat::Text, |it| it.telemetry.log_format));
    quieten_panics();
    let status = match config.and_then(|config| run(args, config, &output)) {
        Ok(Outcome::Done) => DONE,
        Ok(Outcome::Gaps) => DONE_WITH_GAPS,
        Ok(Outcome::Failed) => FAILED,
        Err(error) if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe) => BROKEN_PIPE,
        Err(error) => match error.downcast::<clap::Error>() {
            Ok(usage) => usage.exit(),
            Err(error) => {
                output.error(error);
                FAILED
            }
        },
    };
    callmem_inference::exit(status)
}

fn run(args: Args, config: Config, output: &Output) -> anyhow::Result<Outcome> {
    let _telemetry = Telemetry::start(config.log.as_deref().unwrap_or("warn"), &config.telemetry)?;
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(commands::run(args, config, output));
    // Nothing that is left matters, and a download that was interrupted would hold up the exit.
    runtime.shutdown_background();
    outcome
}

/// A panic's message can quote the string it was about, which may not have been masked yet.
fn quieten_panics() {
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        eprintln!("callmem hit a bug at {place}; please report it");
    }));
}
