//! Receipts, holds, leads and exports, for people.

use std::{
    io::{self, Write},
    path::PathBuf,
};

use callmem_domain::erasure::{ErasureScope, ErasureStatus};
use callmem_http::{
    erasure::{Hold, Listed, Quote, Receipt, ReceiptKey, Retention, StoreReport},
    subjects::{Export, Lead},
};
use console::{StyledObject, style};
use jiff::Timestamp;
use serde::Serialize;

use super::{
    Readable,
    text::{count, plain},
};

/// What a receipt covers, in a few words.
pub fn extent(receipt: &Receipt) -> String {
    let conversations = count(receipt.conversations as usize, "conversation");
    match receipt.scope {
        ErasureScope::ExpiredAudio => "expired audio".into(),
        ErasureScope::ExpiredLlmLogs => "expired LLM logs".into(),
        _ if receipt.customers == 0 => conversations,
        _ => format!("{} and {conversations}", count(receipt.customers as usize, "customer id")),
    }
}

impl Readable for Receipt {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "{}  {}  {}", style(plain(&self.id)).bold(), coloured(self.status), self.scope)?;
        if self.stores.is_empty() {
            return Ok(());
        }
        let is_done = self.erased_at.is_some();
        writeln!(out, "  {} {}.", if is_done { "Covers" } else { "Would erase" }, extent(self))?;
        for StoreReport { store, removed, remaining } in &self.stores {
            let outcome = match remaining {
                _ if !is_done => String::new(),
                Some(remaining) => format!(" removed, {remaining} remaining"),
                None => " removed, not yet read back".into(),
            };
            writeln!(out, "  {:<16}{removed:>8}{outcome}", plain(store))?;
        }
        self.caveats.iter().try_for_each(|caveat| writeln!(out, "  {}", style(plain(caveat)).dim()))?;
        if is_done {
            writeln!(out, "  For the signed receipt: callmem erasures show {} --json", plain(&self.id))?;
        }
        Ok(())
    }
}

impl Readable for Listed {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let due = self.due_at.filter(|_| self.status.is_open()).map(|due| format!(", due {}", day(due)));
        let whom = self.customer.as_deref().map(|id| format!(" {}", plain(id))).unwrap_or_default();
        let (id, status, asked) = (plain(&self.id), coloured(self.status), day(self.requested_at));
        writeln!(out, "{id}  {status:<9}  {}{whom}, asked {asked}{}", self.scope, due.unwrap_or_default())?;
        self.said.iter().try_for_each(|quote| quote.write(out))
    }
}

impl Readable for Quote {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let place = format!("{} turn {}", plain(&self.citation.conversation), self.citation.span.turn);
        writeln!(out, "     \"{}\"  {}", plain(&self.text), style(place).dim())
    }
}

impl Readable for Lead {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let (customer, matched) = (plain(&self.customer), plain(&self.matched.join(", ")));
        match &self.conversation {
            Some(id) => writeln!(out, "{} {}, of {customer}, by {matched}", self.kind, style(plain(id)).bold())?,
            None => writeln!(out, "{} {}, by {matched}", self.kind, style(customer).bold())?,
        }
        self.evidence.iter().try_for_each(|quote| quote.write(out))
    }
}

impl Readable for Hold {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let end = self.released_at.map(|at| format!(", released {}", day(at))).unwrap_or_default();
        let reason = self.reason.as_deref().map(|reason| format!(": {}", plain(reason))).unwrap_or_default();
        writeln!(out, "{}  held since {}{end}{reason}", style(plain(&self.customer)).bold(), day(self.placed_at))
    }
}

impl Readable for Retention {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        [("transcript", self.transcript), ("audio", self.audio), ("llm_log", self.llm_log)].into_iter().try_for_each(
            |(kind, days)| {
                writeln!(out, "{kind:<11}{}", days.map_or("forever".into(), |days| count(days as usize, "day")))
            },
        )
    }
}

impl Readable for ReceiptKey {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "{}", plain(&self.public_key))
    }
}

/// A receipt that is as its own key signed it.
#[derive(Serialize)]
pub struct Verified {
    pub id: String,
    pub status: ErasureStatus,
    /// That key is also the one that was expected.
    pub valid: bool,
    pub public_key: String,
}

impl Readable for Verified {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let verdict =
            if self.valid { style("valid").green() } else { style("unchanged, but its key is unchecked").yellow() };
        writeln!(
            out,
            "{}  {verdict}; it says {}, and was signed with {}",
            plain(&self.id),
            self.status,
            self.public_key
        )
    }
}

impl Readable for Export {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let ids = Vec::from_iter([&self.customer].into_iter().chain(&self.merged).map(|id| plain(id))).join(", ");
        writeln!(out, "{}, as held on {}", style(ids).bold(), day(self.exported_at))?;
        self.facts.iter().try_for_each(|fact| fact.write(out))?;
        self.commitments.iter().try_for_each(|commitment| commitment.write(out))?;
        self.summaries.iter().try_for_each(|summary| summary.write(out))?;
        self.conversations.iter().try_for_each(|it| writeln!(out).and_then(|()| it.conversation.write(out)))?;
        writeln!(out, "\n{}", style("With --out DIR, it is written whole as JSON and as a page to hand over.").dim())
    }
}

/// The files of an export.
#[derive(Serialize)]
pub struct Written {
    pub customer: String,
    pub files: Vec<PathBuf>,
}

impl Readable for Written {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        self.files.iter().try_for_each(|file| writeln!(out, "{}", plain(&file.display().to_string())))
    }
}

fn coloured(status: ErasureStatus) -> StyledObject<ErasureStatus> {
    match status {
        ErasureStatus::Complete => style(status).green(),
        _ if status.is_open() => style(status).yellow(),
        _ => style(status),
    }
}

fn day(time: Timestamp) -> impl std::fmt::Display {
    time.strftime("%F")
}
