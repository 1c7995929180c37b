//! A row for each record, for analysts.

use callmem_domain::{Header, MaskedTurn, Record};
use serde_json::{Value, json};

use super::Call;
use crate::text::BYTE_ORDER_MARK;

/// Excel holds 32,767 UTF-16 units in a cell, and spills the rest into other rows.
const MAX_CELL_CHARS: usize = 16_000;

type Cell = fn(&Header, &MaskedTurn, &Record) -> Value;

const COLUMNS: [(&str, Cell); 22] = [
    ("conversation", |call, _, _| json!(call.id)),
    ("customer", |call, _, _| json!(call.customer)),
    ("started_at", |call, _, _| json!(call.started_at)),
    ("date", |call, _, _| json!(call.started_at.map(|time| time.date()))),
    ("turn", |_, _, record| json!(record.span.turn)),
    ("start_s", |_, turn, _| json!(turn.start_s)),
    ("role", |_, turn, _| json!(turn.role)),
    ("speaker", |_, turn, _| json!(turn.speaker)),
    ("type", |_, _, record| json!(record.kind)),
    ("text", |_, _, record| json!(record.text)),
    ("value", |_, _, record| json!(record.value)),
    ("topic", |_, _, record| json!(record.topic)),
    ("due", |_, _, record| json!(record.due)),
    ("fields", |_, _, record| json!(record.fields)),
    ("score", |_, _, record| json!((f64::from(record.score) * 1e3).round() / 1e3)),
    ("tier", |_, _, record| json!(record.tier)),
    ("unsettled", |_, _, record| json!(record.unsettled)),
    ("provisional", |_, _, record| json!(record.provisional)),
    ("secret", |_, _, record| json!(record.secret)),
    ("start", |_, _, record| json!(record.span.start)),
    ("end", |_, _, record| json!(record.span.end)),
    ("metadata", |call, _, _| json!(call.metadata)),
];

/// Without the mark, Excel takes UTF-8 for the system's own encoding.
pub fn csv_header() -> String {
    format!("{BYTE_ORDER_MARK}{}\r\n", COLUMNS.map(|(name, _)| name).join(","))
}

impl<'a> Call<'a> {
    pub fn csv_rows(self) -> impl Iterator<Item = String> + 'a {
        self.rows().map(|row| row.map(|(_, value)| cell(value)).join(",") + "\r\n")
    }

    /// The same rows as JSON Lines, with their text as it is.
    pub fn json_rows(self) -> impl Iterator<Item = String> + 'a {
        self.rows().map(|row| format!("{}\n", Value::from_iter(row)))
    }

    fn rows(self) -> impl Iterator<Item = [(&'static str, Value); COLUMNS.len()]> + 'a {
        self.records.iter().filter_map(move |record| {
            let turn = self.turns.get(record.span.turn)?;
            Some(COLUMNS.map(|(name, cell)| (name, cell(self.header, turn, record))))
        })
    }
}

fn cell(value: Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::Bool(_) | Value::Number(_) => value.to_string(),
        Value::String(text) => quoted(&text),
        Value::Array(words) => quoted(&Vec::from_iter(words.iter().filter_map(Value::as_str)).join(" ")),
        Value::Object(ref fields) if fields.is_empty() => String::new(),
        Value::Object(_) => quoted(&value.to_string()),
    }
}

/// An apostrophe keeps a spreadsheet from running text as a formula, or rounding it as a number.
fn quoted(text: &str) -> String {
    let is_digits = text.len() > 1 && text.bytes().all(|byte| byte.is_ascii_digit());
    let mut cell = String::from(if is_digits && (text.starts_with('0') || text.len() > 11) { "\"'" } else { "\"" });
    let mut may_begin_cell = true;
    for c in text.chars().take(MAX_CELL_CHARS) {
        match c {
            '=' | '+' | '-' | '@' | '＝' | '＋' | '－' | '＠' if may_begin_cell => cell.extend(['\'', c]),
            '"' => cell += "\"\"",
            // A terminal would obey these.
            _ if c.is_control() && c != '\n' => cell.push(' '),
            _ => cell.push(c),
        }
        // Where Excel expects semicolons, it pays no heed to these quotes.
        may_begin_cell = matches!(c, ';' | '\n') || may_begin_cell && (c.is_whitespace() || c.is_control() || c == '"');
    }
    cell.extend(text.chars().nth(MAX_CELL_CHARS).map(|_| '…'));
    cell + "\""
}
