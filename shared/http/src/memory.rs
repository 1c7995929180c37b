//! Facts, commitments, customers and notes.

use callmem_domain::{CallTime, CallTimeError, Citation, Tier};
use callmem_memory::{Commitment, Fact, Key};
use jiff::{Timestamp, civil::Date, tz::Offset};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de::Error};

use crate::{
    Accepted, Client, Code, Problem,
    client::{query, segment},
};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FactOptions {
    /// What held at this time, or at the end of this day in UTC, by all that is known now.
    #[serde(deserialize_with = "deserialize_as_of")]
    #[schemars(with = "Option<String>")]
    pub as_of: Option<Timestamp>,
    /// Superseded and retracted facts too.
    pub history: bool,
}

/// A time with its offset, or a date, which means the end of that day in UTC.
pub fn parse_as_of(text: &str) -> Result<Timestamp, CallTimeError> {
    let day = Date::strptime("%F", text.trim()).ok();
    let end_of_day = day.and_then(|day| Offset::UTC.to_timestamp(day.at(23, 59, 59, 999_999_999)).ok());
    end_of_day.map_or_else(|| text.parse().map(CallTime::instant), Ok)
}

fn deserialize_as_of<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Timestamp>, D::Error> {
    Option::<String>::deserialize(deserializer)?.as_deref().map(parse_as_of).transpose().map_err(D::Error::custom)
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct FactList {
    pub facts: Vec<Fact>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct CommitmentList {
    pub commitments: Vec<Commitment>,
}

/// What is known of somebody, as people type it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Find {
    pub phone: Option<String>,
    pub email: Option<String>,
    pub name: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Candidates {
    pub customers: Vec<Candidate>,
    /// There may be others, which more to go on would find.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub more: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Candidate {
    pub customer: String,
    pub evidence: Vec<Match>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Match {
    pub key: Key,
    pub value: String,
    #[serde(flatten)]
    pub source: MatchSource,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "source", rename_all = "snake_case")]
pub enum MatchSource {
    /// It came with a call.
    Identifier { conversation: String },
    /// It was said there.
    Fact(Citation),
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Correction {
    pub value: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Merge {
    pub into: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Unmerge {
    /// Without it, whatever the customer was merged into.
    pub from: Option<String>,
}

/// The ids that are one customer, after a person's merge or its undoing.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Merged {
    pub customer: String,
    pub merged: Vec<String>,
    pub tier: Tier,
    pub at: Timestamp,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Assignment {
    pub customer: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Note {
    pub text: String,
}

/// Other conversations that a change has left background work on, for a client that is its own worker to wait for.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Changed{T}")]
pub struct Changed<T> {
    #[serde(flatten)]
    pub result: T,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pending: Vec<String>,
}

pub fn unknown_customer() -> Problem {
    Code::NotFound.because("there is no customer with that id")
}

impl Client {
    pub async fn facts(&self, customer: &str, options: &FactOptions) -> Result<FactList, Problem> {
        self.get(format!("{}/facts?{}", path(customer), query(options)?)).await
    }

    /// Gives the fact that has taken the other's place.
    pub async fn correct(&self, customer: &str, fact: &str, value: String) -> Result<Changed<Fact>, Problem> {
        self.post(&format!("{}/facts/{}/correct", path(customer), segment(fact)), &Correction { value }).await
    }

    pub async fn reject(&self, customer: &str, fact: &str) -> Result<Fact, Problem> {
        self.post(&format!("{}/facts/{}/reject", path(customer), segment(fact)), &()).await
    }

    pub async fn commitments(&self, customer: &str) -> Result<CommitmentList, Problem> {
        self.get(format!("{}/commitments", path(customer))).await
    }

    pub async fn close_commitment(&self, customer: &str, commitment: &str) -> Result<Commitment, Problem> {
        self.post(&format!("{}/commitments/{}/close", path(customer), segment(commitment)), &()).await
    }

    pub async fn find_customers(&self, find: &Find) -> Result<Candidates, Problem> {
        self.post("/v1/customers/find", find).await
    }

    pub async fn merge(&self, customer: &str, into: String) -> Result<Changed<Merged>, Problem> {
        self.post(&format!("{}/merge", path(customer)), &Merge { into }).await
    }

    pub async fn unmerge(&self, customer: &str, from: Option<String>) -> Result<Changed<Merged>, Problem> {
        self.post(&format!("{}/unmerge", path(customer)), &Unmerge { from }).await
    }

    pub async fn assign(&self, conversation: &str, customer: String) -> Result<Changed<Assignment>, Problem> {
        self.post(&format!("/v1/conversations/{}/assign", segment(conversation)), &Assignment { customer }).await
    }

    /// The note is then worked on as a conversation is, under the id given back.
    pub async fn remember(&self, customer: &str, text: String) -> Result<Accepted, Problem> {
        self.post(&format!("{}/notes", path(customer)), &Note { text }).await
    }
}

fn path(customer: &str) -> String {
    format!("/v1/customers/{}", segment(customer))
}
