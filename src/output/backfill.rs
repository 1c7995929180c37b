//! How far a backfill has come, what it came to, and what it would take.

use std::{
    collections::BTreeMap,
    io::{self, Write},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use callmem_http::{
    Accepted,
    imports::{Estimate, Load, SpendBasis},
};
use serde::Serialize;

use super::{
    Output, Readable,
    text::{A_FEW, a_few_of, clock, count, plain},
};
use crate::inputs::Skip;

/// Less work than this says too little of the rest.
const WARM_UP: Duration = Duration::from_secs(2);
/// Where there is no terminal to draw a bar on.
const A_LINE_EVERY: Duration = Duration::from_secs(30);

/// What became of a call, or of a file that gave none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Ingested,
    Partial,
    Queued,
    ToIngest,
    Read,
    Known,
    Outranked,
    Skipped(Skip),
    Refused(&'static str),
}

/// How often each verdict was given, and to which files first.
#[derive(Default)]
pub struct Tally(BTreeMap<Verdict, Row>);

#[derive(Default)]
struct Row {
    count: u64,
    files: usize,
    first: Vec<String>,
    last: PathBuf,
}

impl Tally {
    pub fn add(&mut self, verdict: Verdict, count: u64, file: &Path) {
        let row = self.0.entry(verdict).or_default();
        row.count += count;
        if row.last != file {
            (row.last, row.files) = (file.into(), row.files + 1);
            row.first.extend((row.files <= A_FEW).then(|| file.display().to_string()));
        }
    }

    pub fn total(&self) -> u64 {
        self.0.values().map(|row| row.count).sum()
    }

    pub fn has_skipped_files(&self) -> bool {
        self.0.keys().any(|verdict| matches!(verdict, Verdict::Skipped(_)))
    }

    pub fn has_no_calls(&self) -> bool {
        self.0.keys().all(|verdict| matches!(verdict, Verdict::Skipped(_)))
    }

    pub(super) fn lines(&self) -> impl Iterator<Item = String> {
        let width = self.0.values().map(|row| row.count.to_string().len()).max().unwrap_or_default();
        self.0.iter().map(move |(verdict, Row { count, files, first, .. })| {
            let calls = if *count == 1 { "call" } else { "calls" };
            let with_names = |reason: &str| format!("{reason} ({})", a_few_of(first, *files));
            let (what, why) = match *verdict {
                Verdict::Ingested => ("ingested", calls.into()),
                Verdict::Partial => ("ingested", with_names("with gaps; see `callmem retry`")),
                Verdict::Queued => ("queued", calls.into()),
                Verdict::ToIngest => ("to ingest", calls.into()),
                Verdict::Read => ("read", calls.into()),
                Verdict::Known => ("skipped", "already there".into()),
                Verdict::Outranked => ("skipped", with_names("already there, from another file of the call")),
                Verdict::Skipped(skip) => ("skipped", with_names(skip.into())),
                Verdict::Refused(reason) => ("refused", with_names(reason)),
            };
            format!("{what:<9} {count:>width$}  {why}")
        })
    }
}

/// Measures progress by the weight of the files.
pub struct Meter {
    files: usize,
    total: u64,
    done: u64,
    /// Of what was done, the part that took work, and how long that was. What is skipped would flatter the rest.
    worked: (u64, Duration),
    advanced_at: Instant,
    said_at: Instant,
}

impl Meter {
    pub fn new(weights: impl ExactSizeIterator<Item = u64>) -> Self {
        let now = Instant::now();
        Self {
            files: weights.len(),
            total: weights.sum(),
            done: 0,
            worked: Default::default(),
            advanced_at: now,
            said_at: now,
        }
    }

    pub fn advance(&mut self, weight: u64, is_work: bool) {
        let took = std::mem::replace(&mut self.advanced_at, Instant::now()).elapsed();
        self.done += weight;
        if is_work {
            self.worked = (self.worked.0 + weight, self.worked.1 + took);
        }
    }

    pub fn show(&mut self, file: &Path, output: &Output) {
        if self.files == 1 && self.done == 0 {
            return output.working_on(Some(file));
        }
        let left = self.seconds_left().map_or("working out the time left".into(), |it| format!("{} left", roughly(it)));
        if !output.bars.measure(self.done, self.total, &left, plain(&file.display().to_string()))
            && self.said_at.elapsed() >= A_LINE_EVERY
        {
            self.said_at = Instant::now();
            output.note(format_args!("{}% done, {left}", self.done * 100 / self.total.max(1)));
        }
    }

    fn seconds_left(&self) -> Option<f64> {
        let (weight, took) = self.worked;
        (weight > 0 && took >= WARM_UP)
            .then(|| took.as_secs_f64() * self.total.saturating_sub(self.done) as f64 / weight as f64)
    }
}

fn roughly(seconds: f64) -> String {
    match seconds {
        ..90.0 => format!("about {:.0} s", seconds.ceil()),
        ..5400.0 => format!("about {:.0} min", seconds / 60.0),
        ..172_800.0 => format!("about {:.1} h", seconds / 3600.0),
        _ => format!("about {:.1} days", seconds / 86_400.0),
    }
}

/// What `--dry-run` prints.
#[derive(Serialize)]
pub struct Rehearsal {
    #[serde(flatten)]
    pub load: Load,
    #[serde(flatten)]
    pub estimate: Estimate,
}

impl Readable for Rehearsal {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let Self { load: Load { calls, words, audio_seconds }, estimate } = *self;
        let Estimate { seconds, cores, usd, usd_basis, daily_usd } = estimate;
        let (calls, words) = (count(calls as usize, "call"), count(words as usize, "word"));
        writeln!(
            out,
            "Would ingest {calls}: {words} of transcripts and {} of recordings.",
            clock(audio_seconds as f64)
        )?;
        writeln!(out, "Time:  {} on {}, at callmem's published speeds.", roughly(seconds), count(cores, "core"))?;
        let by_prices = "if each LLM tier reads every call once";
        match usd_basis {
            SpendBasis::NoLlm => writeln!(out, "Spend: none, as no LLM is used."),
            SpendBasis::History => writeln!(out, "Spend: about {usd:.2} USD, by what the last 30 days' calls cost."),
            SpendBasis::Prices => writeln!(out, "Spend: about {usd:.2} USD, {by_prices}."),
            SpendBasis::Unpriced => {
                writeln!(out, "Spend: about {usd:.2} USD, {by_prices}; a model with no price counts as free.")
            }
        }?;
        if let Some(cap) = daily_usd.filter(|&cap| usd > cap) {
            writeln!(out, "Past {cap:.2} USD in a day, calls are left partial until `callmem retry --all`.")?;
        }
        writeln!(out, "Nothing was stored.")
    }
}

impl Readable for Accepted {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "{}  {}", plain(&self.id), self.status)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_was_skipped_does_not_shorten_the_time_left() {
        let mut meter = Meter::new([600, 100, 300].into_iter());
        meter.advance(600, false);
        assert_eq!(meter.seconds_left(), None);
        meter.advanced_at -= Duration::from_secs(600);
        meter.advance(100, true);
        assert_eq!(meter.seconds_left().map(roughly).unwrap(), "about 30 min");
    }
}
