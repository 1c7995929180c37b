//! What the server keeps up under load: searches and pick-ups during a backfill, and its memory during an upload.

mod backfill;
mod recording;

use std::{
    thread::{self, sleep},
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use serde_json::json;
use tempfile::TempDir;

use self::backfill::{Backfill, Calls};
use crate::{
    figures::{Figure, Times},
    process::Binary,
    server::Server,
};

const QUESTIONS: [&str; 6] = [
    "when will the refund arrive",
    "a charge that they did not make",
    "what is their new address",
    "the parcel was late",
    "cancel the subscription",
    "who promised to call back",
];
/// Between requests, so that they do not themselves take a core from the backfill.
const PAUSE: Duration = Duration::from_millis(20);

#[derive(clap::Args)]
pub struct Args {
    /// A tenth of the calls, requests and bytes, to see that it runs
    #[arg(long)]
    short: bool,
}

#[derive(Default)]
struct Queries {
    searches: Times,
    pick_ups: Times,
}

pub fn run(args: &Args, binary: &Binary) -> Result<Vec<Figure>> {
    let scale = if args.short { 1 } else { 10 };
    let (folder, calls) = (TempDir::new()?, Calls::new(2 * scale)?);
    let server = Server::start(binary, &folder.path().join("backfill"))?;
    calls.store(&server)?;
    ask(&server, &calls, 5)?;
    let idle = ask(&server, &calls, 50 * scale)?;

    let backfill = Backfill::new(&server, &calls);
    let (busy, cores) = thread::scope(|scope| {
        let senders = [(); backfill::SENDERS].map(|()| scope.spawn(|| backfill.send()));
        sleep(Duration::from_secs(2));
        let measured = cores_used(&server, || ask(&server, &calls, 50 * scale));
        backfill.stop();
        senders.into_iter().try_for_each(|sender| sender.join().expect("a sender does not panic")).and(measured)
    })?;
    let stored = backfill.stored();
    drop(server);

    for (name, queries) in [("idle", &idle), ("during the backfill", &busy)] {
        queries.searches.print(&format!("search, {name}"));
        queries.pick_ups.print(&format!("pick-up, {name}"));
    }
    println!("pick-up's p99, idle: {:.1} ms; the backfill stored {stored} calls", idle.pick_ups.p99_ms());
    let added = memory_added(&Server::start(binary, &folder.path().join("upload"))?, 50_000_000 * scale as u32)?;
    Ok(vec![
        Figure::at_least(
            "share of the cores used in the backfill",
            cores / thread::available_parallelism()?.get() as f64,
            0.85,
        ),
        Figure::at_most("search p95, backfill over idle", busy.searches.p95_ms() / idle.searches.p95_ms(), 3.0),
        Figure::at_most("pick-up p99 in the backfill, ms", busy.pick_ups.p99_ms(), 100.0),
        Figure::at_most("memory added by the upload, MB", added, 50.0),
    ])
}

/// A search and a pick-up for each round, one request at a time.
fn ask(server: &Server, calls: &Calls, rounds: usize) -> Result<Queries> {
    let mut queries = Queries::default();
    for (round, question) in QUESTIONS.into_iter().cycle().take(rounds).enumerate() {
        let (customer, phone) = calls.caller(round);
        let search = json!({"query": question, "customer": customer});
        let found = queries.searches.time(|| server.post("/v1/search", &search))?;
        ensure!(found["hits"][0].is_object(), "a search found nothing");
        sleep(PAUSE);
        let found = queries.pick_ups.time(|| server.post("/v1/customers/lookup", &json!({"phone": phone})))?;
        ensure!(found["brief"]["customer"] == customer, "a pick-up gave no brief");
        sleep(PAUSE);
    }
    Ok(queries)
}

/// How many cores the server kept busy during `work`.
fn cores_used<T>(server: &Server, work: impl FnOnce() -> Result<T>) -> Result<(T, f64)> {
    let (began, before) = (Instant::now(), server.processor_seconds()?);
    let done = work()?;
    Ok((done, (server.processor_seconds()? - before) / began.elapsed().as_secs_f64()))
}

/// The peak from the first byte to the 202, over what the server held before.
fn memory_added(server: &Server, bytes: u32) -> Result<f64> {
    server.reset_peak()?;
    let (idle, began) = (server.peak_megabytes()?, Instant::now());
    let (media, body) = recording::form(bytes);
    server.upload("/v1/conversations", media, body)?;
    let peak = server.peak_megabytes()?;
    println!(
        "{} MB uploaded in {:.1?}: {idle:.0} MB resident before, {peak:.0} MB at most",
        bytes / 1_000_000,
        began.elapsed()
    );
    Ok(peak - idle)
}
