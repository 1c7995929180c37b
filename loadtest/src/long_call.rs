//! Times `callmem extract` on a long call against the encoder alone, against `replay`, and on ten times as much.

mod call;
mod extract;
mod replay;

use anyhow::Result;
use callmem_inference::{Engine, EngineSettings, text::Pack};

use self::{call::LongCall, extract::extract, replay::Stored};
use crate::{
    figures::{Figure, Times},
    process::Binary,
};

const MAX_OVERHEAD: f64 = 1.5;
const MAX_REPLAY: f64 = 1.5;
const MAX_MEGABYTES: f64 = 600.0;
const LONGER: usize = 10;
const MAX_GROWTH: f64 = 11.0;

#[derive(clap::Args)]
pub struct Args {
    /// The length of the call; the default is many hours of talk
    #[arg(long, default_value_t = 165_000)]
    tokens: usize,
    /// How often to time the call and the encoder, in turns; the medians are compared
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..))]
    rounds: u8,
    /// Leave out the call that is ten times as long
    #[arg(long)]
    short: bool,
}

pub fn run(args: &Args, binary: &Binary) -> Result<Vec<Figure>> {
    let pack = Pack::load(&Engine::new(EngineSettings::default(), None)?, None)?;
    let call = LongCall::of(args.tokens, &pack)?;

    let (mut bare, mut whole, mut peak, mut missed) = (Times::default(), Times::default(), 0.0f64, 0);
    let (stored, mut replayed) = (Stored::ingest(binary, &call.turns)?, Times::default());
    for round in 1..=args.rounds {
        let (pass, run) = (pack.bare_pass(&call.turns)?, extract(binary, &call.turns)?);
        println!(
            "round {round}: {} turns, {} tokens, {} windows; encoder {:.1?}, extract {:.1?}, {} records",
            call.turns.len(),
            pass.tokens,
            pass.windows,
            pass.forward,
            run.took,
            run.records.len()
        );
        missed = missed.max(call.missed(&run.records));
        peak = peak.max(run.peak_megabytes);
        bare.push(pass.forward);
        whole.push(run.took);
        replayed.push(stored.replay(binary)?);
    }
    let whole = whole.median();
    let mut figures = vec![
        Figure::at_most("extract over the encoder alone", whole.div_duration_f64(bare.median()), MAX_OVERHEAD),
        Figure::at_most("replay over extract", replayed.median().div_duration_f64(whole), MAX_REPLAY),
        Figure::at_most("peak megabytes", peak, MAX_MEGABYTES),
        Figure::at_most("planted spans missed", missed as f64, 0.0),
    ];

    if !args.short {
        let longer = call.repeated(LONGER);
        let run = extract(binary, &longer.turns)?;
        println!("{LONGER} times as long: extract {:.1?}, {:.0} MB", run.took, run.peak_megabytes);
        figures.push(Figure::at_most("ten times the input over once", run.took.div_duration_f64(whole), MAX_GROWTH));
        figures.push(Figure::at_most("planted spans missed in it", longer.missed(&run.records) as f64, 0.0));
    }
    Ok(figures)
}
