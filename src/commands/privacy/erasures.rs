//! `erasures`.

use std::pin::pin;

use anyhow::{Result, anyhow, bail};
use callmem_deleter::{Log, LogEntry};
use callmem_domain::erasure::ErasureStatus;
use callmem_http::{
    Client,
    erasure::{ErasureOptions, Listed, ReceiptOptions, Target},
};
use futures::{StreamExt, stream::BoxStream};

use super::erase::{Consent, see_through};
use crate::{args::id, commands::Outcome, output::Output, venue::Venue};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Print erasures and requests for them, newest first
    List {
        /// Only those that are requested, declined, held, pending, complete or not_found
        #[arg(long)]
        status: Option<ErasureStatus>,
    },
    /// Print an erasure's receipt, and finish it if it is pending
    Show {
        #[arg(value_parser = id)]
        id: String,
    },
    /// Erase a customer who asked for it in a call
    Approve {
        #[arg(value_parser = id)]
        id: String,
        #[command(flatten)]
        consent: Consent,
    },
    /// Close a request, or withdraw an erasure that waits for a hold
    Decline {
        #[arg(value_parser = id)]
        id: String,
    },
    /// Print the log that a restore applies; keep it apart from the backups
    Log,
}

impl Command {
    pub async fn run(self, venue: &Venue, output: &Output) -> Result<Outcome> {
        let client = &venue.client;
        match self {
            Self::List { status } => {
                let mut any = false;
                each(client, status, |listed| {
                    any = true;
                    Ok(output.print(&listed)?)
                })
                .await?;
                if !any {
                    output.remark("No erasures.")?;
                }
                Ok(Outcome::Done)
            }
            Self::Show { id } => {
                see_through(venue, vec![client.receipt(&id, ReceiptOptions::default()).await?], output).await
            }
            Self::Approve { id, consent } => {
                let mut request = None;
                each(client, Some(ErasureStatus::Requested), |listed| {
                    request = request.take().or(Some(listed).filter(|it| it.id == id));
                    Ok(())
                })
                .await?;
                let Some(request) = request else {
                    let receipt = client.receipt(&id, ReceiptOptions::default()).await?;
                    bail!("{id} is {}, and waits for no approval", receipt.status);
                };
                let target = Target { customer: Some(request.customer.unwrap_or_default()), ..Target::default() };
                consent.erase(venue, &target, client.approve(&id), output).await
            }
            Self::Decline { id } => see_through(venue, vec![client.decline(&id).await?], output).await,
            Self::Log => print_log(venue, output).await,
        }
    }
}

async fn each(
    client: &Client,
    status: Option<ErasureStatus>,
    mut visit: impl FnMut(Listed) -> Result<()>,
) -> Result<()> {
    let mut options = ErasureOptions { status, ..ErasureOptions::default() };
    loop {
        let page = client.erasures(&options).await?;
        page.erasures.into_iter().try_for_each(&mut visit)?;
        options.cursor = page.cursor;
        if options.cursor.is_none() {
            return Ok(());
        }
    }
}

/// With the stores at hand it is of every tenant, as a backup is.
async fn print_log(venue: &Venue, output: &Output) -> Result<Outcome> {
    let entries: BoxStream<Result<LogEntry>> = match venue.own_stores() {
        Some(ports) => Log::write(ports.clone(), None).map(Ok).boxed(),
        None if !venue.is_scratch() => venue.client.erasure_log().await?.map(|entry| Ok(entry?)).boxed(),
        None => bail!("there is no installation here to print the log of"),
    };
    let (mut entries, mut is_signed) = (pin!(entries), false);
    while let Some(entry) = entries.next().await.transpose()? {
        is_signed = matches!(entry, LogEntry::Signature(_));
        output.bytes(&[serde_json::to_vec(&entry)?, b"\n".into()].concat())?;
    }
    is_signed.then_some(Outcome::Done).ok_or_else(|| anyhow!("the log was cut short; do not keep it"))
}
