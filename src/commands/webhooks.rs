//! Where events are sent.

use anyhow::Result;
use callmem_domain::EventType;
use callmem_http::{Client, webhooks::NewWebhook};

use super::{Needs, Outcome};
use crate::{
    args::{id, one_of},
    output::Output,
};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Have `serve` post events to an address, and print the secret that signs them, once
    Add {
        url: String,
        /// Only these events [default: all]
        #[arg(long = "event", value_name = "TYPE", value_delimiter = ',', value_parser = one_of::<EventType>())]
        events: Vec<EventType>,
    },
    /// List the webhooks, and how many events wait for each
    List,
    /// Stop sending to a webhook, and drop what waits for it
    Remove {
        #[arg(value_parser = id)]
        id: String,
    },
    /// List the events that a webhook has not accepted, newest first
    Failures {
        #[arg(value_parser = id)]
        id: String,
    },
    /// Send those again now
    Retry {
        #[arg(value_parser = id)]
        id: String,
    },
    /// Print an event as a webhook is sent it
    Event {
        #[arg(value_parser = id)]
        id: String,
    },
}

impl Command {
    pub fn needs(&self) -> Needs {
        if matches!(self, Self::Add { .. }) { Needs::Writing } else { Needs::Reading }
    }

    pub async fn run(self, client: &Client, output: &Output) -> Result<Outcome> {
        match self {
            Self::Add { url, events } => output.print(&client.add_webhook(&NewWebhook { url, events }).await?)?,
            Self::List => output.list(&client.webhooks().await?.webhooks, "No webhooks.")?,
            Self::Remove { id } => {
                output.print(&client.remove_webhook(&id).await?)?;
                output.remark("Removed.")?;
            }
            Self::Failures { id } => {
                output.list(&client.webhook_failures(&id).await?.failures, "Nothing is failing.")?;
            }
            Self::Retry { id } => output.print(&client.retry_webhook(&id).await?)?,
            Self::Event { id } => output.print(&client.event(&id).await?)?,
        }
        Ok(Outcome::Done)
    }
}
