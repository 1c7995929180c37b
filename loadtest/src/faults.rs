//! A cluster under kills.

use std::time::Instant;

use anyhow::Result;
use callmem_cluster::{Cluster, trial};

use crate::{figures::Figure, process::Binary};

#[derive(clap::Args)]
pub struct Args {
    /// How many short transcripts to send
    #[arg(long, default_value_t = 5000)]
    calls: usize,
}

pub fn run(args: &Args, binary: &Binary) -> Result<Vec<Figure>> {
    let (mut cluster, began) = (Cluster::start(binary.path())?, Instant::now());
    let found = trial::run(&mut cluster, args.calls, |step| println!("{:>4} s  {step}", began.elapsed().as_secs()))?;
    let trial::Findings { accepted, erasures, repeats, .. } = found;
    println!("{accepted} calls and {erasures} erasures accepted, {repeats} deliveries repeated");
    println!("{} s in all", began.elapsed().as_secs());
    for (name, faults) in found.faults() {
        faults.iter().take(10).for_each(|fault| println!("{name}: {fault}"));
    }
    Ok(found.faults().map(|(name, faults)| Figure::at_most(name, faults.len() as f64, 0.0)).into())
}
