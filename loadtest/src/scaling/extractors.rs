//! Extractors that share a queue, beside commands that share nothing. Each is timed from its start, on one core.

use std::{
    fs,
    process::Stdio,
    thread::sleep,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use callmem_cluster::{Cluster, Process, bare_command};
use tempfile::TempDir;

use super::{calls, ready, send};
use crate::{figures::Figure, process::Binary};

pub fn compare(cluster: &Cluster, binary: &Binary, count: usize) -> Result<Vec<Figure>> {
    let cores = two_cores().context("this needs Linux, and two cores")?;
    let one = on_queue(cluster, &cores[..1], count)?;
    let two = on_queue(cluster, &cores, count)?;
    let apart = unconnected(binary, cores, count)?;
    println!("Calls a second: {one:.2} by one extractor, {two:.2} by two, {apart:.2} by two `extract` commands");
    println!("Two extractors over one: {:.2}", two / one);
    Ok(vec![Figure::at_least("two extractors over two `extract` commands", two / apart, 0.9)])
}

/// Calls a second, with `count` on the queue for each core.
fn on_queue(cluster: &Cluster, cores: &[usize], count: usize) -> Result<f64> {
    let api = ready(cluster, "api")?;
    for core in cores {
        send(cluster, &calls(&format!("on-{core}-of-{}", cores.len()), count)?)?;
    }
    drop(api);
    let began = Instant::now();
    let extractors = cores.iter().map(|&core| cluster.spawn("extractor-cpu", Some(core)));
    let mut extractors = extractors.collect::<Result<Vec<_>>>()?;
    let parts = |test| cluster.outside.count(&format!("SELECT COUNT(*) FROM parts WHERE {test}"));
    while parts("stage = 'transcript.ready' AND failure IS NULL")? > 0 {
        extractors.iter_mut().try_for_each(Process::ensure_alive)?;
        sleep(Duration::from_millis(100));
    }
    let took = began.elapsed();
    ensure!(parts("failure IS NOT NULL")? == 0, "some calls failed");
    Ok((count * cores.len()) as f64 / took.as_secs_f64())
}

fn unconnected(binary: &Binary, cores: [usize; 2], count: usize) -> Result<f64> {
    let folder = TempDir::new()?;
    let file = folder.path().join("calls.jsonl");
    fs::write(&file, calls("apart", count)?.iter().map(|call| format!("{call}\n")).collect::<String>())?;
    let began = Instant::now();
    let commands = cores.map(|core| {
        let mut extract = bare_command(binary.path(), Some(core));
        extract.args(["extract", "--json"]).arg(&file).arg("--data").arg(folder.path()).stdout(Stdio::null()).spawn()
    });
    for command in commands {
        ensure!(command?.wait()?.success(), "`extract` failed");
    }
    Ok((count * cores.len()) as f64 / began.elapsed().as_secs_f64())
}

/// The first two that this process may use, from a list such as `0-3,8`.
fn two_cores() -> Option<[usize; 2]> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let list = status.lines().find_map(|line| line.strip_prefix("Cpus_allowed_list:"))?.trim();
    let run = |run: &str| {
        let (first, last) = run.split_once('-').unwrap_or((run, run));
        Some(first.parse().ok()?..=last.parse::<usize>().ok()?)
    };
    let mut cores = list.split(',').filter_map(run).flatten();
    Some([cores.next()?, cores.next()?])
}
