//! Times `callmem replay` on a stored call, with a changed threshold.

use std::{
    fs,
    time::{Duration, Instant},
};

use anyhow::Result;
use callmem_domain::Turn;
use tempfile::TempDir;

use super::extract::as_json;
use crate::process::{Binary, succeed};

pub struct Stored(TempDir);

impl Stored {
    pub fn ingest(binary: &Binary, turns: &[Turn]) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let input = folder.path().join("call.json");
        fs::write(&input, as_json(turns))?;
        succeed(binary.command_on(&folder.path().join("data")).args(["ingest", "--json"]).arg(input))?;
        Ok(Self(folder))
    }

    pub fn replay(&self, binary: &Binary) -> Result<Duration> {
        let began = Instant::now();
        succeed(binary.command_on(&self.0.path().join("data")).args(["replay", "--json", "--threshold", "place=0.8"]))?;
        Ok(began.elapsed())
    }
}
