//! Facts, commitments and customers, for people.

use std::io::{self, Write};

use callmem_domain::{CallTime, Citation, MaskedText, Tier};
use callmem_http::{
    Heading,
    memory::{Candidate, MatchSource, Merged},
};
use callmem_memory::{Commitment, CommitmentStatus, Fact, FactStatus};
use console::style;
use serde::Serialize;

use super::{Readable, conversation::title, text::plain};

/// A note, and what came of it.
#[derive(Serialize)]
pub struct Remembered {
    #[serde(flatten)]
    pub heading: Heading,
    /// Null if it could not be masked.
    pub text: Option<MaskedText>,
    pub facts: Vec<Fact>,
    pub commitments: Vec<Commitment>,
}

impl Readable for Remembered {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "{}", title(&self.heading))?;
        self.text.iter().try_for_each(|text| writeln!(out, "  {}", plain(text.as_str())))?;
        self.facts.iter().try_for_each(|fact| fact.write(out))?;
        self.commitments.iter().try_for_each(|commitment| commitment.write(out))
    }
}

impl Readable for Fact {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let status = match self.status {
            FactStatus::Current => style(self.status).green(),
            FactStatus::Disputed => style(self.status).yellow(),
            FactStatus::Superseded | FactStatus::Retracted => style(self.status).dim(),
        };
        let key = self.qualifier.map_or(self.key.to_string(), |qualifier| format!("{} ({qualifier})", self.key));
        let notes = [
            self.said.as_ref().map(|said| format!("\"{}\"", plain(said))),
            day("from", self.valid_from),
            day("until", self.valid_to),
            (self.tier == Tier::Human).then(|| "by a person".into()),
            places(&self.evidence),
        ];
        let value = plain(&self.value);
        writeln!(out, "{}  {status:<10}  {key}: {}  {}", style(&self.id).dim(), style(value).bold(), aside(notes))
    }
}

impl Readable for Commitment {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let status = match self.status {
            CommitmentStatus::Overdue => style(self.status).red(),
            CommitmentStatus::Open => style(self.status).yellow(),
            CommitmentStatus::Kept | CommitmentStatus::Lapsed => style(self.status).dim(),
        };
        let closed = match &self.closed_by {
            Some(citation) => Some(format!("kept in {}", place(citation))),
            None => day("closed by a person", self.closed_at),
        };
        let notes =
            [day("made", self.made_at), self.due.map(|due| format!("due {due}")), places(&self.evidence), closed];
        writeln!(
            out,
            "{}  {status:<10}  {}: \"{}\"  {}",
            style(&self.id).dim(),
            self.by,
            plain(&self.text),
            aside(notes)
        )
    }
}

impl Readable for Candidate {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "{}", style(plain(&self.customer)).bold())?;
        self.evidence.iter().try_for_each(|found| {
            let source = match &found.source {
                MatchSource::Identifier { conversation } => format!("came with {}", plain(conversation)),
                MatchSource::Fact(citation) => format!("said in {}", place(citation)),
            };
            writeln!(out, "  {}: {}  {}", found.key, plain(&found.value), style(source).dim())
        })
    }
}

impl Readable for Merged {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let customer = style(plain(&self.customer)).bold();
        match &self.merged[..] {
            [] => writeln!(out, "{customer} has no other id."),
            others => writeln!(out, "{customer} is also {}.", plain(&others.join(", "))),
        }
    }
}

fn day(label: &str, time: Option<CallTime>) -> Option<String> {
    time.map(|time| format!("{label} {}", time.date()))
}

fn place(citation: &Citation) -> String {
    format!("{} turn {}", plain(&citation.conversation), citation.span.turn)
}

/// The last place, and how many others there are.
fn places(evidence: &[Citation]) -> Option<String> {
    let (last, earlier) = evidence.split_last()?;
    Some(if earlier.is_empty() { place(last) } else { format!("{} and {} earlier", place(last), earlier.len()) })
}

fn aside(notes: impl IntoIterator<Item = Option<String>>) -> impl std::fmt::Display {
    style(Vec::from_iter(notes.into_iter().flatten()).join(", ")).dim()
}
