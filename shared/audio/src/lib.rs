//! Streamed decoding and voice detection: a WAV or MP3 file in, the speech in it out, in bounded memory.

mod activity;
mod channels;
mod cutter;
mod error;
mod format;
mod mp3;
mod piece;
mod recording;
mod redact;
mod resample;
mod tones;
mod wav;

pub use cutter::pieces;
pub use error::AudioError;
pub use format::is_audio;
pub use piece::{Clip, Piece};
pub use recording::{AudioInfo, MAX_HOURS, inspect};
pub use redact::{Redacted, Redaction};

/// Samples a second in every [`Clip`], whatever the file's rate.
pub const SAMPLE_RATE: usize = 16_000;

const fn samples_in(milliseconds: usize) -> usize {
    milliseconds * (SAMPLE_RATE / 1000)
}
