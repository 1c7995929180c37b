//! Erases a large customer, and one with a tenth of their calls.

use std::{
    fs::{self, File},
    process::Stdio,
};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::{
    figures::Figure,
    process::{Binary, succeed, weigh},
};

#[derive(clap::Args)]
pub struct Args {
    /// How many calls the large customer has
    #[arg(long, default_value_t = 10_000, value_parser = clap::value_parser!(u32).range(10..))]
    calls: u32,
}

pub fn run(&Args { calls }: &Args, binary: &Binary) -> Result<Vec<Figure>> {
    let folder = tempfile::tempdir()?;
    let [data, input, output] = ["data", "calls.jsonl", "receipt.json"].map(|name| folder.path().join(name));
    let customers = [("small", calls / 10), ("large", calls)];
    let call = |customer, number| {
        let turn = json!({"role": "customer", "text": format!("My order number is {customer}-{number}.")});
        format!("{}\n", json!({"customer": customer, "started_at": "2026-03-05T10:00:00Z", "turns": [turn]}))
    };
    fs::write(
        &input,
        String::from_iter(customers.iter().flat_map(|&(id, calls)| (0..calls).map(move |n| call(id, n)))),
    )?;
    succeed(binary.command_on(&data).arg("ingest").arg(&input).stdout(Stdio::null()))?;

    let erase = |(customer, calls): (&str, u32)| {
        let mut erase = binary.command_on(&data);
        erase.args(["erase", "--yes", "--json", "--customer", customer]).stdout(File::create(&output)?);
        let (took, megabytes) = weigh(erase.stderr(Stdio::null()))?;
        let receipt: Value = serde_json::from_slice(&fs::read(&output)?)?;
        ensure!(receipt["status"] == "complete" && receipt["conversations"] == calls, "not all was erased: {receipt}");
        println!("{calls} calls erased in {took:.2?}, with {megabytes:.0} MB");
        Ok((took, megabytes))
    };
    let (small, large) = (erase(customers[0])?, erase(customers[1])?);
    Ok(vec![
        Figure::at_most("ten times the calls: times the memory", large.1 / small.1, 1.5),
        Figure::at_most("ten times the calls: times as long", large.0.div_duration_f64(small.0), 11.0),
    ])
}
