//! Work on its way to an LLM tier.

use std::collections::BTreeMap;

use callmem_domain::{CallTime, Cause, Gap, Handover, Record, RecordType, Stage, Task};
use callmem_extraction::{ExtractionSettings, Extractor, SettingsError};
use serde::{Deserialize, Serialize};

use crate::chunk::Chunk;

/// How a call's values are read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    pub started_at: Option<CallTime>,
    pub settings: ExtractionSettings,
    /// The tenant's own tasks, as they were defined when the call was read.
    pub defined: Vec<Task>,
}

impl Reading {
    pub(crate) fn definition(&self, kind: RecordType) -> Option<&Task> {
        self.defined.iter().find(|task| task.kind() == kind)
    }
}

/// One request's worth of work, with the text that it needs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Errand {
    pub(crate) reading: Reading,
    pub(crate) loads: Vec<Load>,
}

/// Some tasks on one chunk.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Load {
    pub chunk: Chunk,
    /// What is still to do, and why, in words that are free of call text.
    pub tasks: BTreeMap<RecordType, String>,
    /// The best records so far: of those tasks, and of any that this errand has already settled.
    pub records: Vec<Record>,
}

impl Errand {
    pub(crate) fn rules(&self) -> Result<Extractor, SettingsError> {
        Extractor::new(&self.reading.settings)
    }

    /// Ends the errand here. All its records are written, and whatever is still to do becomes a gap.
    pub(crate) fn end(self, handover: &mut Handover<Self>) {
        handover.records.extend(self.loads.iter().flat_map(|load| load.records.iter().cloned()));
        let gaps: Vec<Gap> = self.loads.iter().flat_map(Load::gaps).collect();
        handover.unfinished = (!gaps.is_empty()).then_some((self, gaps));
    }
}

impl Load {
    /// Hands what is still to do to the frontier, with its records, and the other records to the writer.
    pub fn fall_back(
        mut self,
        reading: &Reading,
        cause: impl Fn(RecordType) -> Cause,
        handover: &mut Handover<Errand>,
    ) {
        handover.records.extend(self.records.extract_if(.., |record| !self.tasks.contains_key(&record.kind)));
        for &task in self.tasks.keys() {
            *handover.tally.fell_back.entry(cause(task)).or_default() += 1;
        }
        if !self.tasks.is_empty() {
            handover.onward.push((Stage::Fallback, Errand { reading: reading.clone(), loads: vec![self] }));
        }
    }

    /// One for each reason.
    fn gaps(&self) -> Vec<Gap> {
        let mut by_reason: BTreeMap<&str, Vec<RecordType>> = BTreeMap::new();
        self.tasks.iter().for_each(|(&task, why)| by_reason.entry(why).or_default().push(task));
        let gap = |(reason, tasks): (&str, _)| Gap {
            turns: self.chunk.turn_numbers(),
            tasks,
            reason: reason.into(),
            language: None,
        };
        by_reason.into_iter().map(gap).collect()
    }

    /// Says why this tier could not do a task, after why it came here. An earlier try's reason is replaced.
    pub fn fail(&mut self, task: RecordType, reason: &str) {
        const THEN: &str = "; then ";
        if let Some(why) = self.tasks.get_mut(&task) {
            *why = format!("{}{THEN}{reason}", why.split(THEN).next().unwrap_or_default());
        }
    }
}
