//! A call that is being read. Every reader hands it words, phrases or turns, and it makes the transcript.

mod items;
mod timeline;
mod turns;
mod voices;

use callmem_domain::{Details, ReadOptions, Transcript};
use unicode_normalization::UnicodeNormalization;

pub(crate) use self::{
    items::{END, START},
    timeline::{clock, is_time, offset},
    turns::ends_sentence,
    voices::{CHANNEL, ROLE, SPEAKER, Voice},
};
use self::{timeline::Timeline, turns::Piece, voices::Voices};
use crate::{
    Format, FormatError, Reading,
    dates::Stamp,
    details::name,
    error::Problem,
    limits::{MAX_PIECES, MAX_TEXT_BYTES, TOO_MUCH_TEXT},
    text::{is_space, tidy},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Grain {
    Word,
    /// A cue or a recogniser's segment, which may be part of a turn.
    Phrase,
    /// Kept as it is.
    Turn,
}

/// Seconds, as [`Draft::seconds`] gives them.
#[derive(Clone, Copy, Default)]
pub(crate) struct Span {
    pub start: Option<f64>,
    pub end: Option<f64>,
}

pub(crate) struct Draft<'o> {
    pub options: &'o ReadOptions,
    pub details: Details,
    pub format: Format,
    /// The seconds in a bare number, if the format says.
    pub unit: Option<f64>,
    /// A word without a start begins at zero, as protobuf leaves zeros out.
    pub omits_zero: bool,
    undated: Option<FormatError>,
    timeline: Timeline,
    voices: Voices,
    pieces: Vec<Piece>,
    bytes: usize,
    /// What the next piece begins with, such as `¿`.
    opening: String,
}

impl<'o> Draft<'o> {
    pub fn new(format: Format, options: &'o ReadOptions) -> Self {
        Self {
            options,
            details: Details::default(),
            format,
            unit: None,
            omits_zero: false,
            undated: None,
            timeline: Timeline::default(),
            voices: Voices::default(),
            pieces: Vec::new(),
            bytes: 0,
            opening: String::new(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.pieces.is_empty()
    }

    /// Where `voice` names nobody, the last speaker on its channel goes on.
    pub fn add(&mut self, grain: Grain, voice: &Voice, text: &str, span: Span) -> Result<(), FormatError> {
        let text = self.admit(text)?;
        let voice = self.voices.find(voice)?;
        if text.is_empty() {
            return Ok(());
        }
        let is_mark = grain != Grain::Turn && text.chars().all(|c| ".,?!;:…。，、？！".contains(c));
        match self.voices.last_piece(voice).filter(|_| is_mark) {
            Some(at) => self.pieces[at].text += &text,
            None if self.pieces.len() == MAX_PIECES => {
                return Err(Problem::TooLarge(MAX_PIECES, "words, cues or lines in a conversation").into());
            }
            None => {
                self.voices.spoke(voice, self.pieces.len());
                let text = if self.opening.is_empty() { text } else { std::mem::take(&mut self.opening) + &text };
                self.pieces.push(Piece { grain, voice, text, span });
            }
        }
        Ok(())
    }

    /// Goes on with the last piece, after `gap`.
    pub fn extend(&mut self, gap: &str, text: &str) -> Result<(), FormatError> {
        let text = self.admit(text)?;
        match self.pieces.last_mut() {
            _ if text.is_empty() => {}
            Some(last) => last.text.extend([gap, &text]),
            None => self.opening += &text,
        }
        Ok(())
    }

    /// A mark that belongs to the next word.
    pub fn open_with(&mut self, mark: &str) -> Result<(), FormatError> {
        let mark = self.admit(mark)?;
        self.opening += &mark;
        Ok(())
    }

    /// Text that says nothing of who spoke. Any sentence may be another speaker's, so each is a turn.
    pub fn add_prose(&mut self, text: &str, span: Span) -> Result<(), FormatError> {
        self.add_prose_by(&Voice::default(), text, span)
    }

    pub fn add_prose_by(&mut self, voice: &Voice, text: &str, span: Span) -> Result<(), FormatError> {
        let mut words = text.split_whitespace().peekable();
        let mut start = span.start;
        while let Some(word) = words.next() {
            let end = span.end.filter(|_| words.peek().is_none());
            self.add(Grain::Word, voice, word, Span { start: start.take(), end })?;
        }
        Ok(())
    }

    /// A time in the call, however it is written: an offset, a time of day, or a date and time.
    pub fn seconds(&mut self, text: &str, unit: Option<f64>) -> Result<Option<f64>, Problem> {
        self.timeline.seconds(text, unit.or(self.unit), self.options)
    }

    /// Takes a time that the file gives in passing for the call's start, unless one is known.
    pub fn date(&mut self, text: &str) {
        if let Some(stamp) = Stamp::parse(text) {
            self.begin_at(&stamp);
        }
    }

    /// Keeps a vendor's label, such as its job's id, as metadata. The first is kept.
    pub fn note(&mut self, key: &str, value: Option<String>) {
        if let Some(value) = value.filter(|value| name(value).is_ok()) {
            self.details.metadata.entry(key).or_insert(value.into());
        }
    }

    pub fn note_redacted(&mut self, is_redacted: bool) {
        self.details.metadata.extend(is_redacted.then(|| ("redacted".into(), true.into())));
    }

    /// Gives these details to a call that was read apart from them.
    pub fn lend(self, call: &mut Reading) {
        let details = &mut call.transcript.details;
        *details = self.details.or(std::mem::take(details));
        call.undated = call.undated.take().or(self.undated).filter(|_| details.started_at.is_none());
    }

    pub fn finish(mut self) -> Result<Reading, FormatError> {
        if self.is_empty() {
            return Err(FormatError::from(Problem::NoWords).in_format(self.format));
        }
        if let Some(stamp) = self.timeline.first_stamp() {
            self.begin_at(&stamp);
        }
        self.timeline.settle(&mut self.pieces, self.details.started_at);
        let turns = turns::join(self.pieces, &self.voices.identities())?;
        let undated = self.undated.filter(|_| self.details.started_at.is_none());
        Ok(Reading { format: self.format, transcript: Transcript { details: self.details, turns }, undated })
    }

    fn begin_at(&mut self, stamp: &Stamp) {
        match stamp.settle(self.options) {
            _ if self.details.started_at.is_some() => {}
            // What programs write for no time at all.
            Ok(time) if time.instant().as_second() < 86_400 => {}
            // Machines log in UTC, wherever the caller is.
            Ok(time) if time.offset().is_zero() => self.details.started_at = Some(self.options.local(time.instant())),
            Ok(time) => self.details.started_at = Some(time),
            Err(problem) => self.undated = Some(problem.of("started_at")),
        }
    }

    fn admit(&mut self, text: &str) -> Result<String, Problem> {
        let text = text.trim_matches(is_space);
        self.bytes += text.len();
        if self.bytes > MAX_TEXT_BYTES {
            return Err(TOO_MUCH_TEXT);
        }
        Ok(if text.is_ascii() { tidy(text).into() } else { tidy(text).nfc().collect() })
    }
}
