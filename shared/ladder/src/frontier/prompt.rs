use std::sync::LazyLock;

use callmem_domain::{MaskedText, Measure, Record, RecordType, Tally, estimate_tokens};
use callmem_llm::Request;
use serde_json::{Map, Value, json};

use crate::{
    Errand,
    chunk::{Chunk, Piece},
    glossary::{self, object},
    question::value_type,
    snippet::one_line,
};

pub const PROMPT: &str = include_str!("../../prompts/frontier.txt");

const LEAST_OUTPUT_TOKENS: usize = 1024;
/// What the JSON around a quote adds to it.
const QUOTE_TOKENS: usize = 14;

/// `prompt` is [`PROMPT`], or the user's own.
pub fn request(errand: &Errand, prompt: &str) -> Request {
    let load = &errand.loads[0];
    let tasks: Vec<RecordType> = load.tasks.keys().copied().collect();
    let has_dates = tasks.iter().any(|&task| value_type(task) == Some(RecordType::Date));
    let mut lines = glossary::date_line(errand.reading.started_at.filter(|_| has_dates));
    for (number, piece) in load.chunk.pieces.iter().enumerate() {
        lines += &format!("{number} {}: {}\n", piece.speaker(), one_line(piece.text.as_str()));
    }
    let read: usize = load.chunk.pieces.iter().map(Piece::tokens).sum();
    Request {
        instructions: instructions(prompt, &tasks),
        data: MaskedText::derived(lines),
        schema: schema(&tasks),
        max_output_tokens: (LEAST_OUTPUT_TOKENS + 2 * read) as u32,
    }
}

/// Counts what one request for every task on the whole call would have taken, had it found these records.
pub(crate) fn count_whole(chunks: &[Chunk], records: &[Record], tally: &mut Tally) {
    static PROMPT_TOKENS: LazyLock<usize> = LazyLock::new(|| {
        let tasks: Vec<RecordType> =
            RecordType::BUILT_IN.iter().copied().filter(|it| !it.is_secret_by_default()).collect();
        estimate_tokens(&instructions(PROMPT, &tasks)) + estimate_tokens(&schema(&tasks).to_string())
    });
    let read: usize = chunks.iter().flat_map(|chunk| &chunk.pieces).map(Piece::tokens).sum();
    let quotes =
        records.iter().filter(|record| !record.secret).map(|record| QUOTE_TOKENS + estimate_tokens(&record.text));
    tally.add(Measure::WholeInputTokens, *PROMPT_TOKENS + read);
    tally.add(Measure::WholeOutputTokens, quotes.sum());
}

fn instructions(prompt: &str, tasks: &[RecordType]) -> String {
    let explain = |&task: &RecordType| {
        let what = if task == RecordType::Commitment { " the day it is due," } else { "" };
        let value =
            value_type(task).map(|kind| format!("; `value` is{what} {}, or empty if unclear", glossary::form(kind)));
        Some(format!("\n{task}: {}{}", glossary::meaning(task)?, value.unwrap_or_default()))
    };
    [prompt.trim_end().to_owned()].into_iter().chain(tasks.iter().filter_map(explain)).collect()
}

/// Each task is a property that has to be there, so that finding nothing is said and not assumed.
fn schema(tasks: &[RecordType]) -> Value {
    let (mut shapes, mut properties) = (Map::new(), Map::new());
    for &task in tasks {
        let mut fields =
            json!({"line": {"type": "integer"}, "quote": {"type": "string"}, "right_after": {"type": "string"}});
        let shape = if task == RecordType::Request {
            fields["topic"] = json!({"type": "string", "enum": glossary::topics()});
            "request"
        } else if value_type(task).is_some() {
            fields["value"] = json!({"type": "string"});
            "valued"
        } else {
            "plain"
        };
        shapes.insert(shape.into(), object(fields));
        properties.insert(task.to_string(), json!({"type": "array", "items": {"$ref": format!("#/$defs/{shape}")}}));
    }
    let mut schema = object(properties.into());
    schema["$defs"] = shapes.into();
    schema
}
