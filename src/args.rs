mod examples;

use std::{fmt::Display, path::PathBuf, str::FromStr};

use callmem_domain::{AgentNames, AudioChannel, CallTime, DateOrder, Glossary, Hints, ReadOptions, Tenant, Zone};
use callmem_formats::{FormatError, Pattern, check_id, read_time};
use callmem_http::Url;
use clap::{
    CommandFactory, FromArgMatches, Parser, Subcommand,
    builder::{PossibleValuesParser, TypedValueParser},
    error::ErrorKind,
    parser::ValueSource,
};
use clap_complete::Shell;
use strum::VariantArray;

use crate::{
    commands::{
        audio, audit, briefs, costs, demo, eval, ingest, keys, knowledge, live, memory, models, privacy, recall,
        replay, reprocess, retry, search, serve, stores, webhooks,
    },
    venue,
};

/// Turns call recordings and transcripts into masked, searchable customer memory.
#[derive(Debug, Parser)]
#[command(version)]
pub struct Args {
    #[command(subcommand)]
    pub command: Command,
    /// The data folder [default: callmem in your data folder; env: CALLMEM_DATA]
    #[arg(long, global = true, value_name = "DIR")]
    pub data: Option<PathBuf>,
    /// Whose data to act on
    #[arg(long, global = true, value_name = "NAME", default_value = "default")]
    pub tenant: Tenant,
    /// A TOML file of settings [env: CALLMEM_CONFIG]
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Act on a running server, with the key in CALLMEM_API_KEY
    #[arg(long, global = true, value_name = "URL", value_parser = venue::url)]
    pub server: Option<Url>,
    /// Print JSON Lines and nothing else
    #[arg(long, global = true)]
    pub json: bool,
    #[arg(skip)]
    is_tenant_named: bool,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Store calls, and print each once it is searchable
    Ingest(ingest::Args),
    /// Send a call while it goes on
    #[command(subcommand)]
    Live(live::Command),
    /// Print calls masked and with their records, and store nothing
    Extract(Calls),
    /// Print calls as heard or read, UNMASKED, and store nothing
    Transcribe(Calls),
    /// Print a stored conversation
    Show {
        #[arg(value_parser = id)]
        id: String,
        /// Print it as a vCon, masked
        #[arg(long)]
        vcon: bool,
    },
    /// Save the audio that is kept of a conversation, with its secrets silenced
    Audio(audio::Args),
    /// List stored conversations, newest first
    List(recall::Filters),
    /// Find turns, facts, summaries and documents by their words and meaning
    Search(search::Search),
    /// Measure search on golden questions, or extraction on labelled calls
    Eval(eval::Eval),
    #[command(flatten)]
    Memory(memory::Command),
    #[command(flatten)]
    Briefs(briefs::Command),
    #[command(flatten)]
    Knowledge(knowledge::Command),
    #[command(flatten)]
    Privacy(privacy::Command),
    /// Finish what a partial or failed conversation lacks
    Retry(retry::Args),
    /// Show what LLMs cost, beside what sending whole transcripts to the frontier would have
    Costs(costs::Args),
    /// Read stored calls again with another pack, threshold or prompt, and print what would change
    Replay(replay::Args),
    /// Define your own tasks, and teach small models what an LLM does for you
    #[command(subcommand)]
    Models(models::Command),
    /// Read stored calls again with the models that serve now, and keep the result and people's corrections
    Reprocess(reprocess::Args),
    /// Run every service, with the routes on HTTP, until interrupted
    Serve(serve::Args),
    /// Try the web console on fictional calls; nothing is kept
    Demo(demo::Args),
    /// Make, list and revoke the keys that a server lets in
    #[command(subcommand)]
    Keys(keys::Command),
    /// Read and check the log of who read and changed what
    #[command(subcommand)]
    Audit(audit::Command),
    #[command(flatten)]
    Stores(stores::Command),
    /// Give an MCP client memory as tools, on standard input and output
    Mcp,
    /// Have events posted to other systems
    #[command(subcommand)]
    Webhooks(webhooks::Command),
    /// Check the settings, the data folder and the models, fetching any that are missing
    Doctor,
    /// Print a script that completes commands and flags in a shell
    Completions { shell: Shell },
}

#[derive(Debug, clap::Args)]
pub struct Calls {
    /// Recordings and transcripts: files, folders, globs or s3:// prefixes; - is standard input
    #[arg(value_name = "PATH", required_unless_present = "manifest")]
    pub paths: Vec<PathBuf>,
    /// Whose calls these are
    #[arg(long, value_name = "ID", value_parser = id)]
    pub customer: Option<String>,
    /// The conversation's id, when there is only one
    #[arg(long, value_name = "ID", value_parser = id)]
    pub id: Option<String>,
    #[command(flatten)]
    pub times: Times,
    #[command(flatten)]
    pub voices: Voices,
    /// A table of each file's id, customer, start and metadata
    #[arg(long, value_name = "CSV")]
    pub manifest: Option<PathBuf>,
    /// What the files' names say: '{customer}/{started_at:%Y%m%d_%H%M%S}_{agent}.wav'
    #[arg(long)]
    pub pattern: Option<Pattern>,
}

#[derive(Debug, clap::Args)]
pub struct Times {
    /// When the call began: 2026-03-05T10:00:00-05:00
    #[arg(long, value_name = "TIME")]
    started_at: Option<String>,
    /// The zone of times that have no offset: America/New_York, UTC, -05:00
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true)]
    timezone: Option<Zone>,
    /// Whether 03/05/2026 has the day or the month first
    #[arg(long, value_name = "dmy|mdy")]
    date_order: Option<DateOrder>,
}

impl Times {
    pub fn reading(&self) -> ReadOptions {
        ReadOptions { timezone: self.timezone.clone(), date_order: self.date_order }
    }

    pub fn started_at(&self) -> Result<Option<CallTime>, clap::Error> {
        let read = self.started_at.as_ref().map(|time| read_time(time, &self.reading())).transpose();
        read.map_err(|cause| {
            Args::command().error(ErrorKind::ValueValidation, cause.to_string().replace("`started_at`", "--started-at"))
        })
    }
}

#[derive(Debug, clap::Args)]
pub struct Voices {
    /// The channel that the agent is on: 1 or left, 2 or right
    #[arg(long, value_name = "CHANNEL")]
    agent_channel: Option<AudioChannel>,
    /// The agents' names or speaker labels, with commas between them
    #[arg(long, value_name = "NAMES")]
    agent_name: Option<AgentNames>,
    /// Names and terms to listen for in recordings, with commas between them
    #[arg(long, value_name = "TERMS")]
    vocabulary: Option<Glossary>,
}

impl Voices {
    pub fn hints(&self) -> Hints {
        let Self { agent_channel, agent_name, vocabulary } = self;
        Hints { agent_channel: *agent_channel, agent_name: agent_name.clone(), vocabulary: vocabulary.clone() }
    }
}

impl Args {
    /// From the command line. It exits on wrong usage, and after printing help.
    pub fn read() -> Self {
        let matches = Self::described().get_matches();
        let args = Self::from_arg_matches(&matches).unwrap_or_else(|usage| usage.exit());
        Self { is_tenant_named: matches.value_source("tenant") == Some(ValueSource::CommandLine), ..args }
    }

    fn described() -> clap::Command {
        examples::add_to(Self::command())
    }

    /// The server, and the tenant unless it was left to the key.
    pub fn remote(&self) -> Option<(Url, Option<Tenant>)> {
        Some((self.server.clone()?, self.is_tenant_named.then(|| self.tenant.clone())))
    }
}

/// Wrong usage that shows only once a command is under way.
pub fn misuse(cause: impl Display) -> anyhow::Error {
    Args::command().error(ErrorKind::ArgumentConflict, cause).into()
}

pub fn not_remote(cause: &str) -> anyhow::Error {
    misuse(format_args!("{cause}, so it cannot go with --server"))
}

pub fn id(text: &str) -> Result<String, FormatError> {
    check_id(text).map(|()| text.into())
}

/// A parser that lists the choices, in help and in its error.
pub fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantArray + Display + FromStr<Err = strum::ParseError> + Clone + Send + Sync,
{
    let names = T::VARIANTS.iter().map(|choice| &*choice.to_string().leak());
    PossibleValuesParser::new(names).try_map(|name| name.parse::<T>())
}
