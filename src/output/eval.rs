use std::io::{self, Write};

use console::style;

use super::{
    Readable,
    text::{count, plain},
};
use crate::commands::eval::{Recall, Spans};

impl Readable for Recall {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let about = format!("{}, {}, median {:.0} ms", count(self.questions, "question"), self.depth, self.median_ms);
        writeln!(out, "{}  {}", style(plain(&self.set)).bold(), style(about).dim())?;
        let cuts = self.recall_at.iter().map(|(cut, recall)| (format!("recall at {cut}"), recall));
        let kinds = self.recall_at_10_by_kind.iter().map(|(kind, recall)| (format!("at 10, {}", plain(kind)), recall));
        cuts.chain(kinds).try_for_each(|(name, recall)| writeln!(out, "  {name:<24} {recall:.3}"))
    }
}

impl Readable for Spans {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "{}  {}", style(plain(&self.set)).bold(), style(count(self.calls, "call")).dim())?;
        writeln!(out, "{:18}{:>9}{:>7}{:>8}{:>10}{:>7}", "", "labelled", "false", "recall", "precision", "exact")?;
        let all = Some(("all entities", &self.all_entities)).filter(|(_, all)| all.labelled + all.r#false > 0);
        for (name, it) in self.types.iter().map(|(name, figures)| (name.as_str(), figures)).chain(all) {
            let shares = format!("{:>8.3}{:>10.3}{:>7.2}", it.recall, it.precision, it.exact);
            writeln!(out, "  {name:<16}{:>9}{:>7}{shares}", it.labelled, it.r#false)?;
        }
        Ok(())
    }
}
