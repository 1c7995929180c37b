//! `brief`, `summaries` and `context`.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use anyhow::{Result, anyhow, bail};
use callmem_domain::{CallTime, Turn};
use callmem_http::briefs::{BriefOptions, ContextRequest, MAX_BUDGET, SummariesOptions};
use callmem_summary::Grain;
use clap::{
    builder::{PossibleValuesParser, TypedValueParser},
    value_parser,
};

use super::{Needs, Outcome};
use crate::{args::id, output::Output, venue::Venue};

/// Far more than the live turns that a request may hold.
const MAX_LIVE_BYTES: u64 = 16 << 20;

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
                if summaries.is_empty() {
                    output.remark("This customer has no calls to summarise.")?;
                }
                summaries.iter().try_for_each(|summary| output.print(summary))?;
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
            }
        }
        Ok(Outcome::Done)
    }
}

/// Reads one conversation, or its turns alone: as a list, or one a line. A call that has not begun has none.
pub fn live_turns(path: &Path) -> Result<Vec<Turn>> {
    read_turns(path).map_err(|cause| anyhow!("{}: {cause}", path.display()))
}

fn read_turns(path: &Path) -> Result<Vec<Turn>> {
    let source: Box<dyn Read> = if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut bytes = Vec::new();
    if source.take(MAX_LIVE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_LIVE_BYTES {
        bail!("it is over {} MiB", MAX_LIVE_BYTES >> 20);
    }
    if bytes.trim_ascii().is_empty() {
        return Ok(Vec::new());
    }
    let text = callmem_formats::decode(&bytes)?;
    let values: Result<Vec<serde_json::Value>, _> = serde_json::Deserializer::from_str(&text).into_iter().collect();
    let bare_turns = match values.unwrap_or_default().as_slice() {
        [] => None,
        [serde_json::Value::Array(turns)] => Some(turns.clone()),
        [conversation] if conversation["turns"] == serde_json::json!([]) => Some(Vec::new()),
        turns => Some(turns.to_vec()),
    };
    match bare_turns.filter(|turns| turns.iter().all(|turn| turn.get("turns").is_none())) {
        Some(turns) if turns.is_empty() => return Ok(Vec::new()),
        Some(turns) => bytes = serde_json::json!({"turns": turns}).to_string().into_bytes(),
        None => {}
    }
    match <[_; 1]>::try_from(callmem_formats::read(&bytes, &Default::default())?) {
        Ok([conversation]) => Ok(conversation?.transcript.turns),
        Err(several) => bail!("it holds {} conversations, and live turns are of one", several.len()),
    }
}
