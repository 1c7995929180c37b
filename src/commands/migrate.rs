//! `migrate`: what every start does, and nothing else.

use anyhow::Result;
use callmem_runtime::Stores;

use super::Outcome;
use crate::{config::Config, output::Output};

pub async fn run(config: &Config, output: &Output) -> Result<Outcome> {
    Stores::open(&config.layout()?).await?.close().await;
    output.note("the stores are up to date");
    Ok(Outcome::Done)
}
