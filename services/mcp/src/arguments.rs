//! What the tools take. A model reads these comments.

use callmem_http::search::{Depth, Moment, Place, Search};
use callmem_memory::Key;
use schemars::JsonSchema;
use serde::Deserialize;

const USUAL_HITS: usize = 8;
const MOST_HITS: usize = 25;
const USUAL_BUDGET: usize = 1500;
const MOST_BUDGET: usize = 8000;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Customer {
    /// The customer's id, not their name.
    pub customer: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Listing {
    /// The customer's id, not their name.
    pub customer: String,
    /// Only facts of this kind, and no commitments.
    pub key: Option<Key>,
    /// Also the facts that were superseded or retracted, and the commitments that were kept or have lapsed.
    #[serde(default)]
    pub history: bool,
    /// The `next_offset` of the last result, to read on.
    #[serde(default)]
    pub offset: usize,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Question {
    /// A question or some words, in plain language.
    query: String,
    /// The customer's id, not their name. Without it, every customer whom you may see is searched.
    customer: Option<String>,
    /// How many passages to give; 8 unless you say.
    #[schemars(range(min = 1, max = MOST_HITS))]
    k: Option<usize>,
    /// Only the calls, or only the company's documents. Leave it out if unsure.
    #[serde(rename = "in")]
    place: Option<Place>,
    /// Only calls from this day (2026-03-05) or time (2026-03-05T10:00:00Z) on.
    #[schemars(with = "Option<String>")]
    since: Option<Moment>,
    /// Only calls up to and including this day or time.
    #[schemars(with = "Option<String>")]
    until: Option<Moment>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Topic {
    /// What the customer has just asked or said.
    pub query: String,
    /// The customer's id, not their name.
    pub customer: Option<String>,
    /// The id of the live call that you are in, if it is being sent to callmem.
    pub conversation: Option<String>,
    /// The most tokens to give; 1500 unless you say.
    #[schemars(range(min = 1, max = MOST_BUDGET))]
    budget: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Note {
    /// The customer's id, not their name. An id that is new makes a new customer.
    pub customer: String,
    /// A sentence or two, such as "Prefers e-mail, and has moved to 12 Mill Lane, York."
    pub text: String,
}

impl Question {
    pub fn into_search(self, depth: Depth) -> Result<Search, String> {
        let Self { query, customer, k, place, since, until } = self;
        let (k, place) = (Some(at_most("k", k.unwrap_or(USUAL_HITS), MOST_HITS)?), place.unwrap_or_default());
        Ok(Search { query, customer, k, depth, place, since, until, ..Search::default() })
    }
}

impl Topic {
    pub fn budget(&self) -> Result<usize, String> {
        at_most("budget", self.budget.unwrap_or(USUAL_BUDGET), MOST_BUDGET)
    }
}

fn at_most(name: &str, value: usize, most: usize) -> Result<usize, String> {
    (1..=most).contains(&value).then_some(value).ok_or_else(|| format!("{name} is from 1 to {most}"))
}
