//! Every token here is paid for on every call, so a prompt explains only what its questions use.

use std::collections::BTreeSet;

use callmem_domain::{Field, MaskedText, RecordType, object_schema};
use callmem_llm::Request;
use serde_json::json;

use super::{Question, questions};
use crate::{Errand, custom, glossary, question::value_type};

pub const PROMPT: &str = include_str!("../../prompts/residue.txt");

const LEAST_OUTPUT_TOKENS: u32 = 1024;
const TOKENS_AN_ANSWER: u32 = 48;

/// `prompt` is [`PROMPT`], or the user's own.
pub fn request(errand: &Errand, prompt: &str) -> Request {
    let questions = questions(errand);
    let (mut lines, mut notes, mut has_dates) = (String::new(), BTreeSet::new(), false);
    let mut last_heading = String::new();
    for (id, &Question { kind, field, ref name, ref snippet, .. }) in (1..).zip(&questions) {
        let own = errand.reading.definition(kind);
        let (label, note) = match field {
            Field::Type => {
                let built_in = glossary::meaning(kind).filter(|_| kind.is_event()).map(String::from);
                (format!("{kind}?"), own.map(custom::meaning).or(built_in))
            }
            Field::Fields => {
                let name = name.as_deref().unwrap_or_default();
                let form = own.and_then(|task| task.fields.get(name)).map(custom::form);
                (format!("{kind}.{name}="), form.map(|form| format!("{form}, or null if not said")))
            }
            Field::Topic => ("topic=".into(), Some(format!("one of {}", glossary::topics().join(" ")))),
            Field::Value | Field::Due => {
                has_dates |= value_type(kind) == Some(RecordType::Date);
                let label = if field == Field::Due { "due=".into() } else { format!("{kind}=") };
                (label, value_type(kind).map(|kind| format!("{}, or null if unclear", glossary::form(kind))))
            }
        };
        notes.extend(note.map(|note| format!("\n{label} {note}")));
        let heading = snippet.speaker.map_or(format!("{label}\n"), |speaker| format!("{label} {speaker}\n"));
        if heading != last_heading {
            lines += &heading;
            last_heading = heading;
        }
        lines += &format!("{id} {}\n", snippet.line());
    }

    let answer = json!({"id": {"type": "integer"}, "is": {"type": ["string", "null"]}});
    Request {
        instructions: [prompt.trim_end().to_owned()].into_iter().chain(notes).collect(),
        data: MaskedText::derived(glossary::date_line(errand.reading.started_at.filter(|_| has_dates)) + &lines),
        schema: object_schema(json!({"answers": {"type": "array", "items": object_schema(answer)}})),
        max_output_tokens: LEAST_OUTPUT_TOKENS.max(TOKENS_AN_ANSWER * questions.len() as u32),
    }
}
