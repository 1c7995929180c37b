//! What the frontier's logged answers say of a call, for a small model to learn from.

use std::collections::{BTreeMap, HashMap};

use callmem_domain::{MaskedTurn, Record, RecordType, Span};
use callmem_extraction::{ExtractionSettings, Extractor, SettingsError};
use callmem_llm::Request;
use serde_json::Value;

use super::{Answer, Reply, folded, prompt};
use crate::{
    Reading,
    chunk::{Chunk, chunks},
};

/// The frontier's word on one task in one chunk.
#[derive(Clone, Debug, PartialEq)]
pub struct Lesson {
    pub task: RecordType,
    /// The lines in which it found nothing but `found`. One in which it saw something and misquoted it is not here.
    pub read: Vec<Span>,
    pub found: Vec<Record>,
}

/// Gathers a call's lessons from its log.
pub struct Lessons {
    rules: Extractor,
    reading: Reading,
    chunks: Vec<Chunk>,
    /// Which chunks read so in a prompt.
    by_lines: HashMap<String, Vec<usize>>,
    lessons: BTreeMap<(usize, RecordType), Lesson>,
}

impl Lessons {
    pub fn new(turns: &[MaskedTurn]) -> Result<Self, SettingsError> {
        // Only spans are wanted, and no setting moves those.
        let reading = Reading { started_at: None, settings: ExtractionSettings::default(), defined: Vec::new() };
        let (chunks, mut by_lines) = (chunks(turns), HashMap::<_, Vec<_>>::new());
        chunks.iter().enumerate().for_each(|(at, chunk)| by_lines.entry(prompt::lines(chunk)).or_default().push(at));
        Ok(Self { rules: Extractor::new(&reading.settings)?, reading, chunks, by_lines, lessons: BTreeMap::new() })
    }

    /// Takes an answer, in place of earlier ones, for the wanted tasks that were asked. It counts only if the request
    /// held the very words that the call has now.
    pub fn hear(&mut self, request: &Request, reply: &Reply, is_wanted: impl Fn(RecordType) -> bool) {
        let data = request.data.as_str();
        let undated = data.split_once('\n').map_or("", |(_, rest)| rest);
        let Some(places) = self.by_lines.get(data).or(self.by_lines.get(undated)) else { return };
        let asked = request.schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let tasks = Vec::from_iter(asked.filter_map(|name| name.parse().ok()).filter(|&task| is_wanted(task)));
        for &at in places {
            let (chunk, how) = (&self.chunks[at], (&self.rules, &self.reading));
            let lines = folded(chunk);
            for &task in &tasks {
                if let Some(answer) = reply.quotes(task).and_then(|given| Answer::of(task, given, (chunk, &lines), how))
                {
                    self.lessons.insert((at, task), Lesson::of(task, answer, chunk));
                }
            }
        }
    }

    pub fn finish(self) -> impl Iterator<Item = Lesson> {
        self.lessons.into_values()
    }
}

impl Lesson {
    fn of(task: RecordType, Answer { found, missed }: Answer, chunk: &Chunk) -> Self {
        // What was misquoted without a line could be anywhere.
        let is_doubted = |line| missed.iter().any(|it| it.is_none_or(|it| it == line || it >= chunk.pieces.len()));
        let read = chunk.pieces.iter().enumerate().filter(|&(line, _)| !is_doubted(line));
        Self { task, read: read.map(|(_, piece)| piece.span()).collect(), found }
    }
}
