//! Results go to stdout, as JSON Lines or for people. Everything else goes to stderr.

mod access;
mod backfill;
pub mod briefs;
mod conversation;
mod costs;
mod eval;
pub mod knowledge;
mod lines;
pub mod memory;
mod models;
pub mod privacy;
mod progress;
pub mod search;
pub mod stores;
pub mod tasks;
pub mod text;
mod webhooks;

use std::{
    fmt::Display,
    io::{self, Write},
    path::Path,
    sync::Arc,
};

pub use backfill::{Meter, Rehearsal, Tally, Verdict};
use callmem_inference::Progress;
use callmem_telemetry::LogFormat;
use console::style;
pub use conversation::Heard;
pub use lines::{Check, InBrief};
use progress::Bars;
use serde::Serialize;
use text::plain;

/// A result that can also be written for people.
pub trait Readable: Serialize {
    /// Whole lines. Any text that came from a user goes through [`plain`].
    fn write(&self, out: &mut impl Write) -> io::Result<()>;
}

pub struct Output {
    json: bool,
    bars: Arc<Bars>,
}

impl Output {
    /// What goes to stderr takes the form of the `log` lines around it.
    pub fn new(json: bool, log: LogFormat) -> Self {
        Self { json, bars: Arc::new(Bars::new(log)) }
    }

    pub fn print(&self, result: &impl Readable) -> io::Result<()> {
        let mut bytes = Vec::new();
        if self.json {
            serde_json::to_writer(&mut bytes, result)?;
            bytes.push(b'\n');
        } else {
            result.write(&mut bytes)?;
        }
        self.bytes(&bytes)
    }

    /// Each result, or a remark if there is none.
    pub fn list(&self, results: &[impl Readable], if_none: &str) -> io::Result<()> {
        if results.is_empty() {
            self.remark(if_none)?;
        }
        results.iter().try_for_each(|result| self.print(result))
    }

    pub fn is_json(&self) -> bool {
        self.json
    }

    /// A line that only people want.
    pub fn remark(&self, remark: impl Display) -> io::Result<()> {
        if self.json { Ok(()) } else { self.bytes(format!("{}\n", style(remark).dim()).as_bytes()) }
    }

    pub fn note(&self, note: impl Display) {
        self.to_stderr("INFO", style("note").for_stderr().yellow(), note);
    }

    pub fn error(&self, error: impl Display) {
        self.to_stderr("ERROR", style("error").for_stderr().red().bold(), error);
    }

    /// On stderr, as it is no result.
    pub fn table(&self, tally: &Tally) {
        tally.lines().for_each(|line| self.bars.say("INFO", "", &plain(&line)));
    }

    pub fn working_on(&self, file: Option<&Path>) {
        self.bars.working_on(file.map(|file| plain(&file.display().to_string())));
    }

    pub fn progress(&self) -> Arc<dyn Progress> {
        self.bars.clone()
    }

    /// What is to be printed as it is.
    pub fn bytes(&self, bytes: &[u8]) -> io::Result<()> {
        let written = self.bars.suspend(|| io::stdout().write_all(bytes));
        written.map_err(|error| io::Error::new(error.kind(), format!("cannot write the output: {error}")))
    }

    fn to_stderr(&self, level: &str, label: impl Display, message: impl Display) {
        self.bars.say(level, format_args!("{label}: "), &plain(&message.to_string()));
    }
}
