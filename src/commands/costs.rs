//! `costs`.

use anyhow::{Result, anyhow};
use callmem_http::{Client, costs::Period};
use jiff::civil::Date;

use super::Outcome;
use crate::{args::id, output::Output};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The first UTC day, as 2026-03-01 [default: 30 days in all]
    #[arg(long, value_name = "DATE")]
    since: Option<Date>,
    /// The last UTC day [default: today]
    #[arg(long, value_name = "DATE")]
    until: Option<Date>,
    /// List one conversation's LLM calls instead
    #[arg(long, value_name = "ID", value_parser = id, conflicts_with_all = ["since", "until"])]
    conversation: Option<String>,
}

impl Args {
    pub async fn run(self, client: &Client, output: &Output) -> Result<Outcome> {
        let Some(id) = self.conversation else {
            output.print(&client.costs(Period { since: self.since, until: self.until }).await?)?;
            return Ok(Outcome::Done);
        };
        let calls = client.llm_calls(&id).await.map_err(|problem| anyhow!("{id}: {problem}"))?.calls;
        output.list(&calls, "No LLM was asked about it.")?;
        Ok(Outcome::Done)
    }
}
