//! Times the routes that read memory in a large tenant, beside the embedder alone.

pub mod growth;
mod index;
mod load;
mod noise;
mod stores;
pub mod talk;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use callmem_inference::{Engine, EngineSettings, text::Embedder};
use fastrand::Rng;
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use self::load::{LARGE_CUSTOMER, Loaded};
use crate::{
    figures::{Figure, Times},
    process::Binary,
    server::Server,
};

const QUESTIONS: &str = include_str!("search/questions.txt");
/// What is slow is timed for one question in this many.
const SLOW_EVERY: usize = 5;

#[derive(clap::Args)]
pub struct Args {
    /// How many turns the tenant has
    #[arg(long, default_value_t = 1_000_000, value_parser = clap::value_parser!(u32).range(10_000..))]
    turns: u32,
    /// Keep the loaded data here, and use it again if it is there
    #[arg(long)]
    folder: Option<PathBuf>,
    /// How often to ask every question
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u8).range(1..))]
    rounds: u8,
    /// How many queries to compare with an exact scan
    #[arg(long, default_value_t = 100)]
    exact: usize,
}

#[derive(Default)]
struct Timings {
    embedder: Times,
    customer: Times,
    large_customer: Times,
    tenant: Times,
    filtered: Times,
    brief: Times,
    deep: Times,
}

pub fn run(args: &Args, binary: &Binary) -> Result<Vec<Figure>> {
    let (runtime, scratch) = (Runtime::new()?, tempfile::tempdir()?);
    let loaded = runtime.block_on(load::once(binary, args.folder.as_deref().unwrap_or(scratch.path()), args.turns))?;
    let embedder = Embedder::load(&Engine::new(EngineSettings::default(), None)?)?;
    let recall = runtime.block_on(index::measure(&loaded, &embedder, args.exact))?;

    let server = Server::start(binary, &loaded.data)?;
    let mut bench = Bench { loaded: &loaded, embedder: &embedder, server, random: Rng::with_seed(1) };
    // Loads the reranker, and warms the disk cache.
    bench.round(&mut Timings::default())?;
    let mut timings = Timings::default();
    (0..args.rounds).try_for_each(|_| bench.round(&mut timings))?;
    let peak = bench.server.peak_megabytes()?;
    drop(bench);

    let Timings { embedder: alone, customer, large_customer, tenant, filtered, brief, deep } = &timings;
    for (name, times) in [
        ("the embedder alone", alone),
        ("one customer", customer),
        ("the largest customer", large_customer),
        ("the tenant", tenant),
        ("the tenant, filtered", filtered),
        ("a brief", brief),
        ("deep", deep),
    ] {
        times.print(name);
    }
    let mut figures = vec![
        Figure::at_most(
            "one customer over the embedder alone",
            customer.median().div_duration_f64(alone.median()),
            4.0,
        ),
        Figure::at_most("one customer, p95 in ms", customer.p95_ms(), 30.0),
        Figure::at_most("the tenant, p95 in ms", tenant.p95_ms(), 120.0),
        Figure::at_most("the tenant, filtered, p95 in ms", filtered.p95_ms(), 120.0),
        Figure::at_most("a brief, p95 in ms", brief.p95_ms(), 10.0),
        Figure::at_most("deep, p95 in ms", deep.p95_ms(), 1500.0),
        Figure::at_most("peak megabytes", peak, 1000.0),
    ];
    figures.extend(recall);
    Ok(figures)
}

struct Bench<'a> {
    loaded: &'a Loaded,
    embedder: &'a Embedder,
    server: Server,
    random: Rng,
}

impl Bench<'_> {
    fn round(&mut self, timings: &mut Timings) -> Result<()> {
        let Self { loaded, embedder, server, random } = self;
        let mut any = |customers: &[String]| customers[random.usize(..customers.len())].clone();
        let search = |times: &mut Times, search: Value| {
            let found = times.time(|| server.post("/v1/search", &search))?;
            ensure!(found["hits"].as_array().is_some_and(|hits| !hits.is_empty()), "nothing was found by {search}");
            Ok(())
        };
        for query in QUESTIONS.lines() {
            timings.embedder.time(|| Ok(embedder.embed(&[query])?))?;
        }
        for query in QUESTIONS.lines() {
            search(&mut timings.customer, json!({"query": query, "customer": any(&loaded.copied)}))?;
        }
        for (number, query) in QUESTIONS.lines().enumerate() {
            search(&mut timings.large_customer, json!({"query": query, "customer": LARGE_CUSTOMER}))?;
            search(&mut timings.tenant, json!({"query": query}))?;
            let filters = [
                json!({"query": query, "roles": ["customer"]}),
                json!({"query": query, "types": ["erasure_request"], "since": "2025-06-01", "until": "2025-08-31"}),
            ];
            search(&mut timings.filtered, filters[number % filters.len()].clone())?;
            timings.brief.time(|| server.get(&format!("/v1/customers/{}/brief", any(&loaded.ingested))))?;
        }
        for query in QUESTIONS.lines().step_by(SLOW_EVERY) {
            search(&mut timings.deep, json!({"query": query, "customer": any(&loaded.ingested), "depth": "deep"}))?;
        }
        Ok(())
    }
}
