//! Times `extract` and `ingest` on a long call against their models alone, and against other shapes of the same work.

mod call;
mod commands;
mod indexed;

use std::{collections::BTreeMap, fs, path::PathBuf};

use anyhow::{Context, Result};
use callmem_inference::{
    Engine, EngineSettings,
    text::{Embedder, Pack},
};
use serde_json::json;

use self::{
    call::LongCall,
    commands::{extract, ingest, replay},
};
use crate::{
    figures::{Figure, Times},
    process::Binary,
};

/// So 165,000 tokens make 2,000 short calls.
const SHORT_CALL_TOKENS: f64 = 82.5;
const LONGER: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    /// The length of the call; the default is many hours of talk
    #[arg(long, default_value_t = 165_000, value_parser = clap::value_parser!(u32).range(1000..))]
    tokens: u32,
    /// How often to time each thing, in turns; the medians are compared
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..))]
    rounds: u8,
    /// What to leave out
    #[arg(long, value_delimiter = ',')]
    without: Vec<Part>,
    /// Write the call's turns, and the records that each command found in them, to this file
    #[arg(long)]
    save: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    /// The same turns as many short calls
    ShortCalls,
    Replay,
    /// A call that is ten times as long
    Tenfold,
}

#[derive(Default)]
struct Timings {
    encoder: Times,
    extract: Times,
    /// The encoder, the stance reader and the embedder.
    models: Times,
    ingest: Times,
    short_calls: Times,
    replay: Times,
}

pub fn run(args: &Args, binary: &Binary) -> Result<Vec<Figure>> {
    let engine = Engine::new(EngineSettings::default(), None)?;
    let (pack, embedder) = (Pack::load(&engine, None)?, Embedder::load(&engine)?);
    let call = LongCall::of(args.tokens as usize, &pack)?;
    let short_calls = call.cut_into((f64::from(args.tokens) / SHORT_CALL_TOKENS) as usize);
    let wants = |part| !args.without.contains(&part);

    let (mut times, mut records, mut tokens) = (Timings::default(), BTreeMap::new(), 0);
    let (mut extract_peak, mut ingest_peak) = (0.0f64, 0.0f64);
    for round in 1..=args.rounds {
        let (pass, extracted) = (pack.bare_pass(&call.turns)?, extract(binary, &call.turns)?);
        let texts = indexed::texts(&extracted.calls[0])?;
        let embedding = embedder.bare_pass(&Vec::from_iter(texts.iter().map(String::as_str)))?;
        let data = tempfile::tempdir()?;
        let ingested = ingest(binary, data.path(), &[&call.turns])?;
        println!(
            "round {round}: {} turns; encoder {:.1?} on {} windows, stances {:.1?}, embedder {embedding:.1?} on {} texts",
            call.turns.len(),
            pass.encoder,
            pass.windows,
            pass.stances,
            texts.len(),
        );
        tokens = pass.tokens;
        times.encoder.push(pass.encoder);
        times.models.push(pass.encoder + pass.stances + embedding);
        times.extract.push(extracted.took);
        times.ingest.push(ingested.took);
        extract_peak = extract_peak.max(extracted.peak_megabytes);
        ingest_peak = ingest_peak.max(ingested.peak_megabytes);
        records.extend([("extract", extracted.records()), ("ingest", ingested.records())]);
        if wants(Part::ShortCalls) {
            let run = ingest(binary, tempfile::tempdir()?.path(), &short_calls)?;
            times.short_calls.push(run.took);
            records.insert("short calls", run.records());
        }
        if wants(Part::Replay) {
            times.replay.push(replay(binary, data.path())?);
        }
    }
    if let Some(file) = &args.save {
        let saved = json!({"turns": call.turns, "records": records}).to_string();
        fs::write(file, saved).with_context(|| format!("cannot write {}", file.display()))?;
    }

    let seconds = |times: &Times| times.median().as_secs_f64();
    let (extracting, ingesting) = (seconds(&times.extract), seconds(&times.ingest));
    let missed = records.values().map(|records| call.missed(records)).sum::<usize>();
    let mut figures = vec![
        Figure::plain("tokens", tokens as f64),
        Figure::plain("the encoder alone, in s", seconds(&times.encoder)),
        Figure::plain("extract, in s", extracting),
        Figure::at_most("extract over the encoder alone", extracting / seconds(&times.encoder), 1.2),
        Figure::at_most("extract, peak megabytes", extract_peak, 600.0),
        Figure::plain("the models alone, in s", seconds(&times.models)),
        Figure::plain("ingest, in s", ingesting),
        Figure::at_most("ingest over the models alone", ingesting / seconds(&times.models), 1.3),
        Figure::at_most("ingest, peak megabytes", ingest_peak, 800.0),
        Figure::at_most("planted spans missed", missed as f64, 0.0),
    ];
    if wants(Part::ShortCalls) {
        figures.extend([
            Figure::plain("short calls", short_calls.len() as f64),
            Figure::plain("short calls, in s", seconds(&times.short_calls)),
            Figure::at_most("short calls over the long one", seconds(&times.short_calls) / ingesting, 1.5),
        ]);
    }
    if wants(Part::Replay) {
        figures.push(Figure::at_most("replay over extract", seconds(&times.replay) / extracting, 1.5));
    }
    if wants(Part::Tenfold) {
        let longer = call.repeated(LONGER);
        let run = extract(binary, &longer.turns)?;
        figures.extend([
            Figure::at_most("ten times the input over once", run.took.as_secs_f64() / extracting, 11.0),
            Figure::plain("peak megabytes for it", run.peak_megabytes),
            Figure::at_most("planted spans missed in it", longer.missed(&run.records()) as f64, 0.0),
        ]);
    }
    Ok(figures)
}
