//! Cuts Markdown at its headings.

mod pieces;

use std::ops::Range;

use crate::markdown::{Heading, headings};

/// The embedder reads 254 tokens. A section's text and headings together stay under that, with room for error.
const MOST_TOKENS: usize = 240;
const TEXT_TOKENS: usize = 200;
/// However long the headings are.
const LEAST_TEXT_TOKENS: usize = 80;

/// A stretch of a document that is indexed as one. Those under one heading overlap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Section<'a> {
    /// The headings that it stands under, outermost first.
    pub headings: Vec<String>,
    /// Where `text` is in the Markdown, in code points.
    pub chars: Range<usize>,
    pub text: &'a str,
}

/// In order. Every letter and digit outside a heading is in at least one, and every heading is in one's path.
pub fn sections(markdown: &str) -> Vec<Section<'_>> {
    let mut sections = Vec::new();
    let mut path: Vec<Heading> = Vec::new();
    let (mut byte, mut char) = (0, 0);
    for next in headings(markdown).map(Some).chain([None]) {
        let start = path.last().map_or(0, |heading| heading.bytes.end);
        let mut body = start..next.as_ref().map_or(markdown.len(), |heading| heading.bytes.start);
        // A heading with nothing under it is its own text.
        if let Some(last) = path.last()
            && next.as_ref().is_none_or(|next| next.level <= last.level)
            && !markdown[body.clone()].contains(char::is_alphanumeric)
        {
            body = last.bytes.clone();
        }
        let headings: Vec<String> = path.iter().map(|heading| heading.text.clone()).collect();
        let spent: usize = headings.iter().map(|heading| pieces::tokens(heading) + 1).sum();
        let budget = MOST_TOKENS.saturating_sub(spent).clamp(LEAST_TEXT_TOKENS, TEXT_TOKENS);
        for piece in pieces::cut(&markdown[body.clone()], budget) {
            let (start, text) = (body.start + piece.start, &markdown[body.clone()][piece]);
            (byte, char) = (start, char + markdown[byte..start].chars().count());
            if text.contains(char::is_alphanumeric) {
                sections.push(Section { headings: headings.clone(), chars: char..char + text.chars().count(), text });
            }
        }
        if let Some(next) = next {
            path.retain(|heading| heading.level < next.level);
            path.push(next);
        }
    }
    sections
}
