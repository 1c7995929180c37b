//! Results that take a line or two.

use std::io::{self, Write};

use callmem_http::{Conversation, Heading, Listed};
use console::style;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Readable,
    conversation::title,
    text::{count, plain},
};
use crate::commands::{audio::Saved, demo::Link};

/// A conversation as a listing has it.
#[derive(Serialize)]
pub struct InBrief<'a>(pub &'a Conversation);

impl Readable for InBrief<'_> {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        write_listed(out, &self.0.heading, self.0.turns.len(), self.0.records.len())
    }
}

impl Readable for Listed {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        write_listed(out, &self.heading, self.turn_count, self.record_count)
    }
}

fn write_listed(out: &mut impl Write, heading: &Heading, turns: usize, records: usize) -> io::Result<()> {
    writeln!(out, "{}  {}, {}", title(heading), count(turns, "turn"), count(records, "record"))
}

impl Readable for Link {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        if self.is_another {
            return writeln!(out, "{}\n\n  {}\n", style("Signed in. For another browser:").dim(), self.url);
        }
        writeln!(out, "\nOpen the console:\n\n  {}\n", style(&self.url).bold())?;
        writeln!(out, "{}", style("The link works once. Ctrl-C ends the demo, and nothing of it is kept.").dim())
    }
}

impl Readable for Saved {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "Wrote {} ({:.1} MB).", plain(&self.file), self.bytes as f64 / 1e6)
    }
}

/// One of the doctor's findings.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Check {
    pub check: String,
    pub ok: bool,
    pub detail: String,
}

impl Readable for Check {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let verdict = if self.ok { style("ok").green() } else { style("FAIL").red().bold() };
        writeln!(out, "{verdict:<4} {:<8} {}", plain(&self.check), plain(&self.detail))
    }
}
