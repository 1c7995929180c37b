//! Gathers glyphs into lines, in the order in which they are painted. Distances are in ems of the larger type.

use unicode_normalization::UnicodeNormalization;

const SPACE: f32 = 0.15;
/// A gap this wide parts the cells of a table.
const COLUMN: f32 = 2.0;
/// So does this one, if it is no space and what follows is placed anew.
const TIGHT_COLUMN: f32 = 0.8;
/// A superscript is raised by less.
const NEW_LINE: f32 = 0.6;

pub const CELL_BREAK: &str = " | ";

/// Where a glyph or a line is, in points from the page's bottom left.
#[derive(Clone, Copy, Debug)]
pub struct Mark {
    pub left: f32,
    pub right: f32,
    pub baseline: f32,
    pub size: f32,
    pub is_bold: bool,
    /// It was put there, and does not merely follow the glyph before.
    pub is_placed: bool,
    /// The file tags it as no part of the content, as it does a running header.
    pub is_artifact: bool,
}

/// Its size and baseline are those of most of its letters, and it is bold if they all are.
#[derive(Debug)]
pub struct Line {
    pub text: String,
    pub mark: Mark,
    /// How many more glyphs have this size than have another.
    majority: usize,
    /// Its last glyph is a superscript.
    is_raised: bool,
}

#[derive(Default)]
pub struct Lines {
    lines: Vec<Line>,
    owes_space: bool,
}

impl Lines {
    pub fn add(&mut self, text: &str, mark: Mark) {
        if !text.is_empty() && text.trim().is_empty() {
            self.owes_space = true;
            return;
        }
        let owes_space = std::mem::take(&mut self.owes_space);
        match self.lines.last_mut() {
            Some(line) if line.is_continued_at(mark) => line.extend(text, mark, owes_space),
            _ => self.lines.push(Line { text: letters(text), mark, majority: 1, is_raised: false }),
        }
    }

    pub fn take(&mut self) -> Vec<Line> {
        self.lines.drain(..).map(Line::without_leader).filter(|line| !line.text.is_empty()).collect()
    }
}

impl Line {
    pub fn has_cells(&self) -> bool {
        self.text.contains(CELL_BREAK)
    }

    /// The dots that lead to a price or a page number part two cells.
    fn without_leader(mut self) -> Self {
        if let Some((entry, value)) = [". . . . .", "....."].iter().find_map(|leader| self.text.split_once(leader)) {
            let cells = [entry.trim_end_matches([' ', '.']), value.trim_start_matches([' ', '.'])];
            self.text = Vec::from_iter(cells.into_iter().filter(|cell| !cell.is_empty())).join(CELL_BREAK);
        }
        self
    }

    fn is_continued_at(&self, next: Mark) -> bool {
        let em = self.mark.size.max(next.size);
        (next.baseline - self.mark.baseline).abs() <= NEW_LINE * em && next.left >= self.mark.left - em
    }

    fn extend(&mut self, text: &str, next: Mark, owes_space: bool) {
        let em = self.mark.size.max(next.size);
        let gap = (next.left - self.mark.right) / em;
        let is_raised = next.baseline - self.mark.baseline > 0.2 * em && next.size < self.mark.size;
        let is_cell = gap > COLUMN || gap > TIGHT_COLUMN && next.is_placed && !owes_space;
        if is_cell && !is_marker(&self.text) {
            self.text += CELL_BREAK;
        } else if owes_space || !(-COLUMN..=SPACE).contains(&gap) {
            self.text.push(' ');
        } else if is_raised && !self.is_raised && text.starts_with(|c: char| c.is_ascii_digit()) {
            // Unmarked, a footnote's number would join a price.
            self.text.push('^');
        }
        self.text += &letters(text);
        self.is_raised = is_raised;
        self.mark.right = next.right;
        self.mark.is_bold &= next.is_bold || !text.contains(char::is_alphabetic);
        match (next.size == self.mark.size, self.majority) {
            (true, _) => self.majority += 1,
            (false, 1..) => self.majority -= 1,
            (false, 0) => (self.mark.size, self.mark.baseline) = (next.size, next.baseline),
        }
    }
}

/// Whether this is a bullet, or the number of an item or a heading.
pub fn is_marker(word: &str) -> bool {
    let is_label = |label: &str| label.len() == 1 || label.chars().all(|c| c.is_ascii_digit() || ".ivx".contains(c));
    let is_dotted = || word.contains('.') && word.chars().all(|c| c.is_ascii_digit() || c == '.');
    let label = word.trim_start_matches('(').strip_suffix(['.', ')']);
    word.len() <= 8 && (is_bullet(word) || label.is_some_and(is_label) || is_dotted())
}

pub fn is_bullet(word: &str) -> bool {
    // Word's bullets are in the private use area.
    word.parse().is_ok_and(|c: char| "•◦▪■●○‣·-–*".contains(c) || ('\u{f000}'..='\u{f0ff}').contains(&c))
}

/// Ligatures are spelled out.
fn letters(text: &str) -> String {
    let is_ligature = |c| ('\u{fb00}'..='\u{fb06}').contains(&c);
    if text.contains(is_ligature) { text.nfkc().collect() } else { text.replace(char::is_control, "") }
}
