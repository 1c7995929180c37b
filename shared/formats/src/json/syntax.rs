//! Why some JSON is broken. serde's errors of syntax, unlike its errors of type, quote nothing from the input.

use serde_json::value::RawValue;

use crate::{FormatError, error::Problem};

/// `error` came from reading `source`, which starts on `line`, after `indent` bytes of it.
pub(super) fn explain(error: &serde_json::Error, source: &str, line: usize, indent: usize) -> FormatError {
    if error.is_eof() || is_cut_in_number(source) {
        return Problem::Truncated.on_line(line);
    }
    let lines_before = error.line().saturating_sub(1);
    let line_start: usize = source.split_inclusive('\n').take(lines_before).map(str::len).sum();
    let (before, after) = source.split_at(source.floor_char_boundary(line_start + error.column().saturating_sub(1)));
    let cause = if after.starts_with(['}', ']']) && before.trim_end().ends_with(',') {
        "a comma comes before a closing bracket".to_owned()
    } else {
        error.to_string().split(" at line ").next().unwrap_or_default().to_owned()
    };
    let column = error.column().max(1) + if lines_before == 0 { indent } else { 0 };
    Problem::Syntax { column, cause }.on_line(line + lines_before)
}

/// Python writes `NaN` and `Infinity`, which are not JSON, for scores and times that it lacks. They become null.
pub(super) fn without_nan(text: &str) -> Option<String> {
    const WORDS: [&str; 3] = ["NaN", "-Infinity", "Infinity"];

    if !WORDS.iter().any(|word| text.contains(word)) {
        return None;
    }
    let (mut mended, mut copied, mut in_string, mut is_escaped) = (String::new(), 0, false, false);
    for (at, byte) in text.bytes().enumerate() {
        let word =
            WORDS.iter().find(|word| !in_string && at >= copied && text.as_bytes()[at..].starts_with(word.as_bytes()));
        if let Some(word) = word {
            mended.extend([&text[copied..at], "null"]);
            copied = at + word.len();
        }
        in_string = byte != b'\n' && in_string != (byte == b'"' && !is_escaped);
        is_escaped = byte == b'\\' && !is_escaped;
    }
    (copied > 0).then(|| mended + &text[copied..])
}

/// serde_json calls a final `3.` an invalid number rather than an early end.
fn is_cut_in_number(source: &str) -> bool {
    source.ends_with(['.', '-', '+', 'e', 'E'])
        && serde_json::from_str::<&RawValue>(&format!("{source}0")).is_err_and(|error| error.is_eof())
}
