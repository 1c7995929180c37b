//! From a file of any format to packets of coded sound, and a decoder for them.

use std::io::Read;

use symphonia::core::packet::Packet;

use crate::{
    AudioError,
    codec::Decoder,
    container,
    format::{Container, Format, HEAD_LEN},
    length::Promised,
    source::Excerpt,
    wav,
};

const MAX_TAGS: usize = 8;
const TAG_HEADER_LEN: usize = 10;

pub(crate) trait Packets: Send {
    /// Its `dur` counts the decoder's frames.
    fn next(&mut self) -> Result<Option<Packet>, AudioError>;
}

pub(crate) struct Stream {
    pub packets: Box<dyn Packets>,
    pub decoder: Decoder,
}

/// Sound that only ffmpeg decodes.
pub(crate) struct Foreign {
    /// Of the format, for people.
    pub name: String,
    pub demuxer: &'static str,
    /// In an order that needs no seeking.
    pub bytes: Box<dyn Read + Send>,
}

/// A file whose header has been read.
pub(crate) struct Opened {
    /// As the header has it, which may be wrong.
    pub seconds: Option<f64>,
    pub promised: Promised,
    pub sound: Sound,
}

pub(crate) enum Sound {
    Native(Stream),
    Foreign(Foreign),
}

pub(crate) fn open(mut file: Excerpt) -> Result<Opened, AudioError> {
    for tags in 0..MAX_TAGS {
        let head = file.peek(0, HEAD_LEN as u64)?;
        match Format::of(&head) {
            Some(Format::Tagged) => file = file.after(tag_len(&head).ok_or(AudioError::TruncatedHeader)?),
            Some(Format::Wav) => return wav::open(&file),
            Some(Format::Container(container)) => return container::open(container, file),
            Some(Format::Foreign(names)) => {
                let foreign = Foreign { name: names.common.into(), demuxer: names.demuxer, bytes: Box::new(file) };
                return Ok(Opened { seconds: None, promised: Promised::Nothing, sound: Sound::Foreign(foreign) });
            }
            None if tags > 0 => break, // Padding may follow a tag.
            None if head.is_empty() => return Err(AudioError::Empty),
            None => return Err(AudioError::NotAudio),
        }
    }
    container::open(Container::Mp3, file)
}

fn tag_len(head: &[u8]) -> Option<u64> {
    let body = head.get(6..TAG_HEADER_LEN)?.iter().fold(0, |len, byte| len << 7 | u64::from(byte & 0x7f));
    Some(TAG_HEADER_LEN as u64 + body)
}
