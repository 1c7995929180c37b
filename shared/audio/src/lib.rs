//! Streamed decoding and voice detection: a recording in, the speech in it out, in bounded memory.

mod activity;
mod channels;
mod codec;
mod container;
mod cutter;
mod error;
mod ffmpeg;
mod format;
mod keypad;
mod length;
mod mp4;
mod piece;
mod recording;
mod redact;
mod resample;
mod source;
mod stream;
mod tones;
mod voice;
mod wav;

pub use cutter::pieces;
pub use error::AudioError;
pub use format::is_audio;
pub use keypad::keypad_tones;
pub use piece::{Clip, Piece};
pub use recording::{AudioInfo, MAX_BYTES, inspect, stated_seconds};
pub use redact::{Redacted, Redaction};
pub use source::Source;
pub use tones::{hann, plan_fft};
pub use voice::{TIMBRES, Timbre, Variation, Voice, VoiceMeter};

/// Samples a second in every [`Clip`], whatever the file's rate.
pub const SAMPLE_RATE: usize = 16_000;

const fn samples_in(milliseconds: usize) -> usize {
    milliseconds * (SAMPLE_RATE / 1000)
}
