//! Runs the binary as a user would, from its start to its exit.

use std::{
    fs::{self, File},
    path::Path,
    process::{Command, Stdio},
    time::Duration,
};

use anyhow::{Result, ensure};
use callmem_domain::{Header, MaskedTurn, Record, Turn};
use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;
use serde_json::json;

use super::call::PLANTED_NAME;
use crate::process::{Binary, weigh};

const FIRST_CALL: Timestamp = Timestamp::constant(1_772_704_800, 0);
const CALLS_PER_CUSTOMER: usize = 10;

pub struct Run {
    pub took: Duration,
    pub peak_megabytes: f64,
    pub calls: Vec<Printed>,
}

#[derive(Deserialize)]
pub struct Printed {
    #[serde(flatten)]
    pub header: Header,
    pub turns: Vec<MaskedTurn>,
    pub records: Vec<Record>,
}

impl Run {
    /// As if its calls were one.
    pub fn records(&self) -> Vec<Record> {
        let (mut records, mut turns_before) = (Vec::new(), 0);
        for call in &self.calls {
            for mut record in call.records.iter().cloned() {
                record.span.turn += turns_before;
                records.push(record);
            }
            turns_before += call.turns.len();
        }
        records
    }
}

pub fn extract(binary: &Binary, turns: &[Turn]) -> Result<Run> {
    let data = tempfile::tempdir()?;
    send(binary.command_on(data.path()).arg("extract"), &[turns])
}

/// Fails unless the calls can then be searched.
pub fn ingest(binary: &Binary, data: &Path, calls: &[&[Turn]]) -> Result<Run> {
    let run = send(binary.command_on(data).arg("ingest"), calls)?;
    let found = binary.command_on(data).args(["search", PLANTED_NAME]).output()?;
    ensure!(String::from_utf8_lossy(&found.stdout).contains(PLANTED_NAME), "what was ingested cannot be searched");
    Ok(run)
}

/// Of what is stored, with a changed threshold.
pub fn replay(binary: &Binary, data: &Path) -> Result<Duration> {
    let mut replay = binary.command_on(data);
    Ok(weigh(replay.args(["replay", "--json", "--threshold", "place=0.8"]).stdout(Stdio::null()))?.0)
}

/// The calls are an hour apart, and the customers take turns.
fn send(command: &mut Command, calls: &[&[Turn]]) -> Result<Run> {
    let folder = tempfile::tempdir()?;
    let (input, output) = (folder.path().join("calls.jsonl"), folder.path().join("out.jsonl"));
    let line = |(at, turns): (usize, &&[Turn])| {
        let customer = format!("customer-{}", at % calls.len().div_ceil(CALLS_PER_CUSTOMER));
        let started_at = FIRST_CALL + SignedDuration::from_hours(at as i64);
        format!(
            "{}\n",
            json!({"id": format!("call-{at}"), "customer": customer, "started_at": started_at, "turns": turns})
        )
    };
    fs::write(&input, String::from_iter(calls.iter().enumerate().map(line)))?;

    let (took, peak_megabytes) = weigh(command.arg("--json").arg(&input).stdout(File::create(&output)?))?;
    let printed = fs::read_to_string(output)?.lines().map(serde_json::from_str).collect::<Result<Vec<_>, _>>()?;
    ensure!(printed.len() == calls.len(), "{} of {} calls were printed", printed.len(), calls.len());
    Ok(Run { took, peak_megabytes, calls: printed })
}
