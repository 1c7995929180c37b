//! `mcp`: the tools on standard streams, beside the workers that take in a note.

use anyhow::Result;

use super::{
    Outcome,
    working::{Interrupted, with_workers},
};
use crate::{output::Output, venue::Venue};

pub async fn run(venue: &Venue, output: &Output) -> Result<Outcome> {
    match with_workers(venue, output, async { Ok(callmem_mcp::serve_stdio(venue.client.clone()).await?) }).await {
        Err(error) if !error.is::<Interrupted>() => Err(error),
        _ => Ok(Outcome::Done),
    }
}
