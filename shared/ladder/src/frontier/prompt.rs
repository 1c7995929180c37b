use std::sync::LazyLock;

use callmem_domain::{MaskedText, Measure, Record, RecordType, Tally, Task, estimate_tokens, object_schema};
use callmem_llm::Request;
use serde_json::{Map, Value, json};

use crate::{
    Errand,
    chunk::{Chunk, Piece},
    custom, glossary,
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
    let lines = glossary::date_line(errand.reading.started_at.filter(|_| has_dates)) + &lines(&load.chunk);
    let read: usize = load.chunk.pieces.iter().map(Piece::tokens).sum();
    Request {
        instructions: instructions(prompt, &tasks, &errand.reading.defined),
        data: MaskedText::derived(lines),
        schema: schema(&tasks, &errand.reading.defined),
        max_output_tokens: (LEAST_OUTPUT_TOKENS + 2 * read) as u32,
    }
}

/// A chunk as the frontier reads it.
pub(super) fn lines(chunk: &Chunk) -> String {
    let line =
        |(number, piece): (usize, &Piece)| format!("{number} {}: {}\n", piece.speaker(), one_line(piece.text.as_str()));
    chunk.pieces.iter().enumerate().map(line).collect()
}

/// Counts what one request for every task on the whole call would have taken, had it found these records.
pub(crate) fn count_whole(chunks: &[Chunk], records: &[Record], defined: &[Task], tally: &mut Tally) {
    static PROMPT_TOKENS: LazyLock<usize> = LazyLock::new(|| {
        let tasks: Vec<RecordType> =
            RecordType::BUILT_IN.iter().copied().filter(|it| !it.is_secret_by_default()).collect();
        estimate_tokens(&instructions(PROMPT, &tasks, &[])) + estimate_tokens(&schema(&tasks, &[]).to_string())
    });
    let read: usize = chunks.iter().flat_map(|chunk| &chunk.pieces).map(Piece::tokens).sum();
    let quotes =
        records.iter().filter(|record| !record.secret).map(|record| QUOTE_TOKENS + estimate_tokens(&record.text));
    let explained: usize = defined.iter().map(|task| estimate_tokens(&custom::explain(task))).sum();
    tally.add(Measure::WholeInputTokens, *PROMPT_TOKENS + explained + read);
    tally.add(Measure::WholeOutputTokens, quotes.sum());
}

fn instructions(prompt: &str, tasks: &[RecordType], defined: &[Task]) -> String {
    let explain = |&task: &RecordType| {
        let what = if task == RecordType::Commitment { " the day it is due," } else { "" };
        let value =
            value_type(task).map(|kind| format!("; `value` is{what} {}, or empty if unclear", glossary::form(kind)));
        Some(format!("\n{task}: {}{}", glossary::meaning(task)?, value.unwrap_or_default()))
    };
    let own = defined.iter().filter(|task| tasks.contains(&task.kind())).map(custom::explain);
    [prompt.trim_end().to_owned()].into_iter().chain(tasks.iter().filter_map(explain)).chain(own).collect()
}

/// Each task is a property that has to be there, so that finding nothing is said and not assumed.
fn schema(tasks: &[RecordType], defined: &[Task]) -> Value {
    let (mut shapes, mut properties) = (Map::new(), Map::new());
    for &task in tasks {
        let mut fields =
            json!({"line": {"type": "integer"}, "quote": {"type": "string"}, "right_after": {"type": "string"}});
        let shape = if task == RecordType::Request {
            fields["topic"] = json!({"type": "string", "enum": glossary::topics()});
            "request".into()
        } else if let Some(own) = defined.iter().find(|own| own.kind() == task && !own.fields.is_empty()) {
            fields["fields"] = custom::schema(own);
            format!("own_{task}")
        } else if value_type(task).is_some() {
            fields["value"] = json!({"type": "string"});
            "valued".into()
        } else {
            "plain".into()
        };
        properties.insert(task.to_string(), json!({"type": "array", "items": {"$ref": format!("#/$defs/{shape}")}}));
        shapes.insert(shape, object_schema(fields));
    }
    let mut schema = object_schema(properties.into());
    schema["$defs"] = shapes.into();
    schema
}
