//! From a pattern's text to its pieces.

use std::ops::RangeInclusive;

use super::{Class, Meaning, PatternError, Piece};
use crate::{
    details::{Detail, rank},
    limits::MAX_NAME_CHARS,
};

const MAX_CHARS: usize = 256;

pub(super) fn parse(pattern: &str) -> Result<Vec<Piece>, PatternError> {
    if pattern.chars().nth(MAX_CHARS).is_some() {
        return Err(PatternError::TooLong(MAX_CHARS));
    }
    let (mut pieces, mut rest) = (Vec::new(), pattern.trim_start_matches("./").trim_start_matches("**/"));
    while let Some(first) = rest.chars().next() {
        rest = &rest[first.len_utf8()..];
        match first {
            '{' | '}' if rest.starts_with(first) => {
                pieces.push(literal(first));
                rest = &rest[1..];
            }
            '{' => {
                let (inside, after) = rest.split_once('}').ok_or(PatternError::Brace)?;
                field(inside, &mut pieces)?;
                rest = after;
            }
            '}' => return Err(PatternError::Brace),
            '*' if rest.is_empty() && pattern.ends_with(".*") => {
                pieces.push(piece(Class::Extension, 1..=MAX_NAME_CHARS, Meaning::Nothing));
            }
            '*' => pieces.push(piece(Class::Any, 0..=MAX_NAME_CHARS, Meaning::Nothing)),
            '\\' => pieces.push(literal('/')),
            _ => pieces.push(literal(first)),
        }
    }
    check(&pieces).map(|()| pieces)
}

fn field(inside: &str, pieces: &mut Vec<Piece>) -> Result<(), PatternError> {
    let (name, format) = inside.split_once(':').map_or((inside, None), |(name, format)| (name, Some(format)));
    if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || c == '_') {
        return Err(PatternError::Name);
    }
    let meaning = match (Detail::ALL.into_iter().find(|detail| rank(detail.names(), name).is_some()), format) {
        (Some(Detail::StartedAt), Some(format)) => return time(format, pieces),
        (_, Some(_)) => return Err(PatternError::Format),
        (Some(detail), None) => Meaning::Detail(detail),
        (None, None) => Meaning::Metadata(name.into()),
    };
    if pieces.iter().any(|piece| piece.meaning == meaning) {
        return Err(PatternError::Repeated(name.into()));
    }
    pieces.push(piece(Class::Any, 1..=MAX_NAME_CHARS, meaning));
    Ok(())
}

fn time(format: &str, pieces: &mut Vec<Piece>) -> Result<(), PatternError> {
    let format = format.replace("%F", "%Y-%m-%d").replace("%T", "%H:%M:%S");
    let mut chars = format.chars();
    while let Some(next) = chars.next() {
        if next != '%' {
            pieces.push(literal(next));
            continue;
        }
        let specifier = chars.next().ok_or(PatternError::Specifier)?;
        let (class, length) = match specifier {
            'Y' => (Class::Digits, 4..=4),
            'y' | 'm' | 'd' | 'H' | 'I' | 'M' | 'S' => (Class::Digits, 2..=2),
            'j' => (Class::Digits, 3..=3),
            'f' => (Class::Digits, 1..=9),
            's' => (Class::Digits, 9..=10),
            'p' => (Class::Letters, 2..=2),
            'b' => (Class::Letters, 3..=3),
            'B' => (Class::Letters, 3..=9),
            'z' => (Class::Offset, 1..=6),
            _ => return Err(PatternError::Specifier),
        };
        // A fraction of a second tells nobody anything.
        pieces.push(piece(class, length, if specifier == 'f' { Meaning::Nothing } else { Meaning::Time(specifier) }));
    }
    if format.ends_with('Z') || format.ends_with("UTC") {
        pieces.push(piece(Class::Letters, 0..=0, Meaning::Utc));
    }
    Ok(())
}

fn check(pieces: &[Piece]) -> Result<(), PatternError> {
    let has = |meaning: Meaning| pieces.iter().any(|piece| piece.meaning == meaning);
    let has_any = |specifiers: &str| specifiers.chars().any(|specifier| has(Meaning::Time(specifier)));
    let has_time = pieces.iter().any(|piece| matches!(piece.meaning, Meaning::Time(_) | Meaning::Utc));
    let has_day = has_any("s") || has_any("Yy") && (has_any("j") || has_any("mbB") && has_any("d"));
    if has_time && has(Meaning::Detail(Detail::StartedAt)) {
        Err(PatternError::Repeated("started_at".into()))
    } else if has_time && (!has_day || has_any("I") != has_any("p")) {
        Err(PatternError::PartOfTime)
    } else if pieces.windows(2).any(|pair| pair.iter().all(|piece| piece.class == Class::Any)) {
        Err(PatternError::Touching)
    } else if pieces.iter().all(|piece| piece.meaning == Meaning::Nothing) {
        Err(PatternError::NoField)
    } else {
        Ok(())
    }
}

fn literal(c: char) -> Piece {
    piece(Class::Literal(c), 1..=1, Meaning::Nothing)
}

fn piece(class: Class, length: RangeInclusive<usize>, meaning: Meaning) -> Piece {
    Piece { class, length, meaning }
}
