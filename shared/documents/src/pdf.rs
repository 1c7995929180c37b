//! The text layer of a PDF.
//!
//! `file` opens it, `painter` follows each page's instructions to the `lines` that they show, `margins` drops what
//! runs along every page, and `layout` joins the rest into paragraphs under headings.

mod budget;
mod file;
mod font;
mod hyphens;
mod layout;
mod lines;
mod margins;
mod painter;
mod state;

use crate::{Document, DocumentError, Format, MAX_FILE_BYTES};

/// With more unknown letters than one in this many, the rest is not worth searching.
const UNKNOWN_SHARE: usize = 5;

type Result<T> = std::result::Result<T, DocumentError>;

/// A web server may put a few bytes before the header, but a text that only speaks of one has no objects.
pub fn recognises(bytes: &[u8]) -> bool {
    let has = |bytes: &[u8], mark: &[u8]| bytes.windows(mark.len()).any(|window| window == mark);
    bytes.starts_with(b"%PDF-") || has(&bytes[..bytes.len().min(1024)], b"%PDF-") && has(bytes, b"startxref")
}

pub fn read(bytes: &[u8]) -> Result<Document> {
    if bytes.len() > MAX_FILE_BYTES {
        return Err(DocumentError::FILE_TOO_LARGE);
    }
    let pdf = file::open(bytes)?;
    let mut painter = painter::Painter::new(&pdf);
    let (mut pages, mut unread_pages) = (Vec::new(), Vec::new());
    let (mut has_text, mut is_damaged) = (false, false);
    for id in pdf.page_iter() {
        let page = painter.page(id)?;
        if page.is_scan() || page.is_cut_short {
            unread_pages.push(pages.len() + 1);
        }
        has_text |= !page.is_scan() && !page.lines.is_empty();
        is_damaged |= page.is_cut_short;
        pages.push(page.lines);
    }
    if !has_text && !unread_pages.is_empty() {
        return Err(if is_damaged { DocumentError::Damaged } else { DocumentError::Scanned });
    }
    let chars = || pages.iter().flatten().flat_map(|line| line.text.chars());
    if chars().filter(|&c| c == char::REPLACEMENT_CHARACTER).count() * UNKNOWN_SHARE > chars().count() {
        return Err(DocumentError::UnknownFonts);
    }
    let markdown = layout::markdown(pages, &file::outline(&pdf));
    Ok(Document { format: Format::Pdf, markdown, unread_pages })
}
