//! Each command is a client of the services' routes.

pub mod audio;
pub mod audit;
pub mod briefs;
mod completions;
pub mod costs;
pub mod demo;
pub mod doctor;
pub mod eval;
pub mod ingest;
pub mod keys;
pub mod knowledge;
pub mod live;
mod mcp;
pub mod memory;
pub mod models;
mod names;
pub mod privacy;
mod process;
pub mod recall;
pub mod replay;
pub mod reprocess;
pub mod retry;
pub mod search;
pub mod send;
pub mod serve;
pub mod stores;
pub mod webhooks;
pub mod working;

use anyhow::Result;
use callmem_domain::{Goal, LlmTier, Tenant};
use callmem_gateway::Source;
use callmem_http::Conversation;
use strum::VariantArray;

use crate::{
    app::{App, Principal},
    args::{Args, Command},
    config::Config,
    models::Models,
    output::Output,
    venue::Venue,
};

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Done,
    /// Some conversation is partial, and the command has said why.
    Gaps,
    /// Something failed, and the command has said what.
    Failed,
}

impl Outcome {
    /// Says what is wrong with a conversation, if anything is.
    fn of(conversation: &Conversation, output: &Output) -> Self {
        let id = &conversation.heading.header.id;
        if let Some(cause) = &conversation.heading.error {
            output.error(format_args!("{id} failed: {cause}"));
            Self::Failed
        } else if let Some(gap) = conversation.gaps.first() {
            let state = if conversation.heading.header.live { "has a gap" } else { "is partial" };
            output.note(format_args!("{id} {state}: {}", gap.reason));
            Self::Gaps
        } else {
            Self::Done
        }
    }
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

pub async fn run(args: Args, mut config: Config, output: &Output) -> Result<Outcome> {
    config.remote = args.remote();
    if let Command::Replay(replay) = &args.command {
        replay.change(&mut config);
    }
    let models = Models::new(&config, output.progress());
    let needs = match &args.command {
        Command::Doctor => return doctor::run(&config, &models, &args.tenant, output).await,
        Command::Completions { shell } => return completions::run(*shell, output),
        Command::Demo(demo) => return demo.run(&config, &models, output).await,
        Command::Models(models::Command::Fetch) => {
            return models::fetch::run(&config, &models, &args.tenant, output).await;
        }
        Command::Stores(command) => return command.run(&config, &models, &args.tenant, output).await,
        Command::Eval(eval) => return eval.run(&config, &models, &args.tenant, output).await,
        Command::Transcribe(_) => Needs::Scratch(Goal::Transcript),
        Command::Extract(_) => Needs::Scratch(Goal::Records),
        Command::Ingest(ingest) => ingest.needs(),
        Command::Serve(_) => Needs::Writing,
        Command::Show { .. } | Command::List(_) | Command::Retry(_) | Command::Costs(_) | Command::Replay(_) => {
            Needs::Reading
        }
        Command::Reprocess(_) => Needs::Reading,
        Command::Search(_) | Command::Audit(_) | Command::Audio(_) => Needs::Reading,
        Command::Keys(command) => command.needs(),
        Command::Models(command) => command.needs(),
        Command::Mcp => Needs::Writing,
        Command::Webhooks(command) => command.needs(),
        Command::Live(_) => Needs::Writing,
        Command::Memory(command) => command.needs(),
        Command::Briefs(command) => command.needs(),
        Command::Knowledge(command) => command.needs(),
        Command::Privacy(command) => command.needs(),
    };
    let (venue, books) = open(needs, &config, &models, &args.tenant, output).await?;
    let outcome = match args.command {
        Command::Ingest(ingest) => ingest.run(&venue, &config, output).await,
        Command::Extract(calls) | Command::Transcribe(calls) => process::run(calls, &venue, output).await,
        Command::Show { id, vcon: false } => recall::show(&venue.client, &id, output).await,
        Command::Show { id, vcon: true } => recall::vcon(&venue.client, &id, output).await,
        Command::List(filters) => recall::list(&venue.client, filters, output).await,
        Command::Search(search) => search.run(&venue.client, output).await,
        Command::Memory(command) => command.run(&venue, output).await,
        Command::Briefs(command) => command.run(&venue, output).await,
        Command::Knowledge(command) => command.run(&venue, output).await,
        Command::Retry(retry) => retry.run(&venue, output).await,
        Command::Reprocess(reprocess) => reprocess.run(&venue, output).await,
        Command::Costs(costs) => costs.run(&venue.client, output).await,
        Command::Replay(replay) => replay.run(&venue, &config, &args.tenant, output).await,
        Command::Serve(serve) => serve.run(venue.local()?, &config, &args.tenant, output).await,
        Command::Keys(command) => command.run(&venue.client, output).await,
        Command::Audit(command) => command.run(&venue.client, output).await,
        Command::Models(command) => command.run(&venue, output).await,
        Command::Mcp => mcp::run(&venue, output).await,
        Command::Webhooks(command) => command.run(&venue.client, output).await,
        Command::Live(command) => command.run(&venue, output).await,
        Command::Audio(audio) => audio.run(&venue.client, output).await,
        Command::Privacy(command) => command.run(&venue, output).await,
        Command::Doctor | Command::Completions { .. } | Command::Demo(_) | Command::Stores(_) | Command::Eval(_) => {
            unreachable!("these open whatever they need themselves")
        }
    };
    for venue in [venue].into_iter().chain(books) {
        venue.close().await;
    }
    outcome
}

/// The services that a command runs on and, if those are scratch, any that keep the tenant's tasks and spend.
async fn open(
    needs: Needs,
    config: &Config,
    models: &Models,
    tenant: &Tenant,
    output: &Output,
) -> Result<(Venue, Option<Venue>)> {
    if let Some((url, tenant)) = &config.remote {
        let goal = if let Needs::Scratch(goal) = needs { goal } else { Goal::Memory };
        return Ok((Venue::server(url, tenant.as_ref(), goal)?, None));
    }
    let (goal, books) = match needs {
        Needs::Scratch(goal) => {
            let may_spend = config.gateway()?.first_of(tenant, LlmTier::VARIANTS).is_some();
            let has_books = goal != Goal::Transcript && config.layout()?.exists().unwrap_or(false);
            match if has_books { Some(App::open(config, models, tenant).await) } else { None } {
                Some(Err(error)) if !may_spend => {
                    output.note(format_args!("going on without the tenant's own tasks and packs: {error}"));
                    (goal, None)
                }
                books => (goal, books.transpose()?),
            }
        }
        // It makes no data folder, since the path may be mistyped.
        Needs::Reading if !config.layout()?.exists()? => {
            output.note(format_args!("nothing has been ingested into {}", config.data_folder()?.display()));
            (Goal::Memory, None)
        }
        Needs::Reading | Needs::Writing => {
            return Ok((App::open(config, models, tenant).await?.into(), None));
        }
    };
    let principal = Principal { tenant, books: books.as_ref().map(|app| app.ports().clone()), answers: Source::Models };
    Ok((App::scratch(config, models, goal, principal).await?.into(), books.map(Venue::from)))
}
