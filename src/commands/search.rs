//! `search`.

use anyhow::Result;
use callmem_api::MAX_HITS;
use callmem_domain::{Metadata, RecordType, Role, Topic};
use callmem_http::{
    Client,
    search::{self, Depth, HitKind, Moment, Place},
};
use clap::value_parser;
use serde_json::Value;

use super::Outcome;
use crate::{
    args::{id, one_of},
    output::Output,
};

#[derive(Debug, clap::Args)]
pub struct Search {
    /// A question, or a few words
    #[arg(value_name = "QUERY", required = true)]
    words: Vec<String>,
    /// Only this customer's calls
    #[arg(long, value_name = "ID", value_parser = id)]
    customer: Option<String>,
    /// How many hits
    #[arg(long, short, value_name = "N", default_value_t = 10, value_parser = value_parser!(u16).range(1..=MAX_HITS as i64))]
    k: u16,
    /// How hard to look
    #[arg(long, default_value_t, value_parser = one_of::<Depth>())]
    depth: Depth,
    /// Where to look
    #[arg(long = "in", value_name = "PLACE", default_value_t, value_parser = one_of::<Place>())]
    place: Place,
    /// Have an LLM answer from the hits of a deep search
    #[arg(long)]
    answer: bool,
    #[command(flatten)]
    filters: Filters,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Filters (a hit matches each; repeat one to allow several values)")]
struct Filters {
    /// Hits of this kind
    #[arg(long, value_delimiter = ',', value_parser = one_of::<HitKind>())]
    kind: Vec<HitKind>,
    /// Calls from this day or time on: 2026-03-05, or 2026-03-05T10:00:00-05:00
    #[arg(long, value_name = "TIME")]
    since: Option<Moment>,
    /// Calls up to and including this day or time
    #[arg(long, value_name = "TIME")]
    until: Option<Moment>,
    /// What this side said
    #[arg(long, value_delimiter = ',', value_parser = one_of::<Role>())]
    role: Vec<Role>,
    /// Turns with a request on this topic
    #[arg(long, value_delimiter = ',', value_parser = one_of::<Topic>())]
    topic: Vec<Topic>,
    /// Turns with a record of this type
    #[arg(long, value_delimiter = ',')]
    r#type: Vec<RecordType>,
    /// Calls with this metadata
    #[arg(long, value_name = "KEY=VALUE", value_parser = pair)]
    meta: Vec<(String, String)>,
}

impl Search {
    pub async fn run(self, client: &Client, output: &Output) -> Result<Outcome> {
        let is_routed = self.place == Place::All;
        let found = client.search(&self.into()).await?;
        output.list(&found.hits, "Nothing was found.")?;
        if is_routed && !found.hits.is_empty() {
            output.remark(match found.place {
                Place::Calls => "From the calls.",
                Place::Knowledge => "From the knowledge base.",
                Place::All => "From the calls and the knowledge base.",
            })?;
        }
        found.answer.iter().try_for_each(|answer| output.print(answer))?;
        found.gaps.iter().for_each(|gap| output.note(gap));
        Ok(if found.gaps.is_empty() { Outcome::Done } else { Outcome::Gaps })
    }
}

impl From<Search> for search::Search {
    fn from(Search { words, customer, k, depth, place, answer, filters }: Search) -> Self {
        let Filters { kind: kinds, since, until, role: roles, topic: topics, r#type: types, meta } = filters;
        let values_of = |key: &String| meta.iter().filter(|it| it.0 == *key).map(|it| it.1.as_str()).collect::<Value>();
        let metadata: Metadata = meta.iter().map(|(key, _)| (key.clone(), values_of(key))).collect();
        let (query, k) = (words.join(" "), Some(k.into()));
        Self { query, customer, k, depth, place, kinds, roles, topics, types, metadata, since, until, answer }
    }
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').filter(|(key, _)| !key.is_empty()).ok_or("write it as KEY=VALUE")?;
    Ok((key.into(), value.into()))
}
