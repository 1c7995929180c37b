//! `keys`.

use anyhow::Result;
use callmem_domain::Scope;
use callmem_http::{Client, PageOptions, keys::NewKey};

use super::{Needs, Outcome};
use crate::{
    args::{id, one_of},
    output::Output,
};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Make a key, and print it this once
    Create {
        /// What it may do; none includes another
        #[arg(long = "scope", value_name = "SCOPE", required = true, num_args = 1.., value_delimiter = ',')]
        #[arg(value_parser = one_of::<Scope>())]
        scopes: Vec<Scope>,
        /// Limit it to this customer
        #[arg(long, value_name = "ID", value_parser = id)]
        customer: Option<String>,
        /// What it is for
        #[arg(long, default_value = "", hide_default_value = true)]
        name: String,
    },
    /// List the keys, without their secrets
    List,
    /// Refuse a key from now on
    Revoke {
        /// The key's id, as `keys list` prints it
        #[arg(value_parser = id)]
        id: String,
    },
}

impl Command {
    pub fn needs(&self) -> Needs {
        if matches!(self, Self::Create { .. }) { Needs::Writing } else { Needs::Reading }
    }

    pub async fn run(self, client: &Client, output: &Output) -> Result<Outcome> {
        match self {
            Self::Create { scopes, customer, name } => {
                output.print(
                    &client.create_key(&NewKey { name, scopes: scopes.into_iter().collect(), customer }).await?,
                )?;
            }
            Self::List => list(client, output).await?,
            Self::Revoke { id } => output.print(&client.revoke_key(&id).await?)?,
        }
        Ok(Outcome::Done)
    }
}

async fn list(client: &Client, output: &Output) -> Result<()> {
    let (mut keys, mut next) = (Vec::new(), Some(PageOptions::default()));
    while let Some(options) = next {
        let page = client.keys(&options).await?;
        keys.extend(page.keys);
        next = page.cursor.map(|cursor| PageOptions { cursor: Some(cursor), ..options });
    }
    keys.sort_by_key(|key| key.created_at);
    Ok(output.list(&keys, "No keys.")?)
}
