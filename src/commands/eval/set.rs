//! Reads a file of examples, and tells from its fields what they are.

use std::io::Read;

use anyhow::{Result, anyhow, bail, ensure};
use callmem_formats::{MAX_FILE_BYTES, decode};
use flate2::read::MultiGzDecoder;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Deserializer, Map, Value, value::RawValue};

use super::{Call, golden::Question, labelled::Labelled};

pub enum Set {
    /// Without calls, the questions are for the stored memory.
    Golden {
        calls: Vec<Call>,
        questions: Vec<Question>,
    },
    Labelled(Vec<Labelled>),
}

#[derive(Deserialize)]
struct Customer {
    customer: Option<String>,
    #[serde(default)]
    conversations: Vec<Map<String, Value>>,
    questions: Vec<Question>,
}

impl Set {
    pub fn read(file: impl Read) -> Result<Self> {
        let mut bytes = read_bounded(file)?;
        if bytes.starts_with(b"\x1f\x8b") {
            bytes =
                read_bounded(MultiGzDecoder::new(&bytes[..])).map_err(|error| anyhow!("cannot unpack it: {error}"))?;
        }
        let (mut calls, mut questions, mut labelled) = (Vec::new(), Vec::new(), Vec::new());
        for (line, item) in items(&decode(&bytes)?)? {
            let mut add = |item: Value| {
                let Customer { customer, conversations, questions: asked } = if item.get("questions").is_some() {
                    shaped(item)?
                } else if item.get("query").is_some() {
                    Customer { customer: None, conversations: Vec::new(), questions: vec![shaped(item)?] }
                } else {
                    ensure!(item.get("turns").is_some(), "it has neither `questions`, a `query` nor `turns`");
                    labelled.push(shaped::<Labelled>(item)?.checked(line)?);
                    return Ok(());
                };
                for mut call in conversations {
                    if call.get("customer").is_none_or(Value::is_null) {
                        call.insert("customer".into(), customer.clone().into());
                    }
                    calls.push(Call { line, json: call.into() });
                }
                for question in asked {
                    questions.push(question.checked(line, &customer)?);
                }
                Ok(())
            };
            add(item).map_err(|error: anyhow::Error| anyhow!("line {line}: {error}"))?;
        }
        match (questions.is_empty(), labelled.is_empty()) {
            (false, true) => Ok(Self::Golden { calls, questions }),
            (true, false) => Ok(Self::Labelled(labelled)),
            (true, true) => bail!("it holds no questions and no labelled calls"),
            (false, false) => bail!("it holds both questions and labelled calls; give each a file of its own"),
        }
    }
}

/// One byte more than is allowed, so that decoding can say that it is too large.
pub fn read_bounded(reader: impl Read) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The values in the text, or the members of those that are lists, each with its line.
fn items(text: &str) -> Result<Vec<(usize, Value)>> {
    let (mut items, mut counted, mut line) = (Vec::new(), 0, 1);
    for raw in Deserializer::from_str(text).into_iter::<&RawValue>() {
        let raw = raw.map_err(|error| match error.is_eof() {
            true => anyhow!("line {}: it ends in the middle of its JSON", error.line()),
            false => anyhow!("line {}, column {}: this is not JSON", error.line(), error.column()),
        })?;
        for member in serde_json::from_str(raw.get()).unwrap_or_else(|_| vec![raw]) {
            let start = member.get().as_ptr().addr() - text.as_ptr().addr();
            line += text[counted..start].matches('\n').count();
            counted = start;
            let item =
                serde_json::from_str(member.get()).map_err(|_| anyhow!("line {line}: this is not valid JSON"))?;
            items.push((line, item));
        }
    }
    Ok(items)
}

/// Its error names the field, and quotes no text, which has not been masked.
fn shaped<T: DeserializeOwned>(item: Value) -> Result<T> {
    serde_path_to_error::deserialize(item).map_err(|error| {
        let cause = error.inner().to_string();
        let cause = match cause.rsplit_once(", expected ").filter(|_| cause.starts_with("invalid")) {
            Some((_, expected)) => format!("expected {expected}"),
            None => cause,
        };
        if error.path().iter().len() == 0 { anyhow!(cause) } else { anyhow!("{}: {cause}", error.path()) }
    })
}
