//! The whole tenant at a glance, and its customers.

use std::collections::BTreeMap;

use callmem_domain::{CallTime, Topic};
use callmem_memory::Commitment;
use callmem_summary::Ending;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Client, PageOptions, Problem,
    client::query,
    costs::{Costs, Period},
};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Overview {
    pub since: Date,
    pub until: Date,
    /// The UTC days on which any call happened. A call counts once it has its summary.
    pub days: BTreeMap<Date, Day>,
    pub repeat_callers: RepeatCallers,
    /// As they stand now, whatever the period.
    pub overdue: Overdue,
    /// By the day on which the calls were read.
    pub costs: Costs,
    /// As it stands now, whatever the period.
    pub backlog: Backlog,
}

/// Each figure is a number of calls.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Day {
    pub calls: u64,
    /// A call can have several, or none.
    pub topics: BTreeMap<Topic, u64>,
    pub complaints: u64,
    pub outcomes: BTreeMap<Ending, u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct RepeatCallers {
    /// How many calls these figures are from: the period's newest, and at most 20,000.
    pub calls: u64,
    /// The period has others.
    pub more: bool,
    pub customers: u64,
    /// How many of them called more than once.
    pub repeating: u64,
    /// The ten who called most.
    pub top: Vec<RepeatCaller>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct RepeatCaller {
    pub customer: String,
    pub name: Option<String>,
    pub calls: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Overdue {
    /// Those that fell due last are first.
    pub commitments: Vec<Owed>,
    /// Asks `/v1/overdue` for earlier ones, if there may be any. A page can be short or empty and still have one.
    pub cursor: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Owed {
    pub customer: String,
    #[serde(flatten)]
    pub commitment: Commitment,
}

/// How many calls have each status but `complete`. Each is counted up to 100,000.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Backlog {
    pub queued: u64,
    pub processing: u64,
    pub open: u64,
    pub partial: u64,
    pub failed: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Customers {
    /// Whoever called last is first.
    pub customers: Vec<ListedCustomer>,
    /// Asks for the next page, if there may be one. A page can be short or empty and still have one.
    pub cursor: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ListedCustomer {
    /// Of merged ids, the one that the rest were merged into.
    pub customer: String,
    pub name: Option<String>,
    /// How many of their calls have been summarised.
    pub calls: u64,
    /// The id of their latest call.
    pub last_conversation: String,
    /// Null if that call is undated.
    pub last_called_at: Option<CallTime>,
}

impl Client {
    pub async fn overview(&self, period: Period) -> Result<Overview, Problem> {
        self.get(format!("/v1/overview?{}", query(&period)?)).await
    }

    pub async fn overdue(&self, page: &PageOptions) -> Result<Overdue, Problem> {
        self.get(format!("/v1/overdue?{}", query(page)?)).await
    }

    pub async fn customers(&self, page: &PageOptions) -> Result<Customers, Problem> {
        self.get(format!("/v1/customers?{}", query(page)?)).await
    }
}
