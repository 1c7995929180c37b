use std::io::{self, Write};

use callmem_domain::{CallTime, Citation};
use callmem_http::search::{Answer, Hit};
use console::style;

use super::{
    Readable,
    text::{clock, plain},
};

impl Readable for Hit {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let whose = |customer: &str, time: Option<CallTime>| {
            format!("{}, {}", plain(customer), time.map(|time| format!("{}, ", time.date())).unwrap_or_default())
        };
        let (source, place, about, label, score) = match self {
            Self::Turn(hit) => {
                let time = hit.start_s.map(|seconds| format!(" at {}", clock(seconds))).unwrap_or_default();
                let about = whose(&hit.customer, hit.started_at);
                (&hit.conversation, format!("turn {}{time}", hit.turn), about, hit.role.to_string(), hit.score)
            }
            Self::Fact(hit) => {
                let (about, label) = (whose(&hit.customer, hit.started_at), format!("{} fact", hit.fact.status));
                (&hit.conversation, format!("turn {}", hit.span.turn), about, label, hit.score)
            }
            Self::Summary(hit) => {
                let (source, place) = match &hit.period {
                    Some(period) => (period, "as a whole".into()),
                    None => (&hit.conversation, turns(&hit.citations)),
                };
                (source, place, whose(&hit.customer, hit.started_at), "summary".into(), hit.score)
            }
            Self::Document(hit) => {
                (&hit.document, plain(&hit.headings.join(" > ")), String::new(), "document".into(), hit.score)
            }
        };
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
