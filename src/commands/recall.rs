//! `show` and `list`.

use std::pin::pin;

use anyhow::{Result, anyhow};
use callmem_http::Client;
use futures::TryStreamExt;

use super::Outcome;
use crate::output::Output;

pub async fn show(client: &Client, id: &str, output: &Output) -> Result<Outcome> {
    let conversation = client.conversation(id).await.map_err(|problem| anyhow!("{id}: {problem}"))?;
    output.print(&conversation)?;
    Ok(Outcome::Done)
}

pub async fn list(client: &Client, customer: Option<String>, output: &Output) -> Result<Outcome> {
    let (mut conversations, mut any) = (pin!(client.list_all(customer)), false);
    while let Some(listed) = conversations.try_next().await? {
        output.print(&listed)?;
        any = true;
    }
    if !any {
        output.remark("No conversations.")?;
    }
    Ok(Outcome::Done)
}
