//! Files that are text: HTML, Markdown, or plain.

use std::borrow::Cow;

use crate::{Document, DocumentError, Format, MAX_SOURCE_BYTES, html, markdown};

const MAX_SHOUTED_BYTES: usize = 80;

const UNSUPPORTED: &[(&[u8], &str)] = &[
    (b"PK\x03\x04", "a Word or other Office document, or a zip archive"),
    (b"\xd0\xcf\x11\xe0", "a Word or other Office document"),
    (b"{\\rtf", "Rich Text (RTF)"),
    (b"%!PS", "PostScript"),
    (b"\x89PNG", "a picture"),
    (b"\xff\xd8\xff", "a picture"),
    (b"GIF8", "a picture"),
    (b"II*\0", "a picture"),
    (b"MM\0*", "a picture"),
];

pub fn read(bytes: &[u8]) -> Result<Document, DocumentError> {
    if let Some((_, kind)) = UNSUPPORTED.iter().find(|(magic, _)| bytes.starts_with(magic)) {
        return Err(DocumentError::Unsupported(kind));
    }
    if bytes.len() > MAX_SOURCE_BYTES {
        return Err(DocumentError::TooLarge(MAX_SOURCE_BYTES >> 20, "MiB in a file that is not a PDF"));
    }
    let bytes = html::in_declared_charset(bytes).map_or(Cow::Borrowed(bytes), |text| text.into_bytes().into());
    let text = markdown::tidy(&callmem_formats::tidy(&callmem_formats::decode(&bytes)?));
    let (format, markdown) = if html::recognises(&text) {
        (Format::Html, html::to_markdown(&text))
    } else if let Some((fields, body)) = front_matter(&text) {
        (Format::Markdown, under_title(fields, body))
    } else if markdown::is_marked_up(&text) {
        (Format::Markdown, text)
    } else {
        (Format::Text, with_shouted_headings(&text))
    };
    Ok(Document { format, markdown, unread_pages: Vec::new() })
}

/// The YAML or TOML that opens a file, and the rest. Prose between two rules is not front matter.
fn front_matter(text: &str) -> Option<(&str, &str)> {
    let (fence, rest) = text.split_once('\n').filter(|(fence, _)| matches!(*fence, "---" | "+++"))?;
    let (fields, body) = rest.split_once(&format!("\n{fence}\n")).or_else(|| rest.split_once("\n...\n"))?;
    let continues = |line: &str| line.is_empty() || line.starts_with([' ', '\t', '-', '#', '[', ']']);
    let mut lines = fields.lines();
    (field(lines.next()?).is_some() && lines.all(|line| continues(line) || field(line).is_some()))
        .then_some((fields, body))
}

fn field(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once([':', '='])?;
    let (key, value) = (key.trim_end(), value.trim().trim_matches(['"', '\'']));
    (!key.is_empty() && key.split(' ').count() <= 3 && key.starts_with(char::is_alphabetic)).then_some((key, value))
}

fn under_title(fields: &str, body: &str) -> String {
    let title = fields.lines().filter_map(field).find(|(key, _)| key.eq_ignore_ascii_case("title"));
    match title {
        Some((_, title))
            if title.contains(char::is_alphanumeric) && markdown::title(body).as_deref() != Some(title) =>
        {
            format!("# {title}\n\n{}", body.trim_start_matches('\n'))
        }
        _ => body.into(),
    }
}

/// Plain text marks a heading by writing it in capitals, at the head of a paragraph that is not.
fn with_shouted_headings(text: &str) -> String {
    let is_shouted = |line: &str| !line.contains(char::is_lowercase) && line.matches(char::is_uppercase).count() >= 3;
    let paragraphs = text.split("\n\n").map(|paragraph| {
        let mut lines = paragraph.trim_start().lines();
        let is_heading = lines.next().is_some_and(|first| {
            is_shouted(first)
                && first.len() <= MAX_SHOUTED_BYTES
                && first.starts_with(char::is_alphanumeric)
                && !first.ends_with(['.', ',', '!'])
                && !lines.next().is_some_and(is_shouted)
        });
        if is_heading { format!("# {}", paragraph.trim_start()) } else { paragraph.into() }
    });
    paragraphs.collect::<Vec<_>>().join("\n\n")
}
