//! Rows of cells from separated text, as spreadsheets save it.

use std::{borrow::Cow, io::Read};

use csv::{ReaderBuilder, StringRecord};

use crate::{
    FormatError,
    error::Problem,
    limits::{MAX_LINE_BYTES, MAX_TITLE_LINES},
    text::{BYTE_ORDER_MARK, Lines, is_space},
};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// Read after the text. The csv crate accepts an unclosed quote, which then swallows this too.
const END: &str = "\n\0";

pub(crate) struct Table<'a> {
    /// From the header on.
    text: Cow<'a, str>,
    first_line: usize,
    separator: u8,
}

pub(crate) struct Row {
    record: StringRecord,
    pub line: usize,
    /// The text ends with this row, and without a line ending.
    pub unended: bool,
}

impl<'a> Table<'a> {
    /// The header is the widest of the early lines in which some cell `is_key`, under any separator.
    pub fn find(text: &'a str, is_key: impl Fn(&str) -> bool) -> Option<Self> {
        Self::find_by(text, |row| row.cells().any(&is_key))
    }

    pub fn find_by(text: &'a str, is_header: impl Fn(&Row) -> bool) -> Option<Self> {
        let declared = match text.trim_start_matches(['"', ' ']).as_bytes() {
            [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator, ..] if separator.is_ascii() => Some(*separator),
            _ => None,
        };
        let mut widest: Option<(usize, Self)> = None;
        let mut rest = text;
        for (index, line) in
            text.split_inclusive('\n').take(MAX_TITLE_LINES).take_while(|line| line.len() <= MAX_LINE_BYTES).enumerate()
        {
            for separator in declared.into_iter().chain(SEPARATORS) {
                let table = |text: &'a str| Self { text: text.into(), first_line: index + 1, separator };
                let Some(Ok(row)) = table(line).unpadded().rows().next() else { continue };
                let width = row.cells().filter(|cell| !cell.is_empty()).count();
                if is_header(&row) && widest.as_ref().is_none_or(|(most, _)| width > *most) {
                    widest = Some((width, table(rest)));
                }
            }
            rest = &rest[line.len()..];
        }
        widest.map(|(_, table)| table.unpadded())
    }

    /// Moves the quote in `a, "b, c"` before the space, as only there does it open a quoted cell.
    fn unpadded(self) -> Self {
        let separator = char::from(self.separator);
        if !self.text.contains(&format!("{separator} \"")) {
            return self;
        }
        let (mut text, mut rest) = (String::with_capacity(self.text.len()), &*self.text);
        while let Some((before, after)) = rest.split_once('"') {
            let cell = before.trim_end_matches(' ');
            let opens = cell.ends_with([separator, '\n']) || cell.is_empty() && text.is_empty();
            let quoted = if opens { quoted_length(after) } else { 0 };
            text.extend(if opens { [cell, "\"", &before[cell.len()..]] } else { [before, "\"", ""] });
            text += &after[..quoted];
            rest = &after[quoted..];
        }
        Self { text: (text + rest).into(), ..self }
    }

    /// The rows that are not blank, the header first.
    pub fn rows(&self) -> impl Iterator<Item = Result<Row, FormatError>> {
        let text = self.text.trim_start_matches(BYTE_ORDER_MARK);
        let mut lines = Lines::new(text, self.first_line);
        let mut reader = ReaderBuilder::new()
            .delimiter(self.separator)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes().chain(END.as_bytes()));
        let rows = std::iter::from_fn(move || {
            let rest = text.get(reader.position().byte() as usize..)?.trim_start_matches('\n');
            if rest.is_empty() {
                return None;
            }
            let (line, mut record) = (lines.of(rest), StringRecord::new());
            let read = reader.read_record(&mut record);
            let past_end = (reader.position().byte() as usize).saturating_sub(text.len());
            Some(match read {
                Err(_) => Err(Problem::Encoding.on_line(line)),
                Ok(_) if past_end == END.len() => Err(Problem::OpenQuote.on_line(line)),
                Ok(_) => Ok(Row { record, line, unended: past_end > 0 }),
            })
        });
        rows.filter(|row| !row.as_ref().is_ok_and(|row| row.cells().all(str::is_empty)))
    }

    /// The cells of one column, below the header.
    pub fn column(&self, at: usize) -> impl Iterator<Item = String> {
        self.rows().skip(1).filter_map(move |row| row.ok()?.cells().nth(at).map(String::from))
    }
}

/// The length of a quoted cell after its opening quote, the closing one included.
fn quoted_length(text: &str) -> usize {
    let mut quotes = text.match_indices('"').map(|(at, _)| at).peekable();
    while let Some(at) = quotes.next() {
        if quotes.next_if_eq(&(at + 1)).is_none() {
            return at + 1;
        }
    }
    text.len()
}

impl Row {
    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.record.iter().map(|cell| {
            let cell = cell.trim_matches(is_space);
            // `="0042"` keeps a spreadsheet from dropping zeros.
            cell.strip_prefix("=\"").and_then(|cell| cell.strip_suffix('"')).unwrap_or(cell)
        })
    }
}
