//! What one call costs each role and each server, and how well extractors add up.

mod extractors;
mod usage;

use std::{thread::sleep, time::Duration};

use anyhow::Result;
use callmem_cluster::{Cluster, Process};
use serde_json::{Value, json};

use self::usage::Usage;
use crate::{figures::Figure, process::Binary};

const TALK: &str = include_str!("../../models/reference/calls.jsonl");
/// Those that have work when there is no recording and no LLM, each after all that feed it.
const IN_TURN: [&str; 7] = ["api", "extractor-cpu", "writer", "summarizer", "indexer", "deleter", "notifier"];
/// A role that writes nothing for this long has done all that it can.
const LULL: Duration = Duration::from_secs(2);
const CALLS_A_SECOND: f64 = 1e6 / 86_400.0;

#[derive(clap::Args)]
pub struct Args {
    /// How many calls each measurement takes
    #[arg(long, default_value_t = 180)]
    calls: usize,
    /// Only enough calls to see that it runs
    #[arg(long, conflicts_with = "calls")]
    short: bool,
}

pub fn run(args: &Args, binary: &Binary) -> Result<Vec<Figure>> {
    let (cluster, count) = (Cluster::start(binary.path())?, if args.short { 12 } else { args.calls.max(2) });
    let calls = calls("cost", count)?;
    let turns = Vec::from_iter(calls.iter().flat_map(|call| call["turns"].as_array()).flatten());
    let words: usize = turns.iter().flat_map(|turn| turn["text"].as_str()).map(|it| it.split(' ').count()).sum();
    println!("{count} calls, of {} turns and {} words on average\n", turns.len() / count, words / count);

    // Starting, loading a model and waiting cost the same with no calls, and are taken off.
    let idle = IN_TURN.iter().map(|role| alone(&cluster, role, &[])).collect::<Result<Vec<_>>>()?;
    let (mut total, mut costs) = (Usage::default(), Vec::new());
    println!("{:<16}{}", "For one call", Usage::HEADINGS);
    for (role, idle) in IN_TURN.into_iter().zip(idle) {
        let cost = (alone(&cluster, role, if role == "api" { &calls } else { &[] })? - idle).each_of(count);
        println!("{role:<16}{cost}");
        total = total + cost;
        costs.push((role, cost));
    }
    println!("{:<16}{total}\n\nA million calls a day, spread evenly, keep busy:", "all");
    let roles = costs.iter().map(|(role, cost)| (*role, cost.role_s()));
    for (name, seconds) in roles.chain(total.servers_s()) {
        println!("{name:<16}{:>7.2} cores", seconds * CALLS_A_SECOND);
    }
    println!("{}\n", total.as_rates(CALLS_A_SECOND));
    extractors::compare(&cluster, binary, count)
}

/// The reference calls over and over, three to a customer.
fn calls(batch: &str, count: usize) -> Result<Vec<Value>> {
    let call = |(number, line): (usize, &str)| {
        let (customer, day) = (number / 3, number % 3 + 1);
        Ok(json!({
            "id": format!("{batch}-{number}"),
            "customer": format!("{batch}-{customer}"),
            "started_at": format!("2025-03-0{day}T10:00:00Z"),
            "turns": serde_json::from_str::<Value>(line)?["turns"],
        }))
    };
    TALK.lines().cycle().take(count).enumerate().map(call).collect()
}

fn send(cluster: &Cluster, calls: &[Value]) -> Result<()> {
    calls.iter().try_for_each(|call| cluster.api.post("/v1/conversations", call).map(drop))
}

fn ready(cluster: &Cluster, role: &str) -> Result<Process> {
    let mut process = cluster.spawn(role, None)?;
    process.wait_until_ready().map(|()| process)
}

/// What is used while one role runs, and no other, until it has nothing to do.
fn alone(cluster: &Cluster, role: &str, calls: &[Value]) -> Result<Usage> {
    let before = Usage::of_servers(cluster)?;
    let mut process = ready(cluster, role)?;
    send(cluster, calls)?;
    let mut written = None;
    while written.replace(usage::transactions(cluster)?) != written {
        sleep(LULL);
    }
    process.ensure_alive()?;
    let own = Usage::of_role(&process)?;
    drop(process);
    Ok(Usage::of_servers(cluster)? - before + own)
}
