use std::io::{self, Write};

use callmem_http::search::Hit;
use console::style;

use super::{
    Readable,
    text::{clock, plain},
};

impl Readable for Hit {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let Self::Turn(hit) = self;
        let time = hit.start_s.map(|seconds| format!(" at {}", clock(seconds))).unwrap_or_default();
        let date = hit.started_at.map(|time| format!(", {}", time.date())).unwrap_or_default();
        let about = style(format!("{}{date}, score {:.2}", plain(&hit.customer), hit.score)).dim();
        writeln!(out, "{} turn {}{time}  {about}", style(plain(&hit.conversation)).bold(), hit.turn)?;
        writeln!(out, "  {}: {}", style(hit.role).cyan(), plain(&hit.text))
    }
}
