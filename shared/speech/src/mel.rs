//! Whisper's log-mel spectrogram.

use std::sync::Arc;

use callmem_audio::{SAMPLE_RATE, hann, plan_fft};
use realfft::RealToComplex;

pub(crate) const BANDS: usize = 80;
/// Samples from one frame to the next.
pub(crate) const HOP: usize = 160;
const SIZE: usize = 400;
const FLOOR: f32 = -10.0;
const DYNAMIC_RANGE: f32 = 8.0;

pub(crate) struct Mel {
    fft: Arc<dyn RealToComplex<f32>>,
    window: Vec<f32>,
    /// For each band, the bins that it covers and their weights.
    filters: Vec<Vec<(usize, f32)>>,
}

impl Mel {
    pub fn new() -> Self {
        Self { fft: plan_fft(SIZE), window: hann(SIZE), filters: (0..BANDS).map(filter).collect() }
    }

    /// `[BANDS, frames]`, of `sound` padded with silence.
    pub fn spectrogram(&self, sound: &[i16], frames: usize) -> Vec<f32> {
        let mut mel = vec![FLOOR; BANDS * frames];
        let (mut input, mut spectrum) = (self.fft.make_input_vec(), self.fft.make_output_vec());
        for frame in 0..frames.min((sound.len() + SIZE / 2).div_ceil(HOP)) {
            for (at, (slot, weight)) in input.iter_mut().zip(&self.window).enumerate() {
                // Frames are centred, and the first ones see the sound mirrored.
                let sample = sound.get((frame * HOP + at).abs_diff(SIZE / 2));
                *slot = sample.map_or(0.0, |&sample| f32::from(sample) / 32768.0 * weight);
            }
            self.fft.process(&mut input, &mut spectrum).expect("the buffers have the planned size");
            for (band, filter) in self.filters.iter().enumerate() {
                let power: f32 = filter.iter().map(|&(bin, weight)| spectrum[bin].norm_sqr() * weight).sum();
                mel[band * frames + frame] = power.log10().max(FLOOR);
            }
        }
        let faintest = mel.iter().copied().fold(FLOOR, f32::max) - DYNAMIC_RANGE;
        mel.iter_mut().for_each(|value| *value = (value.max(faintest) + 4.0) / 4.0);
        mel
    }
}

/// A triangle of unit area on Slaney's mel scale: linear up to 1 kHz, which is 15 mels, and logarithmic above.
fn filter(band: usize) -> Vec<(usize, f32)> {
    let log_step = 6.4_f32.ln() / 27.0;
    let top = 15.0 + (SAMPLE_RATE as f32 / 2000.0).ln() / log_step;
    let [low, centre, high] = [band, band + 1, band + 2].map(|edge| match top * edge as f32 / (BANDS + 1) as f32 {
        mels @ ..15.0 => mels * 1000.0 / 15.0,
        mels => 1000.0 * ((mels - 15.0) * log_step).exp(),
    });
    let weight =
        |hertz: f32| ((hertz - low) / (centre - low)).min((high - hertz) / (high - centre)) * 2.0 / (high - low);
    (0..=SIZE / 2)
        .map(|bin| (bin, weight((bin * SAMPLE_RATE / SIZE) as f32)))
        .filter(|(_, weight)| *weight > 0.0)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_the_feature_extractor_of_transformers() {
        let sound: Vec<i16> = (0..1600).map(|at| (at * 7919 % 2001 - 1000) as i16).collect();
        let mel = Mel::new().spectrogram(&sound, 20);
        for (band, frame, expected) in [
            (0, 0, 0.1944),
            (5, 1, -0.1706),
            (17, 4, 0.7258),
            (40, 5, 0.0546),
            (79, 9, 0.0266),
            (30, 11, -0.5917),
            (30, 19, -1.274),
        ] {
            assert!((mel[band * 20 + frame] - expected).abs() < 1e-3, "band {band}, frame {frame}");
        }
    }
}
