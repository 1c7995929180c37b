//! Benchmarks that drive the built binary.

mod erasure;
mod faults;
mod figures;
mod long_call;
mod process;
mod scaling;
mod search;
mod server;
mod serving;

use std::{fs, path::PathBuf, process::ExitCode};

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};

use crate::{figures::Figure, process::Binary};

/// Times callmem, and exits with 1 if a limit is passed.
#[derive(Parser)]
struct Args {
    /// The binary to time [default: callmem, beside this program]
    #[arg(long, global = true)]
    binary: Option<PathBuf>,
    /// Also write the figures to this file, as JSON
    #[arg(long, global = true)]
    figures: Option<PathBuf>,
    #[command(subcommand)]
    benchmark: Benchmark,
}

#[derive(Subcommand)]
enum Benchmark {
    /// Time `extract` and `ingest` on a long call against their models alone, and against the same turns as short calls
    LongCall(long_call::Args),
    /// Time searches and briefs in a large tenant against the embedder alone
    Search(search::Args),
    /// Time one customer's searches in a large tenant against one with a tenth of the turns
    Growth(search::growth::Args),
    /// Time and weigh the erasure of a large customer against one with a tenth of the calls
    Erasure(erasure::Args),
    /// Time searches and pick-ups during a backfill against an idle server, and weigh a large upload
    Serving(serving::Args),
    /// Send calls and erasures to a cluster while each of its processes is killed in turn
    Faults(faults::Args),
    /// Measure what a call costs each role of a cluster, and two extractors against two `extract` commands
    Scaling(scaling::Args),
}

fn main() -> Result<ExitCode> {
    let args = Args::parse();
    let binary = Binary::find(args.binary)?;
    let figures = match args.benchmark {
        Benchmark::LongCall(args) => long_call::run(&args, &binary)?,
        Benchmark::Erasure(args) => erasure::run(&args, &binary)?,
        Benchmark::Search(args) => search::run(&args, &binary)?,
        Benchmark::Growth(args) => search::growth::run(&args, &binary)?,
        Benchmark::Serving(args) => serving::run(&args, &binary)?,
        Benchmark::Faults(args) => faults::run(&args, &binary)?,
        Benchmark::Scaling(args) => scaling::run(&args, &binary)?,
    };
    figures.iter().for_each(|figure| println!("{figure}"));
    if let Some(file) = args.figures {
        fs::write(&file, serde_json::to_vec(&figures)?).with_context(|| format!("cannot write {}", file.display()))?;
    }
    Ok(ExitCode::from(u8::from(figures.iter().any(Figure::fails))))
}
