//! `retention`.

use anyhow::{Result, anyhow};
use callmem_http::erasure::{ExpiryOptions, Retention};

use super::{choose::confirm, erase::see_through};
use crate::{
    commands::Outcome,
    output::{Output, privacy::extent},
    venue::Venue,
};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Print for how long the tenant keeps each kind of thing
    Show,
    /// Change it. A server applies it every hour
    Set(Periods),
    /// Erase what has expired, and print the receipts
    Run {
        /// Count what would go, and change nothing
        #[arg(long)]
        dry_run: bool,
        /// Do not ask
        #[arg(long, short)]
        yes: bool,
    },
}

#[derive(Debug, clap::Args)]
#[group(required = true, multiple = true)]
pub struct Periods {
    /// Conversations and all that was drawn from them: a number of days, or `forever`
    #[arg(long, value_name = "DAYS", value_parser = period)]
    transcript: Option<Period>,
    /// Kept audio
    #[arg(long, value_name = "DAYS", value_parser = period)]
    audio: Option<Period>,
    /// What LLMs were asked and answered
    #[arg(long, value_name = "DAYS", value_parser = period)]
    llm_log: Option<Period>,
}

#[derive(Clone, Copy, Debug)]
struct Period(Option<u32>);

fn period(text: &str) -> Result<Period> {
    let text = text.trim().to_lowercase();
    let days = ["days", "day", "d"].iter().find_map(|unit| text.strip_suffix(unit)).unwrap_or(&text).trim().parse();
    let days = if text == "forever" { None } else { Some(days.map_err(|_| anyhow!("give days, or `forever`"))?) };
    Ok(Period(days))
}

impl Command {
    pub async fn run(self, venue: &Venue, output: &Output) -> Result<Outcome> {
        let client = &venue.client;
        let retention = match self {
            Self::Show => client.retention().await?,
            Self::Set(Periods { transcript, audio, llm_log }) => {
                let (old, or) = (client.retention().await?, |new: Option<Period>, old| new.map_or(old, |new| new.0));
                let (transcript, audio) = (or(transcript, old.transcript), or(audio, old.audio));
                client.set_retention(Retention { transcript, audio, llm_log: or(llm_log, old.llm_log) }).await?
            }
            Self::Run { dry_run, yes } => return expire(venue, dry_run, yes, output).await,
        };
        output.print(&retention)?;
        Ok(Outcome::Done)
    }
}

async fn expire(venue: &Venue, dry_run: bool, yes: bool, output: &Output) -> Result<Outcome> {
    let next = async |dry_run| anyhow::Ok(venue.client.expire(ExpiryOptions { dry_run }).await?.receipts);
    confirm(yes || dry_run, async || {
        let extents = Vec::from_iter(next(true).await?.iter().map(extent));
        Ok(format!("Erase {}?", if extents.is_empty() { "whatever has expired".into() } else { extents.join("; ") }))
    })
    .await?;
    let mut receipts = next(dry_run).await?;
    if receipts.is_empty() {
        output.remark("Nothing has expired.")?;
    }
    while !receipts.is_empty() {
        let outcome = see_through(venue, receipts, output).await?;
        if dry_run || outcome != Outcome::Done {
            return Ok(outcome);
        }
        receipts = next(false).await?;
    }
    Ok(Outcome::Done)
}
