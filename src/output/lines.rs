//! Results that take a line or two.

use std::io::{self, Write};

use callmem_http::Listed;
use console::style;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Readable,
    conversation::title,
    text::{count, plain},
};
use crate::commands::{audio::Saved, demo::Link};

impl Readable for Listed {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(
            out,
            "{}  {}, {}",
            title(&self.heading),
            count(self.turn_count, "turn"),
            count(self.record_count, "record")
        )
    }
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
