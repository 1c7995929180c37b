//! One line of a plain transcript, taken apart.

use crate::{
    draft::{is_time, offset},
    labels,
    text::is_space,
};

/// How far into a line its time may reach.
const REACH: usize = 80;

#[derive(Clone, Copy, Default)]
pub(super) struct Line<'a> {
    pub times: Option<Times<'a>>,
    /// What may be a speaker.
    pub label: Option<&'a str>,
    /// The label and its time have the line to themselves, without a colon.
    pub is_heading: bool,
    pub words: &'a str,
    /// All but the leading time.
    pub untimed: &'a str,
}

#[derive(Clone, Copy)]
pub(super) struct Times<'a> {
    pub start: &'a str,
    pub end: Option<&'a str>,
}

impl<'a> Line<'a> {
    pub fn parse(line: &'a str) -> Self {
        let line = line.trim_matches(is_space);
        let line = ["- ", "* ", "• ", "> ", ">> "].iter().find_map(|sign| line.strip_prefix(sign)).unwrap_or(line);
        let (times, untimed) = leading(line).map_or((None, line), |(times, rest)| (Some(times), rest));
        let unlabelled = Self { times, label: None, is_heading: false, words: untimed, untimed };
        let by_colon = labels::split(untimed).and_then(|(head, words)| {
            let (label, own) = trailing(head).map_or((head, None), |(label, times)| (label, Some(times)));
            let after = bracketed(words).filter(|_| times.or(own).is_none());
            let (times, words) = (times.or(own).or(after.map(|it| it.0)), after.map_or(words, |it| it.1));
            Some(Self { times, label: Some(labels::candidate(label.trim_matches('*'))?), words, ..unlabelled })
        });
        by_colon.or_else(|| unlabelled.with_heading()).or_else(|| unlabelled.with_dash()).unwrap_or(unlabelled)
    }

    /// `Agent - Hello`.
    fn with_dash(self) -> Option<Self> {
        let mut parts = [" - ", " – ", "\t"].into_iter().filter_map(|dash| self.untimed.split_once(dash));
        let (label, words) = parts.find(|(label, _)| labels::is_explicit(label))?;
        Some(Self { label: Some(label), words, ..self })
    }

    /// `Maria  0:03`, with the words on the next line or after a wide gap.
    fn with_heading(self) -> Option<Self> {
        let near = &self.untimed[..self.untimed.floor_char_boundary(2 * REACH)];
        let gaps = near.match_indices("  ").chain(near.match_indices("\t")).map(|(at, _)| at);
        gaps.chain([self.untimed.len()]).find_map(|at| {
            let (label, times) = trailing(&self.untimed[..at])?;
            let label = Some(labels::candidate(label.trim_matches('*'))?);
            Some(Self { times: Some(times), label, is_heading: true, words: self.untimed[at..].trim_start(), ..self })
        })
    }
}

/// `00:05`, `10:02 AM`, `2026-03-05 10:02:11`, `00:05 --> 00:09`, `5.2s - 9.0s`.
fn times(text: &str) -> Option<Times<'_>> {
    let is_offset = |text: &str| is_time(text) || text.contains(['.', 's']) && offset(text).is_some();
    let range = ["-->", "->", " - ", "–", "-"].iter().find_map(|dash| {
        let (start, end) = text.split_once(dash).map(|(start, end)| (start.trim(), end.trim()))?;
        (is_offset(start) && is_offset(end)).then_some(Times { start, end: Some(end) })
    });
    let text = text.trim();
    range.or_else(|| is_offset(text).then_some(Times { start: text, end: None }))
}

fn bracketed(text: &str) -> Option<(Times<'_>, &str)> {
    let close = text[..text.floor_char_boundary(REACH)].strip_prefix(['[', '('])?.find([']', ')'])? + 1;
    Some((times(&text[1..close])?, text[close + 1..].trim_start()))
}

fn leading(line: &str) -> Option<(Times<'_>, &str)> {
    let bare = || {
        let near = &line[..line.floor_char_boundary(REACH)];
        let ends = near.match_indices([' ', '\t']).map(|(at, _)| at).chain((near == line).then_some(line.len()));
        let mut found = ends.take(6).filter_map(|end| {
            // A name in capitals could pass for a zone.
            let time = Some(&line[..end]).filter(|time| time.contains(':') && !time.ends_with([':', '-']));
            Some((times(time?)?, &line[end..]))
        });
        line.starts_with(|c: char| c.is_ascii_digit()).then(|| found.by_ref().last())?
    };
    let (times, rest) = bracketed(line).or_else(bare)?;
    Some((times, rest.trim_start_matches(|c: char| c.is_whitespace() || "-–|:".contains(c))))
}

/// A label and the time after it: `Maria (00:05)`, `Maria - 10:02 AM`.
fn trailing(head: &str) -> Option<(&str, Times<'_>)> {
    if head.len() > 2 * REACH || !head.contains(|c: char| c.is_ascii_digit()) {
        return None;
    }
    head.match_indices([' ', '\t', '[', '(']).find_map(|(at, _)| {
        let time = head[at..].trim_matches(|c: char| c.is_whitespace() || "[]()*".contains(c));
        let label = head[..at].trim_end_matches(|c: char| c.is_whitespace() || "-–|,@".contains(c));
        let is_marked = time.contains(':') || head.ends_with([']', ')']);
        times(time).filter(|_| is_marked && time.starts_with(|c: char| c.is_ascii_digit())).map(|times| (label, times))
    })
}
