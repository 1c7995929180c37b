//! How candidates, and the frontier, compare with what calls were served.

use std::time::Duration;

use anyhow::Result;
use callmem_domain::RecordType;
use callmem_http::models::ShadowOptions;

use crate::{
    app::Role,
    commands::{
        Outcome,
        working::{PATIENCE, supervising},
    },
    output::{Output, text::count},
    venue::Venue,
};

const LOOK_EVERY: Duration = Duration::from_millis(250);

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Only this task
    #[arg(long, value_name = "TYPE")]
    task: Option<RecordType>,
    /// How many disagreements to show of each task [default: 20]
    #[arg(long, value_name = "N")]
    limit: Option<u32>,
}

impl Args {
    pub async fn run(self, venue: &Venue, output: &Output) -> Result<Outcome> {
        let (client, options) = (&venue.client, ShadowOptions { task: self.task, limit: self.limit });
        let mut report = client.shadow(&options).await?;
        // No other command compares, so that none is held up by it.
        if let Some(app) = venue.app.as_ref().filter(|_| report.waiting > 0) {
            output.note(format_args!("comparing {}", count(report.waiting as usize, "call")));
            let (mut workers, _presence) = app.start_workers(&[], Some(PATIENCE)).await?;
            Role::ALL.iter().try_for_each(|&role| app.start_trials(role, &mut workers))?;
            let drained = async {
                while client.models().await?.waiting > 0 {
                    tokio::time::sleep(LOOK_EVERY).await;
                }
                Ok(())
            };
            supervising(workers, output, drained).await?;
            report = client.shadow(&options).await?;
        }
        if report.waiting > 0 {
            output.note(format_args!("the server has yet to compare {}", count(report.waiting as usize, "call")));
        }
        output.list(&report.trials, "No pack is a candidate, or has been promoted.")?;
        Ok(Outcome::Done)
    }
}
