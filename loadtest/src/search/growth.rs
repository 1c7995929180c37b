//! Times one customer's searches in a large tenant and in one with a tenth of its turns, in turns.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use super::{
    QUESTIONS,
    load::{self, Loaded},
};
use crate::{
    figures::{Figure, Times},
    process::Binary,
    server::Server,
};

const COMMANDS: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// How many turns the large tenant has
    #[arg(long, default_value_t = 1_000_000, value_parser = clap::value_parser!(u32).range(100_000..))]
    turns: u32,
    /// Keep the loaded data here, in a folder for each size, and use it again if it is there
    #[arg(long)]
    folder: Option<PathBuf>,
    /// How often to ask every question
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u8).range(1..))]
    rounds: u8,
}

struct Tenant {
    loaded: Loaded,
    server: Server,
}

impl Tenant {
    fn hits(&self, query: &str, customer: &str) -> Result<Vec<Value>> {
        let found = self.server.post("/v1/search", &json!({"query": query, "customer": customer}))?;
        found["hits"]
            .as_array()
            .filter(|hits| !hits.is_empty())
            .cloned()
            .with_context(|| format!("no hits for {query}"))
    }
}

pub fn run(args: &Args, binary: &Binary) -> Result<Vec<Figure>> {
    let (runtime, scratch) = (Runtime::new()?, tempfile::tempdir()?);
    let start = |turns: u32| -> Result<Tenant> {
        let folder = args.folder.as_deref().unwrap_or(scratch.path()).join(turns.to_string());
        let loaded = runtime.block_on(load::once(binary, &folder, turns))?;
        Ok(Tenant { server: Server::start(binary, &loaded.data)?, loaded })
    };
    let (small, large) = (start(args.turns / 10)?, start(args.turns)?);

    // The ingested customers have the same calls in both. Asking about them also warms both servers.
    let (mut wanted, mut kept) = (0, 0);
    for (query, customer) in QUESTIONS.lines().zip(small.loaded.ingested.iter().cycle()) {
        let (among_few, among_many) = (small.hits(query, customer)?, large.hits(query, customer)?);
        wanted += among_few.len();
        kept += among_few.iter().filter(|hit| among_many.iter().any(|other| other["text"] == hit["text"])).count();
    }

    let mut random = Rng::with_seed(1);
    let mut any = |loaded: &Loaded| loaded.copied[random.usize(..loaded.copied.len())].clone();
    let (mut in_small, mut in_large, mut commands) = (Times::default(), Times::default(), Times::default());
    for query in (0..args.rounds).flat_map(|_| QUESTIONS.lines()) {
        for (tenant, times) in [(&small, &mut in_small), (&large, &mut in_large)] {
            let customer = any(&tenant.loaded);
            times.time(|| tenant.hits(query, &customer))?;
        }
    }

    let search = |query: &str, customer: &str| (query.to_owned(), customer.to_owned(), large.hits(query, customer));
    let served = Vec::from_iter(QUESTIONS.lines().take(COMMANDS).map(|query| search(query, &any(&large.loaded))));
    let Tenant { loaded, server } = large;
    drop((small, server));
    let mut alike = 0;
    for (query, customer, hits) in served {
        let mut command = binary.command_on(&loaded.data);
        let output =
            commands.time(|| Ok(command.args(["search", "--json", &query, "--customer", &customer]).output()?))?;
        ensure!(output.status.success(), "callmem search failed: {}", String::from_utf8_lossy(&output.stderr));
        let printed = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>();
        let text = |hit: Value| hit["text"].clone();
        let printed = printed.map(|hit| hit.map(text)).collect::<Result<Vec<_>, _>>()?;
        alike += usize::from(hits?.into_iter().map(text).eq(printed));
    }

    in_small.print("the small tenant");
    in_large.print("the large tenant");
    commands.print("the search command");
    Ok(vec![
        Figure::plain("the small tenant, p95 in ms", in_small.p95_ms()),
        Figure::plain("the large tenant, p95 in ms", in_large.p95_ms()),
        Figure::at_most("the large tenant over the small", in_large.p95_ms() / in_small.p95_ms(), 1.5),
        Figure::at_least("the small tenant's hits in the large", kept as f64 / wanted as f64, 0.95),
        Figure::at_most("the search command, p95 in s", commands.p95_ms() / 1e3, 0.5),
        Figure::at_least("commands with the server's hits", alike as f64 / COMMANDS as f64, 1.0),
    ])
}
