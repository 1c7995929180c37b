//! Asking the person at the terminal: whom they mean, and whether they are sure.

use std::io::{self, IsTerminal};

use anyhow::{Result, bail};
use callmem_http::{Client, memory::Find, subjects::Lead};

use crate::{
    args::id,
    output::{Output, Readable},
};

/// Ways to name somebody: by their id, or by what to look for.
#[derive(Debug, clap::Args)]
pub struct Person {
    /// This customer, with every id merged with theirs
    #[arg(long, value_name = "ID", value_parser = id, group = "whom", conflicts_with_all = ["email", "phone", "name"])]
    pub customer: Option<String>,
    /// List where this e-mail address is, to choose from
    #[arg(long, group = "whom")]
    email: Option<String>,
    /// Likewise, a phone number in any usual form
    #[arg(long, group = "whom")]
    phone: Option<String>,
    /// Likewise, a name, or a part of one
    #[arg(long, group = "whom")]
    name: Option<String>,
}

impl Person {
    pub fn is_sought(&self) -> bool {
        [&self.email, &self.phone, &self.name].into_iter().any(Option::is_some)
    }

    /// What the person at the terminal picks. With nobody to ask, it prints the choices and picks none, since even a
    /// single match may be somebody else.
    pub async fn choose(self, client: &Client, may_ask: bool, output: &Output) -> Result<Option<Lead>> {
        let Self { email, phone, name, .. } = self;
        let mut found = client.locate(&Find { phone, email, name }).await?;
        if found.leads.is_empty() {
            bail!("nobody fits, and no call mentions them");
        } else if found.more {
            output.note("there are more; give a fuller name, a phone number or an e-mail address");
        }
        if !(may_ask && is_attended()) {
            found.leads.iter().try_for_each(|lead| output.print(lead))?;
            return Ok(None);
        }
        for (number, lead) in (1..).zip(&found.leads) {
            eprint!("{number:>3}. ");
            lead.write(&mut io::stderr())?;
        }
        let number = ask("Which one? Give its number, or nothing to stop:").await?.parse::<usize>().ok();
        Ok(number.filter(|number| (1..=found.leads.len()).contains(number)).map(|it| found.leads.swap_remove(it - 1)))
    }
}

/// Fails unless `--yes` was given, or a person sees `what` and says so.
pub async fn confirm(yes: bool, what: impl AsyncFnOnce() -> Result<String>) -> Result<()> {
    if yes {
        return Ok(());
    } else if !is_attended() {
        bail!("nothing was erased: there is no terminal to ask at; give --yes, or --dry-run to see what would go");
    }
    if !ask(&format!("{} This cannot be undone. Type yes to go on:", what().await?)).await?.eq_ignore_ascii_case("yes")
    {
        bail!("nothing was erased");
    }
    Ok(())
}

fn is_attended() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

async fn ask(question: &str) -> Result<String> {
    eprint!("{question} ");
    let answer = tokio::task::spawn_blocking(|| io::stdin().lines().next().transpose()).await??;
    Ok(answer.unwrap_or_default().trim().into())
}
