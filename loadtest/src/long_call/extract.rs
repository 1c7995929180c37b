//! Runs the binary as a user would, from its start to its exit.

use std::{
    fs::{self, File},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use callmem_domain::{Record, Turn};
use serde::Deserialize;

use crate::process::{Binary, NEEDS_LINUX, peak_megabytes};

const POLL: Duration = Duration::from_millis(10);

pub struct Run {
    pub took: Duration,
    pub peak_megabytes: f64,
    pub records: Vec<Record>,
}

pub fn as_json(turns: &[Turn]) -> String {
    serde_json::json!({"started_at": "2026-03-05T10:00:00Z", "turns": turns}).to_string()
}

pub fn extract(binary: &Binary, turns: &[Turn]) -> Result<Run> {
    #[derive(Deserialize)]
    struct Extracted {
        records: Vec<Record>,
    }
    let folder = tempfile::tempdir()?;
    let (input, output) = (folder.path().join("call.json"), folder.path().join("out.json"));
    fs::write(&input, as_json(turns))?;

    let began = Instant::now();
    let mut child = binary.command().args(["extract", "--json"]).arg(&input).stdout(File::create(&output)?).spawn()?;
    let mut peak = None;
    let status = loop {
        peak = peak_megabytes(child.id()).or(peak);
        match child.try_wait()? {
            Some(status) => break status,
            None => thread::sleep(POLL),
        }
    };
    let took = began.elapsed();
    ensure!(status.success(), "callmem extract ended with {status}");
    let Extracted { records } = serde_json::from_slice(&fs::read(output)?)?;
    Ok(Run { took, peak_megabytes: peak.context(NEEDS_LINUX)?, records })
}
