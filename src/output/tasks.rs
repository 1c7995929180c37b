use std::{
    collections::BTreeMap,
    io::{self, Write},
    path::PathBuf,
};

use callmem_domain::{RecordType, Task, TaskField};
use callmem_http::datasets::LabelCounts;
use console::style;
use serde::Serialize;

use super::{
    Readable,
    text::{count, plain},
};

/// A dataset, once it is written.
#[derive(Serialize)]
pub struct Distilled {
    pub id: String,
    pub folder: PathBuf,
    pub tasks: Vec<RecordType>,
    pub conversations: u64,
    pub labels: BTreeMap<RecordType, LabelCounts>,
}

impl Readable for Distilled {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let (folder, calls) = (plain(&self.folder.display().to_string()), count(self.conversations as usize, "call"));
        writeln!(out, "Wrote {calls} to {}, as dataset {}.", style(folder).bold(), plain(&self.id))?;
        self.labels.iter().try_for_each(|(task, &LabelCounts { turns, spans, by_people })| {
            let (spans, turns) = (count(spans as usize, "span"), count(turns as usize, "turn"));
            let left_out = if self.tasks.contains(task) { "" } else { " (nothing to learn from yet)" };
            writeln!(out, "  {task}: {spans}, {turns} read, {by_people} ruled on by people{}", style(left_out).dim())
        })
    }
}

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
