//! An open file of any supported format, held to the limits.

use std::{
    ops::RangeInclusive,
    panic::{self, AssertUnwindSafe},
};

use crate::{
    AudioError, Source, ffmpeg,
    length::Promised,
    source::Excerpt,
    stream::{self, Opened, Sound, Stream},
};

/// The longest recording that is accepted.
pub(crate) const MAX_HOURS: u64 = 12;
/// The largest.
pub const MAX_BYTES: u64 = 4 << 30;
pub(crate) const SAMPLE_RATES: RangeInclusive<u32> = 8_000..=192_000;
/// Frames that do not decode become silence. A cut or a join spoils a few; more would hide lost words.
const MAX_SPOILT_SECONDS: f64 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AudioInfo {
    pub channels: usize,
    pub sample_rate: u32,
    pub seconds: f64,
    /// The file itself shows that there was more.
    pub is_cut_short: bool,
}

/// Checks a whole recording, without decoding its sound unless it needs ffmpeg.
pub fn inspect(source: impl Source) -> Result<AudioInfo, AudioError> {
    let mut recording = Recording::open(source)?;
    while let Some(packet) = guarded(|| recording.stream.packets.next())? {
        recording.count(packet.dur.get())?;
    }
    recording.check_not_empty()?;
    let Recording { channels, sample_rate, frames, promised, .. } = recording;
    let seconds = recording.seconds(frames);
    Ok(AudioInfo { channels, sample_rate, seconds, is_cut_short: promised.exceeds(seconds) })
}

/// How long a recording is by its header and size, which is quick to learn and usually right. `None` if the header does
/// not say, or only ffmpeg reads it.
pub fn stated_seconds(source: impl Source) -> Result<Option<f64>, AudioError> {
    Ok(read_header(source)?.seconds)
}

fn read_header(source: impl Source) -> Result<Opened, AudioError> {
    let file = Excerpt::whole(source)?;
    if file.len() > MAX_BYTES {
        return Err(AudioError::TooLarge);
    }
    guarded(|| stream::open(file))
}

pub(crate) fn check_shape(channels: usize, sample_rate: u32) -> Result<(), AudioError> {
    match channels {
        1 | 2 if SAMPLE_RATES.contains(&sample_rate) => Ok(()),
        1 | 2 => Err(AudioError::SampleRate(sample_rate)),
        _ => Err(AudioError::Channels(channels)),
    }
}

/// The libraries that parse and decode are not proof against every damaged file.
fn guarded<T>(read: impl FnOnce() -> Result<T, AudioError>) -> Result<T, AudioError> {
    panic::catch_unwind(AssertUnwindSafe(read)).unwrap_or(Err(AudioError::Damaged("its decoder gave up on it")))
}

pub(crate) struct Recording {
    pub channels: usize,
    pub sample_rate: u32,
    stream: Stream,
    promised: Promised,
    frames: u64,
    frames_spoilt: u64,
}

impl Recording {
    pub fn open(source: impl Source) -> Result<Self, AudioError> {
        let Opened { promised, sound, .. } = read_header(source)?;
        let stream = match sound {
            Sound::Native(stream) => stream,
            Sound::Foreign(foreign) => ffmpeg::open(foreign)?,
        };
        let (channels, sample_rate) = (stream.decoder.channels, stream.decoder.sample_rate);
        check_shape(channels, sample_rate)?;
        Ok(Self { channels, sample_rate, stream, promised, frames: 0, frames_spoilt: 0 })
    }

    /// The next samples of each channel, between -1 and 1.
    pub fn next_samples(&mut self) -> Result<Option<Vec<Vec<f32>>>, AudioError> {
        let Some(packet) = guarded(|| self.stream.packets.next())? else {
            return self.check_not_empty().map(|()| None);
        };
        let mut samples = match guarded(|| Ok(self.stream.decoder.decode(&packet)))? {
            Some(samples) => samples,
            None => self.silence(packet.dur.get())?,
        };
        self.count(samples[0].len() as u64)?;
        for sample in samples.iter_mut().flatten() {
            *sample = if sample.is_nan() { 0.0 } else { sample.clamp(-1.0, 1.0) };
        }
        Ok(Some(samples))
    }

    fn silence(&mut self, frames: u64) -> Result<Vec<Vec<f32>>, AudioError> {
        self.frames_spoilt = self.frames_spoilt.saturating_add(frames);
        if self.seconds(self.frames_spoilt) > MAX_SPOILT_SECONDS {
            return Err(AudioError::Damaged("more than a second of its sound cannot be decoded"));
        }
        Ok(vec![vec![0.0; frames as usize]; self.channels])
    }

    fn count(&mut self, frames: u64) -> Result<(), AudioError> {
        self.frames = self.frames.saturating_add(frames);
        if self.frames > MAX_HOURS * 3600 * u64::from(self.sample_rate) { Err(AudioError::TooLong) } else { Ok(()) }
    }

    fn check_not_empty(&self) -> Result<(), AudioError> {
        if self.frames == 0 { Err(AudioError::Empty) } else { Ok(()) }
    }

    fn seconds(&self, frames: u64) -> f64 {
        frames as f64 / f64::from(self.sample_rate)
    }
}
