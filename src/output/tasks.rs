use std::io::{self, Write};

use callmem_domain::{Task, TaskField};
use console::style;

use super::{
    Readable,
    text::{count, plain},
};

impl Readable for Task {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let examples = style(format!("({})", count(self.examples.len(), "example"))).dim();
        writeln!(out, "{}  {}  {examples}", style(self.name).bold(), plain(self.description.trim()))?;
        self.fields.iter().try_for_each(|(name, TaskField { description, values })| {
            let values = if values.is_empty() { "words of the call".into() } else { values.join(" | ") };
            writeln!(out, "  {}: {}  {}", plain(name), plain(description.trim()), style(plain(&values)).dim())
        })
    }
}
