//! `brief`, `summaries` and `context`.

use std::path::PathBuf;

use anyhow::Result;
use callmem_domain::CallTime;
use callmem_http::briefs::{BriefOptions, ContextRequest, MAX_BUDGET, SummariesOptions};
use callmem_summary::Grain;
use clap::{
    builder::{PossibleValuesParser, TypedValueParser},
    value_parser,
};

use super::{Needs, Outcome};
use crate::{args::id, inputs::live_turns, output::Output, venue::Venue};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// What an agent should know on picking up a customer's call
    Brief {
        #[arg(value_parser = id)]
        customer: String,
        #[command(flatten)]
        clock: Clock,
    },
    /// What a customer's calls came to, month by month or year by year
    Summaries {
        #[arg(value_parser = id)]
        customer: String,
        #[arg(long, default_value = "month", value_parser = grain())]
        by: Grain,
    },
    /// Fill a budget of tokens with what bears on a question, for an LLM's prompt
    Context(Context),
}

#[derive(Debug, clap::Args)]
pub struct Context {
    /// A question, or a few words
    #[arg(value_name = "QUERY", required = true)]
    words: Vec<String>,
    /// Whose memory to draw on; without one, only knowledge and the live turns
    #[arg(long, value_name = "ID", value_parser = id)]
    customer: Option<String>,
    /// The most tokens to give
    #[arg(long, value_name = "TOKENS", default_value_t = 1000, value_parser = value_parser!(u32).range(..=MAX_BUDGET as i64))]
    budget: u32,
    /// The call so far, as a conversation or its turns; - is standard input. It is masked, and not stored
    #[arg(long, value_name = "FILE")]
    live: Option<PathBuf>,
    /// A live call, whose turns so far and whose customer to draw on
    #[arg(long, value_name = "ID", value_parser = id)]
    conversation: Option<String>,
    #[command(flatten)]
    clock: Clock,
}

#[derive(Debug, clap::Args)]
pub struct Clock {
    /// Judge what is overdue or stale as at this time: 2026-03-05T10:00:00-05:00
    #[arg(long, value_name = "TIME")]
    now: Option<CallTime>,
}

fn grain() -> impl TypedValueParser<Value = Grain> {
    PossibleValuesParser::new(["month", "year"]).try_map(|name| name.parse::<Grain>())
}

impl Command {
    pub fn needs(&self) -> Needs {
        Needs::Reading
    }

    pub async fn run(self, venue: &Venue, output: &Output) -> Result<Outcome> {
        match self {
            Self::Brief { customer, clock: Clock { now } } => {
                output.print(&venue.client.brief(&customer, BriefOptions { now }).await?)?;
            }
            Self::Summaries { customer, by } => {
                let summaries = venue.client.summaries(&customer, SummariesOptions { by }).await?.summaries;
                output.list(&summaries, "This customer has no calls to summarise.")?;
            }
            Self::Context(Context { words, customer, budget, live, conversation, clock: Clock { now } }) => {
                let live = live.as_deref().map(live_turns).transpose()?.unwrap_or_default();
                let request = ContextRequest {
                    query: words.join(" "),
                    customer,
                    budget: budget as usize,
                    live,
                    conversation,
                    now,
                };
                let context = venue.client.context(&request).await?;
                if context.text.is_empty() {
                    output.note("there is nothing to give within that budget");
                }
                output.print(&context)?;
                context.gaps.iter().for_each(|gap| output.note(gap));
                return Ok(if context.gaps.is_empty() { Outcome::Done } else { Outcome::Gaps });
            }
        }
        Ok(Outcome::Done)
    }
}
