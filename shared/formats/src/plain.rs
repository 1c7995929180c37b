//! `Name: words`, as people type it and as tools print it.

mod header;
mod line;

use callmem_domain::{ReadOptions, Role};

use self::{header::Header, line::Line};
use crate::{
    Format, FormatError, Outcomes, dates,
    draft::{Draft, Grain, Span, Voice},
    error::Problem,
    gathered::Gathered,
    labels::{self, Cast},
    limits::{MAX_PIECES, MAX_TITLE_LINES},
    roles,
    text::is_space,
};

/// How a text marks its turns.
pub(crate) struct Script<'a> {
    text: &'a str,
    cast: Cast<'a>,
    /// Speakers head their words on a line of their own, so no colon names one.
    has_headings: bool,
    /// Times are the rule, so one that begins a line is not speech.
    is_timed: bool,
}

impl<'a> Script<'a> {
    /// Unless the text is something else, such as prose or settings.
    pub fn of(text: &'a str) -> Option<Self> {
        let (mut by_colon, mut by_heading, mut times) = ((Cast::default(), 0), (Cast::default(), 0), 0);
        for line in lines(text).take(MAX_PIECES).map(Line::parse) {
            let (cast, count) = if line.is_heading { &mut by_heading } else { &mut by_colon };
            if let Some(label) = line.label {
                cast.count(label);
                *count += usize::from(!labels::is_field(label));
            }
            times += usize::from(line.times.is_some());
        }
        let has_headings = by_heading.1 > by_colon.1;
        let (cast, labelled) = if has_headings { by_heading } else { by_colon };
        let script = Self { text, cast, has_headings, is_timed: times * 2 > labelled };

        script.is_transcript().then_some(script)
    }

    fn is_transcript(&self) -> bool {
        let head = Vec::from_iter(lines(self.text).filter(|line| !is_idle(line)).take(MAX_TITLE_LINES));
        // What is indented is more often a setting or an example, unless everything is.
        let indent = |line: &str| line.len() - line.trim_start().len();
        let margin = head.iter().map(|line| indent(line)).min();
        let outer = head.iter().enumerate().filter(|(_, line)| Some(indent(line)) == margin);
        let turns = Vec::from_iter(outer.filter_map(|(at, line)| Some((at, self.speaker(&Line::parse(line))?))));
        let is_named = |speaker: &str| labels::is_explicit(speaker) || roles::of_label(speaker) != Role::Unknown;
        let is_dense = turns.len() * 8 > head.len();
        // Whisper prints times in brackets, and no names.
        let ranges = head.iter().filter(|line| Line::parse(line).times.is_some_and(|times| times.end.is_some()));

        turns.iter().any(|&(at, speaker)| is_named(speaker) && (is_dense || at < 12))
            || turns.iter().any(|(_, speaker)| self.cast.is_sure_of(speaker)) && is_dense
            || turns.len() > 1 && turns.len() * 2 >= head.len() && !turns[0].1.starts_with(char::is_lowercase)
            || ranges.count() * 2 > head.len()
    }

    /// One call, or one for each header that gives an id.
    pub fn read(&self, options: &ReadOptions) -> Outcomes {
        let starts = lines(self.text).filter_map(|line| Some(Line::parse(line).times?.start));
        let options = dates::informed_by(options, starts.take(MAX_PIECES));
        let (mut calls, mut rest) = (Gathered::default(), (1..).zip(lines(self.text)).peekable());
        while let Some(&(first, _)) = rest.peek() {
            let header = Header::of(rest.clone().map(|(_, line)| line), self);
            let mut draft = Draft::new(Format::Text, &options);
            let described = header.describe(&mut draft).map_err(|error| error.on_line(first));
            rest.by_ref().take(header.length).for_each(drop);
            let mut body = std::iter::from_fn(|| rest.next_if(|(_, line)| !header.is_begun_again_by(line)));
            let read = described.and_then(|()| self.read_turns(&mut body, &mut draft));
            body.for_each(drop);
            calls.add([read.and_then(|()| draft.finish())])?;
        }
        Ok(calls.calls)
    }

    fn read_turns(&self, lines: impl Iterator<Item = (usize, &'a str)>, draft: &mut Draft) -> Result<(), FormatError> {
        // Who speaks next and when, until their words come.
        let (mut speaker, mut span, mut is_awaited) = (None, Span::default(), false);
        for (number, text) in lines.filter(|(_, line)| !is_idle(line)) {
            let line = Line::parse(text);
            let is_indented = text.starts_with([' ', '\t']) && !draft.is_empty() && line.times.is_none();
            let named = self.speaker(&line).filter(|label| !is_indented || self.cast.is_sure_of(label));
            let is_stamped = self.is_timed && line.untimed.len() < text.trim().len() && line.times.is_some();
            let mut step = || {
                if let Some(times) = line.times.filter(|_| named.is_some() || is_stamped) {
                    let mut seconds = |time| draft.seconds(time, Some(1.0)).map_err(|it: Problem| it.of("time"));
                    span = Span { start: seconds(times.start)?, end: times.end.map(seconds).transpose()?.flatten() };
                }
                speaker = named.or(speaker);
                is_awaited |= named.is_some() || is_stamped;
                let words = match named {
                    Some(_) => line.words,
                    None if is_stamped => line.untimed,
                    None => text,
                };
                if !is_awaited {
                    // Before the first turn, it is a title.
                    return if draft.is_empty() { Ok(()) } else { draft.extend(" ", words) };
                } else if !words.is_empty() {
                    let grain = if speaker.is_some() { Grain::Turn } else { Grain::Phrase };
                    draft.add(grain, &Voice::named(speaker), words, std::mem::take(&mut span))?;
                    is_awaited = false;
                }
                Ok(())
            };
            step().map_err(|error: FormatError| error.on_line(number))?;
        }
        Ok(())
    }

    fn speaker(&self, line: &Line<'a>) -> Option<&'a str> {
        line.label.filter(|label| line.is_heading == self.has_headings && self.cast.admits(label))
    }
}

/// The lines of a text. A whole call on one line is parted before each `Agent:` or `Speaker 1:`.
fn lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    let is_run_on = !text.trim_end().contains('\n');
    let mut rest = text.trim_end();
    std::iter::from_fn(move || {
        let end = if is_run_on { next_label(rest) } else { rest.find('\n') };
        let (line, after) = end.map_or((rest, ""), |end| (&rest[..end], &rest[end + 1..]));
        (!std::mem::replace(&mut rest, after).is_empty()).then_some(line)
    })
}

/// Where the space before the next explicit label is.
fn next_label(text: &str) -> Option<usize> {
    text.match_indices(": ").find_map(|(colon, _)| {
        let from = text.floor_char_boundary(colon.saturating_sub(20));
        let mut spaces = text[from..colon].match_indices(' ').map(|(at, _)| from + at);
        spaces.find(|&at| text[at + 1..].starts_with(char::is_uppercase) && labels::is_explicit(&text[at + 1..colon]))
    })
}

/// A blank, a rule such as `--- End of call ---`, or a Markdown heading.
fn is_idle(line: &str) -> bool {
    let line = line.trim_matches(is_space);
    let is_rule = ["---", "===", "___", "# ", "## ", "### "].iter().any(|start| line.starts_with(start));
    let is_house_number = line.strip_prefix("# ").is_some_and(|rest| rest.starts_with(char::is_numeric));
    line.is_empty() || is_rule && !is_house_number
}
