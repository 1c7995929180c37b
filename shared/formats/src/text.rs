//! From a file's bytes to text, for every reader.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::{FormatError, MAX_FILE_BYTES, error::Problem};

pub(crate) const BYTE_ORDER_MARK: char = '\u{feff}';
/// How much of a file is looked at to tell what it is.
const HEAD: usize = 4096;

const PACKED: &[(&[u8], &str)] = &[
    (b"PK\x03\x04", "a zip archive or Office document"),
    (b"\xd0\xcf\x11\xe0", "an Office document"),
    (b"\x1f\x8b", "gzip-compressed"),
    (b"\x28\xb5\x2f\xfd", "zstd-compressed"),
    (b"%PDF-", "a PDF"),
];

/// Text that is not blank, with `\n` for every line ending.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, FormatError> {
    if bytes.len() > MAX_FILE_BYTES {
        return Err(Problem::TooLarge(MAX_FILE_BYTES >> 20, "MiB in a file").into());
    }
    if let Some((_, kind)) = PACKED.iter().find(|(magic, _)| bytes.starts_with(magic)) {
        return Err(Problem::Packed(kind).into());
    }
    if bytes.starts_with(b"\xff\xfe\0\0") || bytes.starts_with(b"\0\0\xfe\xff") {
        return Err(Problem::Encoding.into());
    }
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or_else(|| (guess_unmarked(bytes), 0));
    let mut text =
        if encoding == UTF_8 { decode_bytes(&bytes[mark..])? } else { decode_utf16(encoding, &bytes[mark..])? };
    // DOS tools end a file with Ctrl-Z.
    if text.contains('\r') || text.ends_with('\x1a') {
        text = text.trim_end_matches('\x1a').replace("\r\n", "\n").replace('\r', "\n").into();
    }
    if let Some(inside) = inside_fence(&text) {
        text = inside.to_owned().into();
    }
    if text.chars().all(is_space) { Err(Problem::Empty.into()) } else { Ok(text) }
}

/// Without what copying from a page or a terminal leaves: no-break spaces and colour codes.
pub fn tidy(text: &str) -> Cow<'_, str> {
    const NO_BREAK: [char; 2] = ['\u{a0}', '\u{202f}'];

    if !text.contains('\x1b') && NO_BREAK.iter().all(|&space| !text.contains(space)) {
        return text.into();
    }
    let mut parts = text.split("\x1b[");
    let first = parts.next();
    let after_codes = parts.map(|part| {
        part.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';').strip_prefix('m').unwrap_or(part)
    });
    first.into_iter().chain(after_codes).map(|part| part.replace(NO_BREAK, " ")).collect()
}

/// What was copied out of a chat or a Markdown page. The first line ending is kept, so lines keep their numbers.
fn inside_fence(text: &str) -> Option<&str> {
    let fenced = text.strip_prefix("```")?.trim_end().strip_suffix("```")?;
    Some(&fenced[fenced.find('\n')?..]).filter(|inside| !inside.contains("\n```"))
}

/// Files joined end to end have byte order marks in the middle, and fixed-width exports pad with zeros.
pub(crate) fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, BYTE_ORDER_MARK | '\0')
}

/// Our formats are mostly ASCII, which in UTF-16 has a zero in every other byte.
fn guess_unmarked(bytes: &[u8]) -> &'static Encoding {
    let (pairs, _) = bytes[..bytes.len().min(HEAD)].as_chunks::<2>();
    let mostly = |zero: usize| {
        pairs.iter().filter(|pair| pair[zero] == 0 && pair[1 - zero].is_ascii_graphic()).count() * 4 > pairs.len()
    };
    match (mostly(0), mostly(1)) {
        (true, false) => UTF_16BE,
        (false, true) => UTF_16LE,
        _ => UTF_8,
    }
}

fn decode_utf16<'a>(encoding: &'static Encoding, bytes: &'a [u8]) -> Result<Cow<'a, str>, FormatError> {
    let (text, damaged) = encoding.decode_without_bom_handling(bytes);
    refuse_binary(text.as_bytes())?;
    // Damage to the last character alone is a cut, which the reader will name.
    let only_cut = || text.match_indices(char::REPLACEMENT_CHARACTER).all(|(at, found)| at + found.len() == text.len());
    if damaged && !only_cut() { Err(Problem::Encoding.into()) } else { Ok(text) }
}

/// UTF-8, or else Windows-1252. Each line is judged alone, since exports get appended to one another.
fn decode_bytes(bytes: &[u8]) -> Result<Cow<'_, str>, FormatError> {
    refuse_binary(bytes)?;
    if let Ok(text) = str::from_utf8(bytes) {
        return Ok(text.into());
    }
    let mut text = String::with_capacity(bytes.len());
    for (index, line) in bytes.split_inclusive(|&byte| byte == b'\n').enumerate() {
        let partly_utf8 = || line.utf8_chunks().any(|chunk| !chunk.valid().is_ascii());
        text += &match str::from_utf8(line) {
            Ok(line) => line.into(),
            Err(_) if !partly_utf8() => WINDOWS_1252.decode_without_bom_handling(line).0,
            Err(cut) if cut.error_len().is_none() => String::from_utf8_lossy(line),
            Err(_) => return Err(Problem::Encoding.on_line(index + 1)),
        };
    }
    Ok(text.into())
}

/// A stray control character is left to the reader, which can say where it is.
fn refuse_binary(bytes: &[u8]) -> Result<(), FormatError> {
    let head = &bytes[..bytes.len().min(HEAD)];
    let controls = head.iter().filter(|&&byte| byte < b' ' && !b"\t\n\r\x0c\x1a\x1b\x1e".contains(&byte)).count();
    if controls * 32 > head.len() { Err(Problem::Binary.into()) } else { Ok(()) }
}

/// Finds the lines of places in a text that are asked about in order, in one pass over it.
pub(crate) struct Lines<'a> {
    text: &'a str,
    offset: usize,
    line: usize,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str, first: usize) -> Self {
        Self { text, offset: 0, line: first }
    }

    /// The line on which `part`, a slice of the text, starts.
    pub fn of(&mut self, part: &str) -> usize {
        let offset = part.as_ptr().addr() - self.text.as_ptr().addr();
        self.line += self.text[self.offset..offset].matches('\n').count();
        self.offset = offset;
        self.line
    }
}
