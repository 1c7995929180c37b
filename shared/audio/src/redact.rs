//! A copy of a recording in which only chosen stretches can be heard, as a 16-bit WAV file.

use std::ops::Range;

use crate::{AudioError, SAMPLE_RATE, Source, recording::Recording, resample::Resampler};

const SAMPLE_BYTES: usize = 2;

/// What may be heard, in seconds. Stretches may overlap, in any order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Redaction {
    /// Each with its channel: 1, 2, or `None` for all. Whatever is not here is silenced.
    pub audible: Vec<(Option<u8>, Range<f64>)>,
    /// Silenced on every channel, whatever `audible` says.
    pub secret: Vec<Range<f64>>,
}

/// The copy's samples, a little at a time. They follow [`Self::header`] in its file.
pub struct Redacted {
    /// Gone once it has ended.
    recording: Option<Recording>,
    /// Only for sound that is finer than speech needs.
    resamplers: Option<Vec<Resampler>>,
    gates: Vec<Gate>,
    rate: u32,
    frames: u64,
}

impl Redacted {
    pub const HEADER_BYTES: usize = 44;

    pub fn new(source: impl Source, redaction: &Redaction) -> Result<Self, AudioError> {
        let recording = Recording::open(source)?;
        let rate = recording.sample_rate.min(SAMPLE_RATE as u32);
        let channels = 1..=recording.channels as u8;
        let resamplers = (rate < recording.sample_rate)
            .then(|| channels.clone().map(|_| Resampler::new(recording.sample_rate)).collect())
            .transpose()?;
        let gates = channels.map(|channel| Gate::new(redaction, channel, rate)).collect();
        Ok(Self { recording: Some(recording), resamplers, gates, rate, frames: 0 })
    }

    /// Appends some samples to `bytes`, and says whether there may be more.
    pub fn read_into(&mut self, bytes: &mut Vec<u8>) -> Result<bool, AudioError> {
        let Some(recording) = &mut self.recording else { return Ok(false) };
        let channels = match (recording.next_samples()?, &mut self.resamplers) {
            (Some(channels), None) => channels,
            (Some(channels), Some(resamplers)) => {
                resamplers.iter_mut().zip(channels).map(|(resampler, samples)| resampler.push(samples)).collect()
            }
            (None, resamplers) => {
                self.recording = None;
                resamplers.iter_mut().flatten().map(Resampler::finish).collect()
            }
        };
        for at in 0..channels.iter().map(Vec::len).min().unwrap_or(0) {
            for (gate, samples) in self.gates.iter_mut().zip(&channels) {
                let sample = if gate.is_open_at(self.frames) { (samples[at] * 32768.0).round() as i16 } else { 0 };
                bytes.extend(sample.to_le_bytes());
            }
            self.frames += 1;
        }
        Ok(self.recording.is_some())
    }

    /// Of what has been read so far.
    pub fn milliseconds(&self) -> u64 {
        self.frames * 1000 / u64::from(self.rate)
    }

    /// For what has been read so far. The longest recording makes 2.8 GB, which fits its fields.
    pub fn header(&self) -> Vec<u8> {
        let frame_bytes = (self.gates.len() * SAMPLE_BYTES) as u32;
        let data_bytes = self.frames as u32 * frame_bytes;
        let [riff_bytes, rate, byte_rate, data_bytes] =
            [data_bytes + Self::HEADER_BYTES as u32 - 8, self.rate, self.rate * frame_bytes, data_bytes]
                .map(u32::to_le_bytes);
        let [pcm, channels, alignment, bits] =
            [1, self.gates.len() as u16, frame_bytes as u16, 8 * SAMPLE_BYTES as u16].map(u16::to_le_bytes);
        let format = [&pcm[..], &channels, &rate, &byte_rate, &alignment, &bits].concat();
        [&b"RIFF"[..], &riff_bytes, b"WAVEfmt \x10\0\0\0", &format, b"data", &data_bytes].concat()
    }
}

/// Says of one channel's frames, in order, whether each may be heard.
struct Gate {
    audible: Stretches,
    secret: Stretches,
}

impl Gate {
    fn new(redaction: &Redaction, channel: u8, rate: u32) -> Self {
        let audible = redaction.audible.iter().filter(|(on, _)| on.is_none_or(|on| on == channel));
        Self {
            audible: Stretches::new(audible.map(|(_, seconds)| seconds), rate),
            secret: Stretches::new(&redaction.secret, rate),
        }
    }

    fn is_open_at(&mut self, frame: u64) -> bool {
        self.audible.cover(frame) && !self.secret.cover(frame)
    }
}

/// Frames, the stretch that starts first standing last.
struct Stretches(Vec<Range<u64>>);

impl Stretches {
    fn new<'a>(seconds: impl IntoIterator<Item = &'a Range<f64>>, rate: u32) -> Self {
        let frame = |second: f64| (second * f64::from(rate)) as u64;
        let mut frames: Vec<_> = seconds.into_iter().map(|seconds| frame(seconds.start)..frame(seconds.end)).collect();
        frames.sort_by_key(|frames| std::cmp::Reverse(frames.start));
        Self(frames)
    }

    /// `frame` must not go back.
    fn cover(&mut self, frame: u64) -> bool {
        while self.0.pop_if(|frames| frames.end <= frame).is_some() {}
        self.0.last().is_some_and(|frames| frames.start <= frame)
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, option, prelude::*, test_runner::RngSeed};

    use super::*;

    fn stretch() -> impl Strategy<Value = Range<f64>> {
        (-5..60i8, 0..20i8).prop_map(|(start, length)| f64::from(start)..f64::from(start + length))
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_frame_is_heard_only_if_audible_and_not_secret(
            audible in vec((option::of(1..=2u8), stretch()), 0..8),
            secret in vec(stretch(), 0..5),
        ) {
            let redaction = Redaction { audible, secret };
            let mut gate = Gate::new(&redaction, 1, 1);
            for frame in 0..80u8 {
                let covers = |seconds: &Range<f64>| seconds.contains(&f64::from(frame));
                let is_audible = redaction.audible.iter().any(|(on, seconds)| *on != Some(2) && covers(seconds));
                prop_assert_eq!(gate.is_open_at(frame.into()), is_audible && !redaction.secret.iter().any(covers));
            }
        }
    }
}
