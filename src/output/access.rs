//! Keys and audit entries.

use std::io::{self, Write};

use callmem_http::{
    audit::{AuditEntry, Verdict},
    keys::ApiKey,
};
use console::style;

use super::{Readable, text::plain};

impl Readable for ApiKey {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let mut about = vec![Vec::from_iter(self.scopes.iter().map(ToString::to_string)).join(",")];
        if self.limited {
            about.push(format!("only {}", plain(self.customer.as_deref().unwrap_or("a customer with no calls"))));
        }
        about.push(format!("made {}", self.created_at.strftime("%F")));
        about.extend(self.revoked_at.map(|at| format!("revoked {}", at.strftime("%F"))));
        about.extend(Some(plain(&self.name)).filter(|name| !name.is_empty()));
        writeln!(out, "{}  {}", style(plain(&self.id)).bold(), about.join("  "))?;
        match &self.key {
            Some(key) => writeln!(out, "{}\n{}", style("Keep this key; it cannot be shown again:").dim(), plain(key)),
            None => Ok(()),
        }
    }
}

impl Readable for AuditEntry {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let Self { number, at, actor, action, operation, outcome, customer, .. } = self;
        let about = customer.as_ref().map(|customer| format!("  customer {customer:.8}")).unwrap_or_default();
        let line = format!("{actor:<12.18}  {action:<10} {outcome:<9} {operation}{about}");
        writeln!(out, "{number:>6}  {}  {}", style(at.strftime("%FT%TZ")).dim(), plain(&line))
    }
}

impl Readable for Verdict {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        match (&self.fault, &self.head) {
            (Some(fault), _) => writeln!(out, "{} {}", style("BROKEN").red().bold(), plain(fault)),
            (None, Some(head)) => {
                writeln!(out, "{} the chain is whole, with head {}", style("ok").green(), plain(head))
            }
            (None, None) => writeln!(out, "{} there are no entries", style("ok").green()),
        }
    }
}
