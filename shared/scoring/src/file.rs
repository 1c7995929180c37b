//! A file of examples: JSON Lines or a JSON list, plain or gzipped.

use std::io::Read;

use anyhow::{Result, anyhow};
use callmem_formats::{MAX_FILE_BYTES, decode};
use flate2::read::MultiGzDecoder;
use serde::de::DeserializeOwned;
use serde_json::{Deserializer, Value, value::RawValue};

/// Each with its line.
pub fn items(file: impl Read) -> Result<Vec<(usize, Value)>> {
    let mut bytes = read_bounded(file)?;
    if bytes.starts_with(b"\x1f\x8b") {
        bytes = read_bounded(MultiGzDecoder::new(&bytes[..])).map_err(|error| anyhow!("cannot unpack it: {error}"))?;
    }
    items_in(&decode(&bytes)?)
}

/// One byte more than is allowed, so that decoding can say that it is too large.
pub fn read_bounded(reader: impl Read) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The values in the text, or the members of those that are lists, each with its line.
fn items_in(text: &str) -> Result<Vec<(usize, Value)>> {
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
pub fn shaped<T: DeserializeOwned>(item: Value) -> Result<T> {
    serde_path_to_error::deserialize(item).map_err(|error| {
        let cause = error.inner().to_string();
        let cause = match cause.rsplit_once(", expected ").filter(|_| cause.starts_with("invalid")) {
            Some((_, expected)) => format!("expected {expected}"),
            None => cause,
        };
        if error.path().iter().len() == 0 { anyhow!(cause) } else { anyhow!("{}: {cause}", error.path()) }
    })
}
