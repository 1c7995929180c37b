//! WebVTT and SRT. Teams names speakers in voice tags, and Zoom before a colon.

mod markup;

use callmem_domain::ReadOptions;

use crate::{
    Format, FormatError, Reading,
    draft::{Draft, Grain, Span, Voice, clock, offset},
    error::Problem,
    labels::{self, Cast},
    limits::MAX_TITLE_LINES,
    text::is_space,
};

pub(crate) fn recognise(text: &str) -> Option<Format> {
    let mut head = text.lines().take(MAX_TITLE_LINES).map(|line| line.trim_matches(is_space));
    if head.clone().any(is_signature) {
        return Some(Format::WebVtt);
    }
    head.any(|line| timing(line).is_some_and(|span| span.is_ok())).then_some(Format::Srt)
}

pub(crate) fn read(text: &str, format: Format, options: &ReadOptions) -> Result<Reading, FormatError> {
    let has_voice_tags = text.contains("<v ") || text.contains("<v.");
    let (mut cast, mut cues, mut labelled, mut opens_with_label) = (Cast::default(), 0, 0, false);
    for cue in self::cues(text).take_while(|_| !has_voice_tags).flatten() {
        let labels = cue.lines.iter().filter_map(|line| label(line));
        labelled += usize::from(labels.map(|(label, _)| cast.count(label)).count() > 0);
        cues += 1;
        opens_with_label |= (cues, labelled) == (1, 1);
    }
    // Where nearly every cue has a label, even an odd one is a name. Where few have, one must prove itself.
    let (is_usual, is_known) = (cues > 3 && labelled * 4 > cues * 3, opens_with_label || labelled * 2 > cues);
    let is_speaker = |label: &str, is_first: bool| {
        !has_voice_tags
            && (cast.is_sure_of(label)
                || is_first && (is_usual && !labels::is_field(label) || is_known && cast.admits(label)))
    };

    let mut draft = Draft::new(format, options);
    for cue in self::cues(text) {
        let Cue { line: number, span, lines } = cue?;
        let mut said: Vec<(Option<String>, String)> = Vec::new();
        for (index, line) in lines.into_iter().enumerate() {
            let (speaker, line) = match label(line).filter(|(label, _)| is_speaker(label, index == 0)) {
                Some((label, rest)) => (Some(label), rest),
                None => (None, unmarked(line)),
            };
            for (voice, words) in markup::voices(line) {
                match (voice.or(speaker.map(String::from)), said.last_mut()) {
                    (None, Some((_, before))) => before.extend([" ", words.trim()]),
                    (speaker, _) => said.push((speaker, words.trim().into())),
                }
            }
        }
        for (speaker, words) in said {
            let voice = Voice::named(speaker.as_deref());
            draft.add(Grain::Phrase, &voice, &words, span).map_err(|error| error.on_line(number))?;
        }
    }
    draft.finish()
}

struct Cue<'a> {
    line: usize,
    span: Span,
    lines: Vec<&'a str>,
}

/// Text after a stray blank line still belongs to its cue.
fn cues(text: &str) -> impl Iterator<Item = Result<Cue<'_>, FormatError>> {
    const MAX_LINES: usize = 10_000;

    let mut lines = (1..).zip(text.lines().map(|line| line.trim_matches(is_space))).peekable();
    std::iter::from_fn(move || {
        let (line, span) = lines.find_map(|(number, line)| Some((number, timing(line)?)))?;
        let (mut said, mut after_blank, mut in_note, mut may_be_id) = (Vec::new(), false, false, false);
        while let Some((_, text)) = lines.next_if(|(_, line)| timing(line).is_none()) {
            let is_number = text.bytes().all(|byte| byte.is_ascii_digit());
            in_note = !text.is_empty() && (in_note || after_blank && is_aside(text));
            if text.is_empty() || in_note {
                may_be_id &= said.last().is_some_and(|last: &&str| last.parse::<u32>().is_ok()) && said.len() > 1;
            } else if said.len() == MAX_LINES {
                return Some(Err(Problem::TooLarge(MAX_LINES, "lines in a cue").on_line(line)));
            } else {
                // A number after a blank line, or right before the next times, counts the cues.
                may_be_id =
                    after_blank || is_number && !said.is_empty() && lines.peek().is_some_and(|it| !it.1.is_empty());
                said.push(text);
            }
            after_blank = text.is_empty();
        }
        if may_be_id && lines.peek().is_some() {
            said.pop();
        }
        Some(span.map(|span| Cue { line, span, lines: said }).map_err(|problem| problem.on_line(line)))
    })
}

/// A cue's times, if this is a line of them. Settings may follow.
fn timing(line: &str) -> Option<Result<Span, Problem>> {
    let (start, end) = line.split_once("-->").filter(|_| line.starts_with(|c: char| c.is_ascii_digit()))?;
    let (start, end) = (start.trim(), end.split_whitespace().next().unwrap_or_default());
    let span = clock(start).zip(offset(end)).map(|(start, end)| Span { start: Some(start), end: Some(end) });
    (start.contains(':') && !start.contains(' ')).then(|| span.ok_or(Problem::CueTimes))
}

fn is_signature(line: &str) -> bool {
    line.get(..6).is_some_and(|start| start.eq_ignore_ascii_case("WEBVTT"))
}

fn is_aside(line: &str) -> bool {
    is_signature(line) || matches!(line.split_whitespace().next(), Some("NOTE" | "STYLE" | "REGION"))
}

fn label(line: &str) -> Option<(&str, &str)> {
    let (label, rest) = labels::split(unmarked(line))?;
    Some((labels::candidate(markup::without_outer_tags(label))?, rest))
}

/// Without the signs by which subtitles show a new speaker.
fn unmarked(line: &str) -> &str {
    [">>", "&gt;&gt;", "- "].iter().find_map(|sign| line.strip_prefix(sign)).unwrap_or(line).trim_start()
}
