//! `search`.

use anyhow::Result;
use callmem_api::MAX_HITS;
use callmem_http::search;
use clap::{ValueEnum, value_parser};

use super::{Needs, Outcome};
use crate::{app::App, args::id, output::Output};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Find turns by their words and meaning
    Search(Search),
}

#[derive(Debug, clap::Args)]
pub struct Search {
    /// A question, or a few words
    #[arg(value_name = "QUERY", required = true)]
    pub words: Vec<String>,
    /// Only this customer's calls
    #[arg(long, value_name = "ID", value_parser = id)]
    pub customer: Option<String>,
    /// How many hits
    #[arg(long, short, value_name = "N", default_value_t = 10, value_parser = value_parser!(u16).range(1..=MAX_HITS as i64))]
    pub k: u16,
    /// How hard to look
    #[arg(long, default_value = "search")]
    depth: Depth,
    /// Where to look
    #[arg(long = "in", value_name = "PLACE", default_value = "all")]
    place: Place,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Depth {
    Search,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Place {
    Calls,
    All,
}

impl Command {
    pub fn needs(&self) -> Needs {
        Needs::Reading
    }

    pub async fn run(self, app: &App, output: &Output) -> Result<Outcome> {
        let (Self::Search(args), client) = (self, &app.client);
        let search = search::Search { query: args.words.join(" "), customer: args.customer, k: Some(args.k.into()) };
        let hits = client.search(&search).await?.hits;
        if hits.is_empty() {
            output.remark("There are no calls to search.")?;
        }
        hits.iter().try_for_each(|hit| output.print(hit))?;
        Ok(Outcome::Done)
    }
}
