use std::io::{self, Write};

use callmem_domain::Citation;
use callmem_http::search::{Answer, Hit};
use console::style;

use super::{
    Readable,
    text::{clock, plain},
};

impl Readable for Hit {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let (source, place, label, score) = match self {
            Self::Turn(hit) => {
                let time = hit.start_s.map(|seconds| format!(" at {}", clock(seconds))).unwrap_or_default();
                (&hit.conversation, format!("turn {}{time}", hit.turn), hit.role.to_string(), hit.score)
            }
            Self::Fact(hit) => {
                (&hit.conversation, format!("turn {}", hit.span.turn), format!("{} fact", hit.fact.status), hit.score)
            }
            Self::Summary(hit) => match &hit.period {
                Some(period) => (period, "as a whole".into(), "summary".into(), hit.score),
                None => (&hit.conversation, turns(&hit.citations), "summary".into(), hit.score),
            },
            Self::Document(hit) => (&hit.document, plain(&hit.headings.join(" > ")), "document".into(), hit.score),
        };
        let about = self.caller().map(|(customer, time)| {
            format!("{}, {}", plain(customer), time.map(|time| format!("{}, ", time.date())).unwrap_or_default())
        });
        let about = about.unwrap_or_default();
        writeln!(out, "{} {place}  {}", style(plain(source)).bold(), style(format!("{about}score {score:.2}")).dim())?;
        writeln!(out, "  {}: {}", style(label).cyan(), plain(self.text()))
    }
}

impl Readable for Answer {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "\n{} {}", style("Answer:").bold(), plain(&self.text))?;
        let calls = self.citations.chunk_by(|a, b| a.conversation == b.conversation);
        let calls = calls.map(|of_call| format!("{} {}", of_call[0].conversation, turns(of_call)));
        for source in calls.chain(self.documents.iter().cloned()) {
            writeln!(out, "  {}", style(format!("from {}", plain(&source))).dim())?;
        }
        Ok(())
    }
}

fn turns(citations: &[Citation]) -> String {
    let mut turns = Vec::from_iter(citations.iter().map(|citation| citation.span.turn.to_string()));
    turns.dedup();
    format!("turn{} {}", if turns.len() == 1 { "" } else { "s" }, turns.join(", "))
}
