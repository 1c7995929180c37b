//! `audit`.

use anyhow::Result;
use callmem_http::{
    Client,
    audit::{AuditOptions, VerifyOptions},
};

use super::Outcome;
use crate::{args::id, output::Output};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Print the entries, oldest first
    List {
        /// Only those about this customer
        #[arg(long, value_name = "ID", value_parser = id)]
        customer: Option<String>,
    },
    /// Check that no entry was changed, removed or moved, and print the chain's head
    Verify {
        /// A head printed earlier, which the chain must pass through
        #[arg(long)]
        head: Option<String>,
    },
}

impl Command {
    pub async fn run(self, client: &Client, output: &Output) -> Result<Outcome> {
        match self {
            Self::List { customer } => {
                let mut next = Some(AuditOptions { customer, ..AuditOptions::default() });
                while let Some(options) = next {
                    let page = client.audit_entries(&options).await?;
                    if page.entries.is_empty() && options.cursor.is_none() {
                        output.remark("No entries.")?;
                    }
                    page.entries.iter().try_for_each(|entry| output.print(entry))?;
                    next = page.cursor.map(|cursor| AuditOptions { cursor: Some(cursor), ..options });
                }
                Ok(Outcome::Done)
            }
            Self::Verify { head } => {
                let verdict = client.verify_audit(&VerifyOptions { head }).await?;
                output.print(&verdict)?;
                Ok(if verdict.ok { Outcome::Done } else { Outcome::Failed })
            }
        }
    }
}
