//! Runs the binary as a user would, from its start to its exit.

use std::{
    fs::{self, File},
    time::Duration,
};

use anyhow::Result;
use callmem_domain::{Record, Turn};
use serde::Deserialize;

use crate::process::{Binary, weigh};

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

    let mut extract = binary.command();
    let (took, peak_megabytes) = weigh(extract.args(["extract", "--json"]).arg(&input).stdout(File::create(&output)?))?;
    let Extracted { records } = serde_json::from_slice(&fs::read(output)?)?;
    Ok(Run { took, peak_megabytes, records })
}
