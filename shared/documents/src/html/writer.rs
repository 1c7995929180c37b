//! Writes a tree as Markdown. Links and emphasis leave only their words.

use super::{
    table,
    tree::{Element, Node},
};
use crate::markdown;

/// Deeper lists are indented no further.
const MAX_INDENT: usize = 16;

pub fn markdown(element: &Element) -> String {
    let mut writer = Writer::default();
    writer.children(element);
    writer.out
}

/// The content of a heading or a cell.
pub fn one_line(element: &Element) -> String {
    let mut writer = Writer { is_one_line: true, ..Writer::default() };
    writer.children(element);
    writer.out
}

/// What is owed before the next word.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Gap {
    #[default]
    None,
    Space,
    Line,
    Paragraph,
}

#[derive(Default)]
struct Writer {
    out: String,
    gap: Gap,
    is_one_line: bool,
    indent: usize,
    /// The bullet or number of an item that has had no word yet.
    marker: Option<String>,
    /// The next item's number, in a list that has them.
    number: Option<usize>,
}

impl Writer {
    fn children(&mut self, parent: &Element) {
        for child in &parent.children {
            match child {
                Node::Text(text) => self.text(text),
                Node::Element(element) => self.element(element),
            }
        }
    }

    fn element(&mut self, element: &Element) {
        match (element.name.as_str(), element.heading_level()) {
            ("br", _) => self.part(if self.gap == Gap::Line { Gap::Paragraph } else { Gap::Line }),
            // A tick in a cell says what its picture stands for.
            ("img", _) if self.is_one_line => self.text(&format!(" {} ", element.attribute("alt").unwrap_or_default())),
            // Unmarked, a footnote's number would join a price, and a price that was struck out would still hold.
            ("sup", _) if !element.text().trim().starts_with(char::is_alphabetic) => self.marked("^", element, ""),
            ("del" | "s" | "strike", _) => self.marked("~~", element, "~~"),
            _ if !element.is_block() => self.children(element),
            _ if self.is_one_line => self.block(Gap::Space, |writer| writer.children(element)),
            (_, Some(level)) => self.heading(level, element),
            ("ul" | "ol", _) => self.list(element),
            ("li", _) => self.item(element),
            ("pre", _) => self.code(&element.text()),
            ("table", _) if let Some(rows) = table::rows(element) => self.table(element, &rows),
            _ => self.block(Gap::Paragraph, |writer| writer.children(element)),
        }
    }

    fn heading(&mut self, level: usize, heading: &Element) {
        let text = one_line(heading);
        if !text.is_empty() {
            // Even in a list, as the questions of an FAQ often are, it starts a section.
            let indent = std::mem::take(&mut self.indent);
            (self.marker, self.gap) = (None, Gap::Paragraph);
            self.block(Gap::Paragraph, |writer| writer.put(&markdown::heading(level, &text)));
            self.indent = indent;
        }
    }

    fn list(&mut self, list: &Element) {
        let first = (list.name == "ol").then(|| list.number("start").unwrap_or(1));
        let outer = std::mem::replace(&mut self.number, first);
        self.block(Gap::Paragraph, |writer| writer.children(list));
        self.number = outer;
    }

    fn item(&mut self, item: &Element) {
        let marker = self.number.map_or("- ".into(), |number| format!("{number}. "));
        self.number = self.number.map(|number| number + 1);
        let outer = self.indent;
        self.block(Gap::Line, |writer| {
            (writer.indent, writer.marker) = (outer + marker.len(), Some(marker));
            writer.children(item);
        });
        (self.indent, self.marker) = (outer, None);
    }

    fn code(&mut self, code: &str) {
        let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or_default();
        let fence = "`".repeat(3.max(longest + 1));
        if !code.trim().is_empty() {
            self.lines([fence.as_str()].into_iter().chain(code.trim_matches('\n').lines()).chain([fence.as_str()]));
        }
    }

    fn table(&mut self, table: &Element, rows: &[String]) {
        table.elements().filter(|child| child.name == "caption").for_each(|caption| self.element(caption));
        self.lines(rows.iter().map(String::as_str));
    }

    fn lines<'a>(&mut self, lines: impl Iterator<Item = &'a str>) {
        self.block(Gap::Paragraph, |writer| {
            for line in lines {
                writer.put(line);
                writer.gap = Gap::Line;
            }
        });
    }

    fn marked(&mut self, before: &str, element: &Element, after: &str) {
        if !element.children.is_empty() {
            self.put(before);
            self.children(element);
            self.out += after;
        }
    }

    fn block(&mut self, gap: Gap, write: impl FnOnce(&mut Self)) {
        self.part(gap);
        write(self);
        self.part(gap);
    }

    /// Lists are kept tight.
    fn part(&mut self, gap: Gap) {
        let widest = match (self.is_one_line, self.indent) {
            (true, _) => Gap::Space,
            (false, 1..) => Gap::Line,
            (false, 0) => Gap::Paragraph,
        };
        self.gap = self.gap.max(gap.min(widest));
    }

    fn text(&mut self, text: &str) {
        for (at, word) in text.split(char::is_whitespace).enumerate() {
            if at > 0 {
                self.part(Gap::Space);
            }
            if !word.is_empty() {
                let starts_line = !self.is_one_line && (self.gap >= Gap::Line || self.out.is_empty());
                self.put(if starts_line { markdown::guard(word) } else { "" });
                self.out += word;
            }
        }
    }

    fn put(&mut self, text: &str) {
        let (gap, marker) = (std::mem::take(&mut self.gap), self.marker.take().unwrap_or_default());
        if !self.out.is_empty() {
            self.out += ["", " ", "\n", "\n\n"][gap as usize];
        }
        if gap >= Gap::Line {
            self.out.extend(std::iter::repeat_n(' ', (self.indent - marker.len()).min(MAX_INDENT)));
        }
        self.out.extend([marker.as_str(), text]);
    }
}
