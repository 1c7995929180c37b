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

/// Its error names the field and what is wanted there, and quotes no text, which has not been masked.
pub fn shaped<T: DeserializeOwned>(item: Value) -> Result<T> {
    serde_path_to_error::deserialize(item).map_err(|error| {
        let (path, cause) = (error.path(), error.inner().to_string());
        let missing = cause.strip_prefix("missing field `").map(|field| field.trim_end_matches('`'));
        let quotes_input = cause.starts_with("invalid") || cause.starts_with("unknown variant");
        let wanted = cause.rsplit_once(", expected ").filter(|_| quotes_input).map(|(_, it)| plainly(it));
        match (path.iter().len(), missing, wanted) {
            (0, Some(field), _) => anyhow!("{field} is missing"),
            (_, Some(field), _) => anyhow!("{path}.{field} is missing"),
            (0, _, Some(wanted)) => anyhow!("it should be {wanted}"),
            (_, _, Some(wanted)) => anyhow!("{path} should be {wanted}"),
            (0, ..) => anyhow!("{cause}"),
            _ => anyhow!("{path}: {cause}"),
        }
    })
}

/// What serde expected, in the words of JSON and not of Rust.
fn plainly(expected: &str) -> &str {
    match expected {
        "usize" => "a whole number, 0 or more",
        "f64" => "a number",
        "a boolean" => "true or false",
        "a sequence" => "a list",
        "fewer elements in array" => "a shorter list",
        // The name of an enum's variant.
        "string or map" | "map with a single key" => "a string",
        _ if expected == "a map" || expected.starts_with("struct ") => "an object",
        _ => expected,
    }
}

#[cfg(test)]
mod tests {
    use callmem_domain::Turn;
    use serde_json::json;

    use super::*;
    use crate::Labelled;

    #[test]
    fn a_fault_names_its_field_and_what_is_wanted_in_plain_words() {
        let call = |spans| json!({"turns": [{"text": "zebra"}], "labelled": [], "spans": spans});
        for (item, cause) in [
            (json!("zebra"), "it should be an object"),
            (json!({"turns": []}), "labelled is missing"),
            (call(json!("zebra")), "spans should be a list"),
            (call(json!(["zebra"])), "spans[0] should be an object"),
            (call(json!([{"type": "date"}])), "spans[0].turn is missing"),
            (call(json!([{"start": -1}])), "spans[0].start should be a whole number, 0 or more"),
            (json!({"turns": [{"start_s": "zebra"}]}), "turns[0].start_s should be a number"),
            (json!({"turns": [{"role": "zebra"}]}), "turns[0].role should be one of `agent`, `customer`, `unknown`"),
        ] {
            assert_eq!(shaped::<Labelled<Turn>>(item).err().unwrap().to_string(), cause);
        }
    }
}
