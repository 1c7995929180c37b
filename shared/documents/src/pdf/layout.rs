//! Joins a PDF's lines into paragraphs, and ranks its headings by their type and its outline.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, HashMap},
};

use super::{
    hyphens::Vocabulary,
    lines::{CELL_BREAK, Line, Mark, is_bullet, is_marker},
    margins,
};
use crate::markdown::{self, MAX_HEADING_CHARS};

/// Type this much larger than the body's is a heading's.
const LARGER: f32 = 1.12;
/// Lines this much further apart than usual are in different paragraphs.
const LOOSER: f32 = 1.2;
/// In ems. A document of one-line paragraphs has no usual distance of its own.
const WIDEST_PITCH: f32 = 2.1;
/// The rows of a table may be further apart.
const ROW_PITCH: f32 = 3.0;

/// Larger type ranks first, then what is higher in the outline.
type Rank = (Reverse<u32>, usize);

/// What is usual in one document.
struct Style {
    size: f32,
    is_bold: bool,
    /// From one baseline to the next, in ems.
    pitch: f32,
    /// Each bookmark's depth.
    outline: HashMap<String, usize>,
}

struct Paragraph<'a> {
    text: String,
    last: &'a Line,
    /// How far its longest line reaches.
    right: f32,
    is_bookmarked: bool,
}

pub fn markdown(mut pages: Vec<Vec<Line>>, outline: &[(String, usize)]) -> String {
    let style = Style::of(&pages, outline);
    margins::remove(&mut pages, |line| style.is_large(line.mark));
    let paragraphs = paragraphs(&pages, &style);
    let ranks: BTreeSet<Rank> = paragraphs.iter().filter_map(|paragraph| style.rank(paragraph)).collect();
    let levels: HashMap<Rank, usize> = ranks.into_iter().zip(1..).collect();
    let block = |paragraph: &Paragraph| match style.rank(paragraph) {
        Some(rank) => markdown::heading(levels[&rank], &markdown::one_line(&paragraph.text.replace(CELL_BREAK, " "))),
        None => paragraph.text.lines().map(prose).collect::<Vec<_>>().join("\n"),
    };
    paragraphs.iter().map(block).collect::<Vec<_>>().join("\n\n")
}

fn paragraphs<'a>(pages: &'a [Vec<Line>], style: &Style) -> Vec<Paragraph<'a>> {
    let vocabulary = Vocabulary::of(pages.iter().flatten().map(|line| line.text.as_str()));
    let mut paragraphs: Vec<Paragraph> = Vec::new();
    for (at, line) in pages.iter().flat_map(|lines| lines.iter().enumerate()) {
        let is_bookmarked = style.bookmark(&line.text).is_some();
        match paragraphs.last_mut() {
            Some(open) if !is_bookmarked && style.continues(open, line, at == 0) => {
                let starts_column = line.mark.baseline > open.last.mark.baseline;
                open.right = if starts_column { line.mark.right } else { open.right.max(line.mark.right) };
                if open.wraps_to(line) {
                    vocabulary.join(&mut open.text, &line.text);
                } else {
                    open.text.extend(["\n", &line.text]);
                }
                open.last = line;
            }
            _ => paragraphs.push(Paragraph {
                text: line.text.clone(),
                last: line,
                right: line.mark.right,
                is_bookmarked,
            }),
        }
    }
    paragraphs
}

impl Style {
    fn of(pages: &[Vec<Line>], outline: &[(String, usize)]) -> Self {
        let lines = || pages.iter().flatten();
        let (size, is_bold) = commonest(lines().map(|it| ((halves(it.mark.size), it.mark.is_bold), it.text.len())));
        let pitches = pages.iter().flat_map(|lines| lines.windows(2)).filter_map(|pair| {
            let pitch = (pair[0].mark.baseline - pair[1].mark.baseline) / pair[1].mark.size;
            let counts = halves(pair[0].mark.size) == size && halves(pair[1].mark.size) == size;
            (counts && (0.8..WIDEST_PITCH).contains(&pitch))
                .then(|| ((pitch * 20.0).round() as u32, pair[0].text.len()))
        });
        let outline = outline.iter().rev().map(|(title, depth)| (unnumbered(title), *depth)).collect();
        Self { size: size as f32 / 2.0, is_bold, pitch: (commonest(pitches) as f32 / 20.0).max(1.2), outline }
    }

    fn is_large(&self, mark: Mark) -> bool {
        mark.size >= self.size * LARGER
    }

    fn bookmark(&self, text: &str) -> Option<usize> {
        self.outline.get(&unnumbered(text)).copied().filter(|_| text.contains(char::is_alphabetic))
    }

    fn continues(&self, open: &Paragraph, line: &Line, starts_page: bool) -> bool {
        let (before, next) = (open.last.mark, line.mark);
        let is_unfinished = !open.text.ends_with(['.', '?', '!', ':']);
        let is_mid_sentence = is_unfinished && line.text.starts_with(char::is_lowercase);
        let drop = (before.baseline - next.baseline) / next.size;
        let widest = if open.last.has_cells() && line.has_cells() { ROW_PITCH } else { self.pitch * LOOSER };
        let is_near = if starts_page || drop < 0.0 { is_mid_sentence } else { drop <= widest };
        let is_same_type = halves(before.size).abs_diff(halves(next.size)) <= 1 && before.is_bold == next.is_bold;
        is_near && !open.is_bookmarked && (is_same_type || is_mid_sentence && !self.is_large(before))
    }

    fn rank(&self, Paragraph { text, last, .. }: &Paragraph) -> Option<Rank> {
        let is_row = last.has_cells() && text.ends_with(|c: char| c.is_ascii_digit());
        if text.chars().count() > MAX_HEADING_CHARS || !text.contains(char::is_alphabetic) || is_row {
            return None;
        }
        if self.is_large(last.mark) {
            return Some((Reverse(halves(last.mark.size)), 0));
        }
        let stands_out = last.mark.is_bold && !self.is_bold && !last.has_cells() && !text.ends_with(['.', ',', ';']);
        self.bookmark(text).or(stands_out.then_some(usize::MAX)).map(|depth| (Reverse(0), depth))
    }
}

impl Paragraph<'_> {
    /// Whether `line` is on a line of its own only for want of room.
    fn wraps_to(&self, line: &Line) -> bool {
        let word = line.text.split(' ').next().unwrap_or_default();
        let room = (self.right - self.last.mark.right) / line.mark.size;
        let is_item = is_bullet(word) || is_marker(word) && word.ends_with(['.', ')']) && line.text != word;
        let is_full = room < 0.6 * word.chars().count() as f32 + 2.0 || self.text.ends_with('-');
        !line.has_cells() && !self.last.has_cells() && !is_item && (is_full || word.starts_with(char::is_lowercase))
    }
}

/// A bullet becomes Markdown's.
fn prose(line: &str) -> String {
    match line.split_once(' ') {
        Some((first, rest)) if is_bullet(first) => format!("- {rest}"),
        _ => format!("{}{line}", markdown::guard(line)),
    }
}

/// An outline may give a heading with its number or without.
fn unnumbered(title: &str) -> String {
    title.trim_start_matches(|c: char| c.is_ascii_digit() || ". |".contains(c)).split_whitespace().collect()
}

fn halves(points: f32) -> u32 {
    (points * 2.0).round() as u32
}

fn commonest<T: Ord + Default>(weighted: impl Iterator<Item = (T, usize)>) -> T {
    let mut weights = BTreeMap::<T, usize>::new();
    weighted.for_each(|(value, weight)| *weights.entry(value).or_default() += weight);
    weights.into_iter().max_by_key(|&(_, weight)| weight).map(|(value, _)| value).unwrap_or_default()
}
