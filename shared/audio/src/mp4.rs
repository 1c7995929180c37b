//! Finds an MP4 file's index, and moves it ahead of the sound so that ffmpeg can read the file from a pipe.

use std::{
    io::{self, Cursor, Read},
    ops::Range,
};

use crate::{AudioError, source::Excerpt};

/// Twelve hours of the shortest packets take a tenth of this.
const MAX_INDEX_LEN: u64 = 128 << 20;
const HEADER_LEN: usize = 8;
/// Where the sound's offsets are, below `moov`.
const PATH_TO_OFFSETS: [&[u8; 4]; 4] = [b"trak", b"mdia", b"minf", b"stbl"];

/// What the outermost boxes show.
pub(crate) struct Outline {
    /// Where the `moov` box lies.
    pub index: Option<Range<u64>>,
    /// A box claims to run past the end of the file.
    pub is_cut_short: bool,
    /// That box holds sound, or lists some, and is no stray tag.
    pub lacks_sound: bool,
}

pub(crate) fn outline(file: &Excerpt) -> io::Result<Outline> {
    let (mut index, mut start, mut lacks_sound) = (None, 0_u64, false);
    while let Some((name, len)) = name_and_len(&file.peek(start, 2 * HEADER_LEN as u64)?) {
        let bounds = start..start.saturating_add(len);
        start = bounds.end;
        lacks_sound = matches!(&name, b"mdat" | b"moof") && bounds.end > file.len();
        if &name == b"moov" && bounds.end <= file.len() {
            index = Some(bounds);
        }
    }
    Ok(Outline { index, is_cut_short: start > file.len(), lacks_sound })
}

pub(crate) fn index_first(file: Excerpt) -> Result<Box<dyn Read + Send>, AudioError> {
    let malformed = || AudioError::Malformed("MP4");
    let (_, type_len) = name_and_len(&file.peek(0, 2 * HEADER_LEN as u64)?).ok_or_else(malformed)?;
    let at = outline(&file)?.index.filter(|at| at.start >= type_len && at.end - at.start <= MAX_INDEX_LEN);
    let at = at.ok_or_else(malformed)?;
    let mut moov = file.peek(at.start, at.end - at.start)?;
    let moved = |offset| if offset < at.start { offset + (at.end - at.start) } else { offset };
    move_offsets(&mut moov[HEADER_LEN..], &PATH_TO_OFFSETS, &moved).ok_or_else(malformed)?;
    let (head, between) = (file.part(0, type_len), file.part(type_len, at.start - type_len));
    Ok(Box::new(head.chain(Cursor::new(moov)).chain(between).chain(file.after(at.end))))
}

fn name_and_len(bytes: &[u8]) -> Option<([u8; 4], u64)> {
    let len = match number(bytes.get(..4)?) {
        1 => number(bytes.get(HEADER_LEN..2 * HEADER_LEN)?),
        len => len,
    };
    Some((bytes.get(4..HEADER_LEN)?.try_into().ok()?, len)).filter(|_| len >= HEADER_LEN as u64)
}

fn number(big_endian: &[u8]) -> u64 {
    big_endian.iter().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

fn move_offsets(mut boxes: &mut [u8], path: &[&[u8; 4]], moved: &impl Fn(u64) -> u64) -> Option<()> {
    while let Some((name, len)) = name_and_len(boxes) {
        let body = &mut boxes.split_off_mut(..usize::try_from(len).ok()?)?[HEADER_LEN..];
        match (&name, path) {
            (name, [next, rest @ ..]) if name == *next => move_offsets(body, rest, moved)?,
            (b"stco" | b"co64", []) => {
                let width = if &name == b"stco" { 4 } else { 8 };
                // After a version and a count.
                for offset in body.get_mut(8..)?.chunks_exact_mut(width) {
                    offset.copy_from_slice(&moved(number(offset)).to_be_bytes()[8 - width..]);
                }
            }
            _ => {}
        }
    }
    Some(())
}
