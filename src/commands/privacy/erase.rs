//! `erase`.

use std::{fs, path::PathBuf, time::Duration};

use anyhow::{Result, anyhow};
use callmem_domain::erasure::ErasureStatus;
use callmem_http::{
    Client,
    erasure::{Originals, Receipt, ReceiptOptions, Target},
    subjects::LeadKind,
};
use clap::ArgGroup;
use tokio::time::Instant;

use super::choose::{Person, confirm};
use crate::{
    args::id,
    commands::{Outcome, working::with_deleter},
    output::{Output, privacy::extent, text::plain},
    venue::Venue,
};

/// How long the stores are waited for, and how much longer for each conversation.
const PATIENCE: Duration = Duration::from_secs(45);
const PATIENCE_EACH: Duration = Duration::from_millis(50);
const ORIGINALS_SHOWN: usize = 20;

#[derive(Debug, clap::Args)]
#[group(skip)]
#[command(group = ArgGroup::new("whom").required(true).multiple(true))]
pub struct Args {
    #[command(flatten)]
    person: Person,
    /// This conversation alone
    #[arg(long, value_name = "ID", value_parser = id, group = "whom")]
    #[arg(conflicts_with_all = ["customer", "email", "phone", "name"])]
    conversation: Option<String>,
    /// Every customer, conversation and document of the tenant
    #[arg(long, group = "whom", conflicts_with_all = ["customer", "conversation", "email", "phone", "name"])]
    whole_tenant: bool,
    /// Count what would go, and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    consent: Consent,
}

#[derive(Debug, clap::Args)]
pub struct Consent {
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
    /// Write here all the places that the calls were sent from, one a line
    #[arg(long, value_name = "FILE")]
    originals: Option<PathBuf>,
}

impl Args {
    pub async fn run(self, venue: &Venue, output: &Output) -> Result<Outcome> {
        let Self { conversation, whole_tenant, person, dry_run, consent } = self;
        let mut target = Target { customer: person.customer.clone(), conversation, whole_tenant, dry_run };
        if person.is_sought() {
            let Some(lead) = person.choose(&venue.client, !consent.yes, output).await? else {
                output.note("nothing was erased; choose with --customer ID or --conversation ID");
                return Ok(if dry_run { Outcome::Done } else { Outcome::Failed });
            };
            match lead.kind {
                LeadKind::Customer | LeadKind::Unassigned => target.customer = Some(lead.customer),
                LeadKind::Mention => target.conversation = lead.conversation,
            }
        }
        consent.erase(venue, &target, venue.client.erase(&target), output).await
    }
}

impl Consent {
    /// Runs `begin`, which erases `target`, once that is confirmed, and sees it through.
    pub async fn erase(
        self,
        venue: &Venue,
        target: &Target,
        begin: impl Future<Output = Result<Receipt, callmem_http::Problem>>,
        output: &Output,
    ) -> Result<Outcome> {
        let client = &venue.client;
        confirm(self.yes || target.dry_run, async || {
            let preview = client.erase(&Target { dry_run: true, ..target.clone() }).await?;
            Ok(format!("Erase {} of the tenant {}?", extent(&preview), preview.tenant))
        })
        .await?;
        // First, since afterwards nothing is left that knows them.
        let originals = client.originals(target).await?;
        if let Some(file) = &self.originals {
            let lines: String = originals.originals.iter().map(|original| plain(original) + "\n").collect();
            fs::write(file, lines).map_err(|cause| anyhow!("cannot write {}: {cause}", file.display()))?;
        }
        let outcome = see_through(venue, vec![begin.await?], output).await;
        tell_of(&originals, self.originals.is_some(), output);
        outcome
    }
}

/// Prints each receipt once its stores have answered, or have been waited for long enough.
pub async fn see_through(venue: &Venue, mut receipts: Vec<Receipt>, output: &Output) -> Result<Outcome> {
    if receipts.iter().any(|receipt| receipt.status == ErasureStatus::Pending)
        && let Err(cause) = with_deleter(venue, output, wait_for(&venue.client, &mut receipts)).await
    {
        output.error(cause);
    }
    let mut outcome = Outcome::Done;
    for receipt in &receipts {
        output.print(receipt)?;
        let why = match receipt.status {
            ErasureStatus::Pending => "the data is unreadable, but not every store has answered; run it again to go on",
            ErasureStatus::Held => {
                "a legal hold blocks it; an erasure that was asked for runs when the hold is released"
            }
            ErasureStatus::NotFound => "nothing has that id, so nothing was erased",
            _ => continue,
        };
        output.note(why);
        outcome = Outcome::Failed;
    }
    Ok(outcome)
}

async fn wait_for(client: &Client, receipts: &mut [Receipt]) -> Result<()> {
    for receipt in receipts {
        let deadline = Instant::now() + PATIENCE + PATIENCE_EACH * receipt.conversations.try_into().unwrap_or(u32::MAX);
        while receipt.status == ErasureStatus::Pending && Instant::now() < deadline {
            *receipt = client.receipt(&receipt.id, ReceiptOptions { wait: 2 }).await?;
        }
    }
    Ok(())
}

/// On standard error, as these may be personal and a receipt is not.
fn tell_of(Originals { originals, more }: &Originals, are_in_a_file: bool, output: &Output) {
    let shown = if are_in_a_file { 0 } else { ORIGINALS_SHOWN };
    for original in originals.iter().take(shown) {
        output.note(format_args!("callmem does not delete the original: {original}"));
    }
    if originals.len() > shown && !are_in_a_file {
        output.note(format_args!("there are {} more originals, which --originals FILE lists", originals.len() - shown));
    }
    if *more {
        output.note("there are too many originals to list them all");
    }
}
