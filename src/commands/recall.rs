//! `show` and `list`.

use std::pin::pin;

use anyhow::{Result, anyhow};
use callmem_domain::{Status, Topic};
use callmem_http::{Client, ListOptions, search::Moment};
use callmem_summary::Ending;
use futures::TryStreamExt;

use super::Outcome;
use crate::{
    args::{id, one_of},
    output::Output,
};

#[derive(Debug, clap::Args)]
pub struct Filters {
    /// Only this customer's
    #[arg(long, value_name = "ID", value_parser = id)]
    customer: Option<String>,
    /// Only those that are queued, processing, open, complete, partial or failed
    #[arg(long)]
    status: Option<Status>,
    /// Calls from this day or time on: 2026-03-05, or 2026-03-05T10:00:00-05:00
    #[arg(long, value_name = "TIME")]
    since: Option<Moment>,
    /// Calls up to and including this day or time
    #[arg(long, value_name = "TIME")]
    until: Option<Moment>,
    /// Calls with a request on this topic
    #[arg(long, value_parser = one_of::<Topic>())]
    topic: Option<Topic>,
    /// Calls with a complaint
    #[arg(long)]
    complaint: bool,
    /// Calls that ended so
    #[arg(long, value_parser = one_of::<Ending>())]
    outcome: Option<Ending>,
    /// Calls with this metadata
    #[arg(long, value_name = "KEY=VALUE")]
    meta: Option<String>,
}

pub async fn show(client: &Client, id: &str, output: &Output) -> Result<Outcome> {
    let conversation = client.conversation(id).await.map_err(|problem| anyhow!("{id}: {problem}"))?;
    output.print(&conversation)?;
    Ok(Outcome::Done)
}

pub async fn vcon(client: &Client, id: &str, output: &Output) -> Result<Outcome> {
    let vcon = client.vcon(id).await.map_err(|problem| anyhow!("{id}: {problem}"))?;
    output.bytes(if output.is_json() { format!("{vcon}\n") } else { format!("{vcon:#}\n") }.as_bytes())?;
    Ok(Outcome::Done)
}

pub async fn list(client: &Client, filters: Filters, output: &Output) -> Result<Outcome> {
    let Filters { customer, status, since, until, topic, complaint, outcome, meta: metadata } = filters;
    let complaint = complaint.then_some(true);
    let options =
        ListOptions { customer, status, since, until, topic, complaint, outcome, metadata, cursor: None, limit: None };
    let (mut conversations, mut any) = (pin!(client.list_matching(options)), false);
    while let Some(listed) = conversations.try_next().await? {
        output.print(&listed)?;
        any = true;
    }
    if !any {
        output.remark("No conversations.")?;
    }
    Ok(Outcome::Done)
}
