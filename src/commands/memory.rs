//! What is known of a customer, and the ways in which people put it right.

use anyhow::{Result, anyhow};
use callmem_domain::Citation;
use callmem_http::{
    Client, Conversation, Problem,
    memory::{Changed, FactOptions, Find, parse_as_of},
};
use jiff::Timestamp;

use super::{Needs, Outcome, working::with_workers};
use crate::{
    args::id,
    output::{Output, Readable, memory::Remembered},
    venue::Venue,
};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Print what is true of a customer, with the words that show it
    Facts {
        #[arg(value_parser = id)]
        customer: String,
        /// What held at a time (2026-03-05T10:00:00-05:00), or at the end of a day in UTC (2026-03-05)
        #[arg(long, value_name = "TIME", value_parser = parse_as_of)]
        as_of: Option<Timestamp>,
        /// Superseded and retracted facts too
        #[arg(long)]
        history: bool,
    },
    /// Give a fact another value; the old one is retracted
    Correct {
        #[arg(value_parser = id)]
        customer: String,
        /// The fact's id, as `facts` prints it
        #[arg(value_parser = id)]
        fact: String,
        #[arg(required = true)]
        value: Vec<String>,
    },
    /// Retract a fact that never was true
    Reject {
        #[arg(value_parser = id)]
        customer: String,
        /// The fact's id, as `facts` prints it
        #[arg(value_parser = id)]
        fact: String,
    },
    /// Print what was promised to and by a customer, and whether it was kept
    Commitments {
        #[arg(value_parser = id)]
        customer: String,
        /// Mark this commitment as kept
        #[arg(long, value_name = "ID", value_parser = id)]
        close: Option<String>,
    },
    /// Store a note about a customer, and print what it added
    Remember {
        #[arg(value_parser = id)]
        customer: String,
        #[arg(required = true)]
        text: Vec<String>,
    },
    /// Find customers, or say that two ids are one
    #[command(subcommand)]
    Customers(Customers),
    /// Move a conversation to another customer
    Assign {
        #[arg(value_parser = id)]
        conversation: String,
        /// Whose it is
        #[arg(long, value_name = "ID", value_parser = id)]
        customer: String,
    },
}

#[derive(Debug, clap::Subcommand)]
pub enum Customers {
    /// Print the customers who fit the most of what is given
    #[group(required = true, multiple = true)]
    Find {
        /// In any usual form
        #[arg(long)]
        phone: Option<String>,
        /// In any case
        #[arg(long)]
        email: Option<String>,
        /// Whole, or a first name or surname alone
        #[arg(long)]
        name: Option<String>,
    },
    /// Read two ids as one customer from now on
    Merge {
        #[arg(value_parser = id)]
        customer: String,
        /// The id that they go by
        #[arg(value_parser = id)]
        into: String,
    },
    /// Undo a merge
    Unmerge {
        #[arg(value_parser = id)]
        customer: String,
        /// The other id [default: whatever the first was merged into]
        #[arg(value_parser = id)]
        from: Option<String>,
    },
}

impl Command {
    pub fn needs(&self) -> Needs {
        if matches!(self, Self::Remember { .. }) { Needs::Writing } else { Needs::Reading }
    }

    pub async fn run(self, venue: &Venue, output: &Output) -> Result<Outcome> {
        let client = &venue.client;
        match self {
            Self::Facts { customer, as_of, history } => {
                let listed =
                    client.facts(&customer, &FactOptions { as_of, history }).await.map_err(about(&customer))?;
                output.list(&listed.facts, "No facts.")?;
                Ok(Outcome::Done)
            }
            Self::Correct { customer, fact, value } => {
                let changed = client.correct(&customer, &fact, value.join(" ")).await.map_err(about(&customer))?;
                finish(changed, venue, output).await
            }
            Self::Reject { customer, fact } => {
                output.print(&client.reject(&customer, &fact).await.map_err(about(&customer))?)?;
                Ok(Outcome::Done)
            }
            Self::Commitments { customer, close } => {
                let commitments = match close {
                    Some(id) => client.close_commitment(&customer, &id).await.map(|closed| vec![closed]),
                    None => client.commitments(&customer).await.map(|listed| listed.commitments),
                };
                output.list(&commitments.map_err(about(&customer))?, "No commitments.")?;
                Ok(Outcome::Done)
            }
            Self::Remember { customer, text } => {
                with_workers(venue, output, remember(client, &customer, text.join(" "), output)).await
            }
            Self::Customers(command) => command.run(venue, output).await,
            Self::Assign { conversation, customer } => {
                with_workers(venue, output, assign(client, &conversation, customer, output)).await
            }
        }
    }
}

impl Customers {
    async fn run(self, venue: &Venue, output: &Output) -> Result<Outcome> {
        let client = &venue.client;
        match self {
            Self::Find { phone, email, name } => {
                let found = client.find_customers(&Find { phone, email, name }).await?;
                if found.more {
                    output.note("there may be more; give a fuller name, a phone number or an e-mail address");
                }
                output.list(&found.customers, "Nobody fits.")?;
                Ok(Outcome::Done)
            }
            Self::Merge { customer, into } => finish(client.merge(&customer, into).await?, venue, output).await,
            Self::Unmerge { customer, from } => finish(client.unmerge(&customer, from).await?, venue, output).await,
        }
    }
}

async fn remember(client: &Client, customer: &str, text: String, output: &Output) -> Result<Outcome> {
    let id = client.remember(customer, text).await?.id;
    let note = client.summarized(&id).await?;
    let cites_it = |evidence: &[Citation]| evidence.iter().any(|citation| citation.conversation == id);
    let mut facts = client.facts(customer, &FactOptions { as_of: None, history: true }).await?.facts;
    facts.retain(|fact| cites_it(&fact.evidence));
    let mut commitments = client.commitments(customer).await?.commitments;
    commitments.retain(|it| cites_it(&it.evidence) || cites_it(it.closed_by.as_slice()));
    let outcome = Outcome::of(&note, output);
    let Conversation { heading, turns, .. } = note;
    let text = turns.into_iter().next().map(|turn| turn.text);
    output.print(&Remembered { heading, text, facts, commitments })?;
    Ok(outcome)
}

async fn assign(client: &Client, id: &str, customer: String, output: &Output) -> Result<Outcome> {
    client.settled(id).await.map_err(about(id))?;
    let pending = client.assign(id, customer).await.map_err(about(id))?.pending;
    let conversation = client.summarized(id).await?;
    output.print(&conversation)?;
    wait_for(client, &pending).await?;
    Ok(Outcome::of(&conversation, output))
}

/// Prints a change, and does the work that it has left, since no other process may be there to.
async fn finish(
    Changed { result, pending }: Changed<impl Readable>,
    venue: &Venue,
    output: &Output,
) -> Result<Outcome> {
    output.print(&result)?;
    if !pending.is_empty() {
        with_workers(venue, output, wait_for(&venue.client, &pending)).await?;
    }
    Ok(Outcome::Done)
}

async fn wait_for(client: &Client, conversations: &[String]) -> Result<()> {
    for id in conversations {
        client.outwait(id).await?;
    }
    Ok(())
}

fn about(id: &str) -> impl FnOnce(Problem) -> anyhow::Error {
    move |problem| anyhow!("{id}: {problem}")
}
