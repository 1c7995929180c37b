use std::io;

use crate::recording::{MAX_BYTES, MAX_HOURS, SAMPLE_RATES};

#[derive(Debug, thiserror::Error)]
pub enum AudioError {
    #[error("the recording is empty; check that it was saved and copied in full")]
    Empty,
    #[error("the recording is truncated: it ends before its sound begins; copy it again")]
    TruncatedHeader,
    #[error("the recording is damaged: {0}; copy or export it again")]
    Damaged(&'static str),
    #[error("the recording is damaged: it is not well-formed {0}; copy or export it again")]
    Malformed(&'static str),
    #[error("this is not a recording in a known format; convert it to WAV")]
    NotAudio,
    #[error("{0} is read through ffmpeg, which is not on the PATH; install it, or convert the recording to PCM WAV")]
    NeedsFfmpeg(String),
    #[error("ffmpeg cannot decode this {0}; check that it plays and has one audio track, or convert it to PCM WAV")]
    FfmpegFailed(String),
    #[error("the recording has {0} audio tracks; give it one, with a speaker on each of two channels")]
    Tracks(usize),
    #[error("the recording has {0} channels; give it one, or two with a speaker on each")]
    Channels(usize),
    #[error("the sample rate is {0} Hz; resample it to between {low} and {high} Hz", low = SAMPLE_RATES.start(), high = SAMPLE_RATES.end())]
    SampleRate(u32),
    #[error("the recording is longer than {MAX_HOURS} hours; split it")]
    TooLong,
    #[error("the recording is larger than {} GiB; split or compress it", MAX_BYTES >> 30)]
    TooLarge,
    #[error("cannot read the recording: {0}")]
    Read(#[source] io::Error),
}

/// One of these errors that had to pass through a reader comes out as it went in.
impl From<io::Error> for AudioError {
    fn from(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(Self::Read)
    }
}

impl AudioError {
    pub(crate) fn in_header(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::TruncatedHeader,
            _ => error.into(),
        }
    }
}
