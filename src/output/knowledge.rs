use std::io::{self, Write};

use callmem_http::knowledge::{Changed, Document, Shown};
use console::style;

use super::{
    Readable,
    text::{count, plain},
};

impl Readable for Document {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let title = self.title.as_deref().map(|title| format!("  {}", plain(title))).unwrap_or_default();
        let about = format!("{}, {}, {}", self.format, count(self.sections, "section"), self.added_at.strftime("%F"));
        writeln!(out, "{}{title}  {}", style(plain(&self.name)).bold(), style(plain(&about)).dim())
    }
}

impl Readable for Changed {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        write!(out, "{:<9} ", style(self.status).green())?;
        self.document.write(out)
    }
}

/// The Markdown alone, so that it can be saved.
impl Readable for Shown {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        self.markdown.as_str().lines().try_for_each(|line| writeln!(out, "{}", plain(&line.replace('\t', "    "))))
    }
}
