//! Turns documents into Markdown and cuts them at headings; no I/O.
//!
//! Errors name a cause and never quote the file: it has not been masked yet.

mod error;
mod html;
mod markdown;
mod pdf;
mod sections;
mod text;

use std::thread;

pub use error::DocumentError;
pub use markdown::title;
pub use sections::{Section, sections};

pub const MAX_FILE_BYTES: usize = 64 << 20;
/// Of anything but a PDF, whose size is mostly pictures.
const MAX_SOURCE_BYTES: usize = 16 << 20;
/// About 1,500 pages.
const MAX_MARKDOWN_BYTES: usize = 4 << 20;
/// Room for the deepest nesting that the parsers allow.
const STACK_BYTES: usize = 32 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Format {
    Markdown,
    Text,
    Html,
    Pdf,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Document {
    pub format: Format,
    pub markdown: String,
    /// The pages of a PDF that are scans or are damaged, counting from 1.
    pub unread_pages: Vec<usize>,
}

/// A file as Markdown. Its content decides the format, not its name.
pub fn read(bytes: &[u8]) -> Result<Document, DocumentError> {
    // A thread of its own has a known stack, and keeps a library's panic to itself.
    thread::scope(|scope| {
        let reader = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || convert(bytes));
        reader.ok().and_then(|reader| reader.join().ok()).unwrap_or(Err(DocumentError::ReaderFailed))
    })
}

fn convert(bytes: &[u8]) -> Result<Document, DocumentError> {
    let mut document = if pdf::recognises(bytes) { pdf::read(bytes)? } else { text::read(bytes)? };
    if document.markdown.len() > MAX_MARKDOWN_BYTES {
        return Err(DocumentError::TOO_MUCH_TEXT);
    }
    document.markdown = markdown::tidy(&document.markdown);
    if document.markdown.contains(char::is_alphanumeric) { Ok(document) } else { Err(DocumentError::NoText) }
}
