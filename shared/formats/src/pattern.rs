//! What a file's name says of its call, by a pattern such as `{customer}/{started_at:%Y%m%d_%H%M%S}_{agent}.wav`.

mod fit;
mod syntax;

use std::{ops::RangeInclusive, str::FromStr};

use callmem_domain::{Details, ReadOptions};
use jiff::fmt::strtime::BrokenDownTime;

use crate::{FormatError, details::Detail, error::Problem};

/// Longer than any file system's name or bucket's key, for as many folders as a pattern names.
const MAX_PATH_CHARS: usize = 1024;

/// Describes the end of a path: a file's name, and as many of its folders as the pattern has.
#[derive(Clone, Debug)]
pub struct Pattern {
    pieces: Vec<Piece>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PatternError {
    #[error("a pattern can be at most {0} characters")]
    TooLong(usize),
    #[error("a brace is not paired; write {{{{ or }}}} for one that is part of the name")]
    Brace,
    #[error("a field is named in letters, digits and _, as in {{customer}}")]
    Name,
    #[error("{{{0}}} is there twice")]
    Repeated(String),
    #[error("only started_at takes a format, as in {{started_at:%Y%m%d}}")]
    Format,
    #[error("a time's format is made of %Y %y %m %b %B %d %j %H %I %p %M %S %f %F %T %s and %z")]
    Specifier,
    #[error("started_at needs a year, a month and a day, or %s; and %I needs %p")]
    PartOfTime,
    #[error("two fields or stars touch, so nothing says where the first ends")]
    Touching,
    #[error("the pattern has no field, such as {{customer}}")]
    NoField,
}

/// A run of characters of one class.
#[derive(Clone, Debug)]
struct Piece {
    class: Class,
    length: RangeInclusive<usize>,
    meaning: Meaning,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Class {
    /// In either case, as `.WAV` is `.wav`.
    Literal(char),
    Digits,
    Letters,
    Offset,
    Extension,
    /// Anything within a name.
    Any,
}

#[derive(Clone, PartialEq, Eq, Debug)]
enum Meaning {
    Nothing,
    Detail(Detail),
    Metadata(String),
    /// A part of the start, by the letter of its `strftime` specifier.
    Time(char),
    /// The `Z` or `UTC` in a time's format.
    Utc,
}

impl FromStr for Pattern {
    type Err = PatternError;

    fn from_str(pattern: &str) -> Result<Self, Self::Err> {
        syntax::parse(pattern).map(|pieces| Self { pieces })
    }
}

impl Pattern {
    /// Whether it gives a time that says nothing of its zone.
    pub fn needs_timezone(&self) -> bool {
        let has = |wanted: fn(&Meaning) -> bool| self.pieces.iter().any(|piece| wanted(&piece.meaning));
        has(|it| matches!(it, Meaning::Time(_))) && !has(|it| matches!(it, Meaning::Time('z' | 's') | Meaning::Utc))
    }

    /// `path` has `/` between its folders. One that fits in two ways is refused, as either could be somebody else.
    pub fn read(&self, path: &str, options: &ReadOptions) -> Result<Details, FormatError> {
        let folders = self.pieces.iter().filter(|piece| piece.class == Class::Literal('/')).count();
        let end = path.rmatch_indices('/').nth(folders).map_or(path, |(at, _)| &path[at + 1..]);
        let end = Vec::from_iter(end.chars().take(MAX_PATH_CHARS + 1));
        let ways = (end.len() <= MAX_PATH_CHARS).then(|| fit::extremes(&self.pieces, &end)).flatten();
        let [fields, otherwise] = ways.ok_or(Problem::Misfit)?.map(|way| {
            let all = self.pieces.iter().map(|piece| &piece.meaning).zip(way);
            Vec::from_iter(all.filter(|(meaning, _)| **meaning != Meaning::Nothing))
        });
        if fields != otherwise {
            return Err(Problem::FitsTwice.into());
        }

        let (mut details, mut format, mut time) = (Details::default(), String::new(), String::new());
        for (meaning, text) in fields {
            let text = String::from_iter(text);
            let (specifier, text) = match meaning {
                Meaning::Time('z') if text.eq_ignore_ascii_case("z") => ('z', "+0000".into()),
                Meaning::Time('z') => ('z', format!("{:0<5}", text.replace(':', ""))),
                Meaning::Time(specifier) => (*specifier, text),
                Meaning::Utc => ('z', "+0000".into()),
                Meaning::Detail(detail) => {
                    detail.set(&mut details, &text, options)?;
                    continue;
                }
                Meaning::Metadata(key) => {
                    details.metadata.insert(key.clone(), text.into());
                    continue;
                }
                Meaning::Nothing => continue,
            };
            format.extend(['%', specifier, '|']);
            time.extend([&text, "|"]);
        }
        if !format.is_empty() {
            let spelled = spell(&format, &time).map_err(|_| Problem::NotTime.of("started_at"))?;
            details.started_at = Some(match spelled {
                Spelled::Instant(instant) => options.local(instant),
                Spelled::Written(text) => crate::read_time(&text, options)?,
            });
        }
        Ok(details)
    }
}

enum Spelled {
    /// By a machine's clock, which says nothing of the caller's.
    Instant(jiff::Timestamp),
    Written(String),
}

fn spell(format: &str, text: &str) -> Result<Spelled, jiff::Error> {
    let time = BrokenDownTime::parse(format, text)?;
    Ok(match time.offset() {
        _ if format.contains("%s") => Spelled::Instant(time.to_timestamp()?),
        Some(offset) if offset.is_zero() => Spelled::Instant(time.to_timestamp()?),
        Some(offset) => Spelled::Written(time.to_timestamp()?.display_with_offset(offset).to_string()),
        None => Spelled::Written(time.to_datetime()?.to_string()),
    })
}
