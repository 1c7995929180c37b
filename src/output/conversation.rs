//! A whole call, for people: who said what, with each record under the turn that it points at.

use std::{
    collections::BTreeMap,
    io::{self, Write},
};

use callmem_domain::{Record, Turn};
use callmem_http::{Conversation, Heading};
use console::style;
use serde::Serialize;

use super::{
    Readable,
    costs::spent,
    text::{clock, count, plain},
};

/// A call as `transcribe` prints it.
#[derive(Serialize)]
pub struct Heard {
    #[serde(flatten)]
    pub heading: Heading,
    pub turns: Vec<Turn>,
}

impl Readable for Heard {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        write_call(out, &self.heading, &self.turns, &[])
    }
}

impl Readable for Conversation {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        write_call(out, &self.heading, &self.turns, &self.records)?;
        self.summary.iter().try_for_each(|summary| summary.write(out))?;
        self.gaps.iter().try_for_each(|gap| gap.write(out))?;
        if self.cost.llm_calls > 0 {
            writeln!(out, "  {}.", spent(&self.cost))?;
        }
        if let Some(audio) = self.audio {
            writeln!(out, "  {} of audio is kept, with its secrets silenced.", clock(audio.seconds))?;
        }
        let mut masked = BTreeMap::new();
        for secret in self.records.iter().filter(|record| record.secret) {
            *masked.entry(secret.kind).or_insert(0) += 1;
        }
        let masked: Vec<String> = masked.iter().map(|(kind, times)| format!("{times} {kind}")).collect();
        let masked = if masked.is_empty() { "nothing".into() } else { masked.join(", ") };
        writeln!(
            out,
            "  {}, {}. Masked: {masked}.",
            count(self.turns.len(), "turn"),
            count(self.records.len(), "record")
        )
    }
}

/// The id, the customer, the time and the status.
pub fn title(Heading { header, status, error, .. }: &Heading) -> String {
    let started_at = header.started_at.map_or("undated".into(), |time| time.to_string());
    let status = match error {
        Some(error) => style(format!("{status}: {}", plain(error))).red(),
        None => style(status.to_string()),
    };
    format!("{}  {}  {started_at}  {status}", style(plain(&header.id)).bold(), plain(&header.customer))
}

fn write_call<T: AsRef<str>>(
    out: &mut impl Write,
    heading: &Heading,
    turns: &[Turn<T>],
    records: &[Record],
) -> io::Result<()> {
    let source = heading.header.source.as_deref().map(|source| format!("  ({})", plain(source))).unwrap_or_default();
    writeln!(out, "{}{}", title(heading), style(source).dim())?;

    let mut by_turn: BTreeMap<usize, Vec<&Record>> = BTreeMap::new();
    records.iter().for_each(|record| by_turn.entry(record.span.turn).or_default().push(record));
    let times: Vec<String> = turns.iter().map(|turn| turn.start_s.map(clock).unwrap_or_default()).collect();
    let time_width = times.iter().map(|time| time.len() + usize::from(!time.is_empty())).max().unwrap_or(0);
    let number_width = turns.len().to_string().len() + 2;

    for (number, (turn, time)) in turns.iter().zip(times).enumerate() {
        let place = style(format!("{number:>number_width$}{time:>time_width$}")).dim();
        let role = format!("{}{}", turn.role, if turn.role_inferred { "?" } else { "" });
        writeln!(out, "{place} {:<9} {}", style(role).cyan(), plain(turn.text.as_ref()))?;
        for record in by_turn.get(&number).into_iter().flatten() {
            writeln!(out, "{:indent$}{}", "", describe(record), indent = number_width + time_width + 13)?;
        }
    }
    if turns.iter().any(|turn| turn.role_inferred) {
        writeln!(out, "  {}", style("? marks a role that was inferred from what is said.").dim())?;
    }
    Ok(())
}

pub fn describe(record: &Record) -> String {
    let place = style(format!("{}..{}", record.span.start, record.span.end)).dim();
    if record.secret {
        return format!("{} {place} masked", style(record.kind).red());
    }
    let value =
        record.value.as_ref().filter(|&value| *value != record.text).map(|value| format!(" = {}", plain(value)));
    let topic = record.topic.map(|topic| format!(" topic {topic}"));
    let due = record.due.flatten().map(|due| format!(" due {due}"));
    let fields = record.fields.iter().map(|(name, value)| format!(" {} \"{}\"", plain(name), plain(value)));
    let mut doubts: Vec<String> = record.unsettled.iter().map(|field| format!("{field} unsettled")).collect();
    doubts.extend(record.provisional.then(|| "provisional".into()));
    let doubts = (!doubts.is_empty()).then(|| style(format!(" ({})", doubts.join(", "))).dim().to_string());
    let rest: String = [value, topic, due, Some(fields.collect()), doubts].into_iter().flatten().collect();
    format!("{} {place} \"{}\"{rest}", style(record.kind).green(), plain(&record.text))
}
