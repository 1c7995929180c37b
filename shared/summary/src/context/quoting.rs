//! Keeps a user's text from passing for anything else.

use crate::wording::is_invisible;

/// In characters. A longer id is whole only in the citations.
const LONGEST_ID: usize = 48;

/// An id is a user's text too, and stands outside the quotes.
pub fn name(id: &str) -> String {
    id.chars().take(LONGEST_ID).map(|c| if c.is_alphanumeric() || "-./".contains(c) { c } else { '_' }).collect()
}

/// Beyond what JSON demands, it escapes whatever else could end a line, a tag or a code block.
pub fn json_string(text: &str) -> String {
    let mut escaped = String::new();
    for c in serde_json::Value::from(text).to_string().chars() {
        if is_invisible(c) || "<`".contains(c) {
            escaped.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        } else {
            escaped.push(c);
        }
    }
    escaped
}
