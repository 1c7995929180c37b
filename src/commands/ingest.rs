//! `ingest`: of one call, or of years of them.

mod watch;

use std::time::Duration;

use anyhow::Result;
use callmem_http::{ImportOptions, imports::Notify};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::{
    Needs, Outcome,
    process::{Job, Mode},
    working::Interrupted,
};
use crate::{
    args::Calls,
    config::Config,
    inputs::{Manner, Sources},
    output::{Output, Rehearsal},
    venue::Venue,
};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    calls: Calls,
    /// Replace a stored conversation that has the same id and other content
    #[arg(long)]
    replace: bool,
    /// Store nothing; say what would be taken, and estimate the time and spend
    #[arg(long, conflicts_with_all = ["watch", "no_wait"])]
    dry_run: bool,
    /// Stop once the calls are safely queued
    #[arg(long)]
    no_wait: bool,
    /// Go on taking new files until interrupted
    #[arg(long, conflicts_with = "id")]
    watch: bool,
    /// How long a watched file must stay the same before it is taken
    #[arg(long, value_name = "SECONDS", default_value_t = 10, requires = "watch")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    settle: u32,
    /// Which calls webhooks and the public topic hear of; recent ones are of the last three days
    #[arg(long, value_name = "CALLS", default_value = "recent")]
    #[arg(value_parser = PossibleValuesParser::new(["all", "recent", "none"]).try_map(|it| serde_json::from_value::<Notify>(it.into())))]
    notify: Notify,
}

impl Args {
    pub fn needs(&self) -> Needs {
        if self.dry_run { Needs::Reading } else { Needs::Writing }
    }

    pub async fn run(self, venue: &Venue, config: &Config, output: &Output) -> Result<Outcome> {
        let options = ImportOptions { replace: self.replace, notify: Some(self.notify), ..ImportOptions::default() };
        let manner = if self.watch { Manner::Watched } else { Manner::Joined };
        let sources = Sources::new(self.calls, options, manner, config.data_folder().ok())?;
        let mode = match (self.dry_run, self.no_wait) {
            (true, _) => Mode::Rehearse,
            (_, true) => Mode::Queue,
            _ => Mode::Finish,
        };
        let mut job = Job::new(venue, output, mode);
        let ended = if self.watch {
            let watched = watch::watch(&mut job, sources, Duration::from_secs(self.settle.into())).await;
            watched.or_else(|error| if error.is::<Interrupted>() { Ok(()) } else { Err(error) })
        } else {
            job.once(sources).await
        };
        let (load, has_queued) = (job.load, job.has_queued);
        let outcome = job.close(ended)?;
        if self.dry_run {
            output.print(&Rehearsal { load, estimate: venue.client.estimate(load).await? })?;
        } else if has_queued && venue.app.is_some() {
            output.note(
                "what is queued waits for `callmem serve`, `callmem retry --all`, or this command without --no-wait",
            );
        }
        Ok(outcome)
    }
}
