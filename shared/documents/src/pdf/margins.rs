//! Drops running headers, footers and page numbers.

use std::collections::HashMap;

use super::lines::Line;

/// How many rows a header or footer may have.
const MOST_ROWS: usize = 2;
/// In ems, between it and the page's text.
const LEAST_GAP: f32 = 1.8;
const LEAST_PAGES: usize = 3;

/// What stays the same from page to page, at one height.
#[derive(PartialEq, Eq, Hash)]
enum Constant {
    Text(String),
    /// A number in the line, less the page's.
    Offset(i64),
}

/// Only what repeats goes, so a lone page keeps its letterhead. Lines that `could_be_heading` stay.
pub fn remove(pages: &mut [Vec<Line>], could_be_heading: impl Fn(&Line) -> bool) {
    let mut places = HashMap::<_, Vec<(usize, usize)>>::new();
    for (page, lines) in pages.iter().enumerate() {
        let tagged = (0..lines.len()).filter(|&at| lines[at].mark.is_artifact);
        for at in in_margins(lines).filter(|&at| !could_be_heading(&lines[at])).chain(tagged) {
            let Line { text, mark, .. } = &lines[at];
            let numbers = text.split([' ', '/', '-']).filter_map(|word| word.parse::<u16>().ok());
            let offsets = numbers.map(|number| Constant::Offset(i64::from(number) - page as i64));
            for constant in offsets.chain([Constant::Text(text.clone())]) {
                places.entry((mark.baseline.round() as i32, constant)).or_default().push((page, at));
            }
        }
    }
    let least = pages.len().clamp(2, LEAST_PAGES);
    let repeated = places.values().filter(|places| places.chunk_by(|a, b| a.0 == b.0).count() >= least);
    for &(page, at) in repeated.flatten() {
        pages[page][at].text.clear();
    }
    pages.iter_mut().for_each(|lines| lines.retain(|line| !line.text.is_empty()));
}

/// The lines at the top and the bottom of a page that stand apart from the rest.
fn in_margins(lines: &[Line]) -> impl Iterator<Item = usize> {
    let mut upwards: Vec<usize> = (0..lines.len()).collect();
    upwards.sort_by(|&a, &b| lines[a].mark.baseline.total_cmp(&lines[b].mark.baseline));
    let downwards = upwards.iter().rev().copied().collect();
    [upwards, downwards].into_iter().flat_map(|mut inwards: Vec<usize>| {
        let mut rows = 1;
        let mut gaps = inwards.windows(2).map(|pair| {
            let (outer, inner) = (lines[pair[0]].mark, lines[pair[1]].mark);
            (outer.baseline - inner.baseline).abs() / outer.size
        });
        let last = gaps.position(|gap| {
            rows += usize::from(gap > 0.5 && gap < LEAST_GAP);
            gap >= LEAST_GAP
        });
        inwards.truncate(last.filter(|_| rows <= MOST_ROWS).map_or(0, |last| last + 1));
        inwards
    })
}
