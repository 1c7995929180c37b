//! Finds the one JSON object in what a model wrote, in one pass.

use serde_json::Value;

use crate::Fault;

const THINK: &str = "<think>";
const END_THINK: &str = "</think>";

pub(crate) fn find(text: &str) -> Result<Value, Fault> {
    let mut rest = text.trim_start();
    if opens_with_thinking(rest) {
        rest = rest.split_once(END_THINK).map_or("", |(_, answer)| answer);
    }
    let nothing_in = |text: &str| Err(if text.trim().is_empty() { Fault::Empty } else { Fault::NotJson });
    let mut found = nothing_in(rest);
    while let Some(at) = rest.find(['{', '[', '<']) {
        rest = &rest[at..];
        if let Some(answer) = rest.strip_prefix(END_THINK) {
            // Some chat templates open the thinking in the prompt. All so far was a draft.
            (rest, found) = (answer, nothing_in(answer));
        } else if !opens_data(rest) {
            rest = &rest[1..];
        } else if let Some(length) = bracketed_length(rest) {
            // Broken data is passed over whole, so that a part of it is never taken for the answer.
            if let Ok(object @ Value::Object(_)) = serde_json::from_str(&rest[..length]) {
                found = match found {
                    Ok(earlier) if earlier != object => Err(Fault::Ambiguous),
                    Err(Fault::Ambiguous) => Err(Fault::Ambiguous),
                    _ => Ok(object),
                };
            }
            rest = &rest[length..];
        } else {
            return found.and(Err(Fault::Ambiguous));
        }
    }
    found
}

pub(crate) fn opens_with_thinking(text: &str) -> bool {
    text.trim_start().starts_with(THINK)
}

/// Whether this bracket begins an object or a list, however sloppy, rather than an aside in prose.
fn opens_data(text: &str) -> bool {
    let inside = text[1..].trim_start();
    match text.as_bytes()[0] {
        b'[' => inside.starts_with(['{', '"']),
        b'{' => {
            let after_bare_key = inside.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
            inside.starts_with(['"', '\'', '\\', '/', '}']) || after_bare_key.starts_with(':')
        }
        _ => false,
    }
}

/// Up to and with the bracket that closes the first, if any does.
fn bracketed_length(text: &str) -> Option<usize> {
    let (mut depth, mut quoted) = (0_usize, false);
    let mut bytes = text.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => quoted = !quoted,
            _ if quoted => {}
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth == 1 => return Some(at + 1),
            b'}' | b']' => depth -= 1,
            _ => {}
        }
    }
    None
}

#[cfg(test)]
mod tests;
