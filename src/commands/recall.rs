//! `show` and `list`.

use anyhow::{Result, anyhow};
use callmem_http::{Client, ListOptions};

use super::Outcome;
use crate::output::Output;

pub async fn show(client: &Client, id: &str, output: &Output) -> Result<Outcome> {
    let conversation = client.conversation(id).await.map_err(|problem| anyhow!("{id}: {problem}"))?;
    output.print(&conversation)?;
    Ok(Outcome::Done)
}

pub async fn list(client: &Client, customer: Option<String>, output: &Output) -> Result<Outcome> {
    let mut options = ListOptions { customer, cursor: None };
    loop {
        let page = client.list(&options).await?;
        if page.conversations.is_empty() && options.cursor.is_none() {
            output.remark("No conversations.")?;
        }
        page.conversations.iter().try_for_each(|listed| output.print(listed))?;
        options.cursor = page.cursor;
        if options.cursor.is_none() {
            return Ok(Outcome::Done);
        }
    }
}
