//! `mcp`: the tools on standard streams, beside the workers that take in a note.

use anyhow::Result;

use super::{
    Outcome,
    working::{Interrupted, with_workers},
};
use crate::{app::App, output::Output};

pub async fn run(app: &App, output: &Output) -> Result<Outcome> {
    match with_workers(app, output, async { Ok(callmem_mcp::serve_stdio(app.client.clone()).await?) }).await {
        Err(error) if !error.is::<Interrupted>() => Err(error),
        _ => Ok(Outcome::Done),
    }
}
