//! The little that is needed to read and write Markdown's structure.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};
use unicode_normalization::UnicodeNormalization;

/// Anything longer is a paragraph that happens to look like a heading.
pub(crate) const MAX_HEADING_CHARS: usize = 160;
pub(crate) const DEEPEST_HEADING: usize = 6;

pub(crate) struct Heading {
    pub level: usize,
    /// Without its markup.
    pub text: String,
    pub bytes: Range<usize>,
}

/// The first heading.
pub fn title(markdown: &str) -> Option<String> {
    headings(markdown).next().map(|heading| heading.text)
}

/// Those that divide the document: not one in a quotation, a list or a block of code.
pub(crate) fn headings(markdown: &str) -> impl Iterator<Item = Heading> {
    let (mut depth, mut open) = (0, None::<Heading>);
    let headings = parse(markdown).into_offset_iter().filter_map(move |(event, bytes)| {
        match (event, &mut open) {
            (Event::Start(tag), _) => {
                if let (Tag::Heading { level, .. }, 0) = (tag, depth) {
                    open = Some(Heading { level: level as usize, text: String::new(), bytes });
                }
                depth += 1;
            }
            (Event::End(_), _) => depth -= 1,
            (Event::Text(text) | Event::Code(text), Some(heading)) => heading.text += &text,
            (Event::SoftBreak | Event::HardBreak, Some(heading)) => heading.text.push(' '),
            _ => {}
        }
        open.take_if(|_| depth == 0).map(|heading| Heading { text: one_line(&heading.text), ..heading })
    });
    headings.filter(|heading| (1..=MAX_HEADING_CHARS).contains(&heading.text.chars().count()))
}

/// Whether it has structure that plain text would not.
pub(crate) fn is_marked_up(text: &str) -> bool {
    parse(text).any(|event| {
        matches!(event, Event::Start(Tag::Heading { .. } | Tag::CodeBlock(CodeBlockKind::Fenced(_)) | Tag::Link { .. }))
    })
}

fn parse(markdown: &str) -> Parser<'_> {
    Parser::new_ext(markdown, Options::empty())
}

/// What goes before a line of prose, lest it be read as a heading, or open a block that hides the headings after it.
pub(crate) fn guard(line: &str) -> &'static str {
    let is_underline = |mark| !line.is_empty() && line.trim_end().chars().all(|c| c == mark);
    let is_heading = line.starts_with('#') && line.trim_start_matches('#').chars().next().is_none_or(|c| c == ' ');
    let opens_block = ["```", "~~~", "<"].iter().any(|mark| line.starts_with(mark));
    if is_heading || opens_block || is_underline('-') || is_underline('=') { "\\" } else { "" }
}

pub(crate) fn heading(level: usize, text: &str) -> String {
    // Unescaped, "The <name> field" would lose its tag.
    format!("{} {}", "#".repeat(level.min(DEEPEST_HEADING)), text.replace('<', "\\<"))
}

pub(crate) fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// One spelling for text that looks the same, without control characters, trailing spaces or runs of blank lines.
pub(crate) fn tidy(text: &str) -> String {
    let visible = text.nfc().filter_map(|c| match c {
        '\n' | '\t' => Some(c),
        '\u{c}' | '\u{85}' | '\u{2028}' | '\u{2029}' => Some('\n'),
        '\u{ad}' | '\u{200b}' | '\u{feff}' => None,
        _ if c.is_whitespace() => Some(' '),
        _ => (!c.is_control()).then_some(c),
    });
    let (mut tidy, mut after_blank) = (String::with_capacity(text.len()), false);
    for line in visible.collect::<String>().lines().map(str::trim_end) {
        if !line.is_empty() {
            tidy.extend([if after_blank && !tidy.is_empty() { "\n" } else { "" }, line, "\n"]);
        }
        after_blank = line.is_empty();
    }
    tidy
}
