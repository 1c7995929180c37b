//! Tells ringing, keypad tones and hum from speech. The voice detector takes some of them for vowels, and a
//! recogniser then invents words for them.

use std::{f32::consts::TAU, sync::Arc};

use realfft::{RealFftPlanner, RealToComplex};

const SIZE: usize = 512;
/// Telephone signals are one or two pure tones, which spread over this many bins on either side.
const TONES: usize = 2;
const SPREAD: usize = 2;
const PURE_SHARE: f32 = 0.97;
/// Frames fainter than this share of the loudest are the line, not the sound being judged.
const AUDIBLE_SHARE: f32 = 0.001;
/// This many frames in a row of anything else may be a syllable, however long the tone beside it.
const SYLLABLE: usize = 3;

/// The weights that fade a frame in and out before its spectrum is taken.
pub fn hann(len: usize) -> Vec<f32> {
    (0..len).map(|at| 0.5 - 0.5 * (TAU * at as f32 / len as f32).cos()).collect()
}

/// Never inlined, since a crate that makes a plan itself compiles every transform again.
#[inline(never)]
pub fn plan_fft(len: usize) -> Arc<dyn RealToComplex<f32>> {
    RealFftPlanner::new().plan_fft_forward(len)
}

pub(crate) struct ToneDetector {
    fft: Arc<dyn RealToComplex<f32>>,
    window: Vec<f32>,
}

impl ToneDetector {
    pub fn new() -> Self {
        Self { fft: plan_fft(SIZE), window: hann(SIZE) }
    }

    /// Whether `sound` holds only pure tones and the clicks that begin and end them.
    pub fn is_tone(&self, sound: &[i16]) -> bool {
        let frames: Vec<(f32, f32)> = sound.chunks_exact(SIZE).map(|frame| self.power_and_purity(frame)).collect();
        let loudest = frames.iter().map(|(power, _)| *power).fold(0.0, f32::max);
        let is_rich = |&(power, purity): &(f32, f32)| power >= loudest * AUDIBLE_SHARE && purity < PURE_SHARE;
        !frames.windows(SYLLABLE).any(|run| run.iter().all(is_rich))
    }

    fn power_and_purity(&self, frame: &[i16]) -> (f32, f32) {
        let mut input: Vec<f32> = frame.iter().zip(&self.window).map(|(&x, weight)| f32::from(x) * weight).collect();
        let mut spectrum = self.fft.make_output_vec();
        self.fft.process(&mut input, &mut spectrum).expect("the buffers have the planned size");
        // A voice's lowest harmonics can hold nearly all its power; tilting the spectrum lets the others count.
        let mut powers: Vec<f32> =
            spectrum.iter().enumerate().map(|(bin, value)| value.norm_sqr() * bin as f32).collect();
        let total: f32 = powers.iter().sum();
        for _ in 0..TONES {
            let peak = (0..powers.len()).max_by(|&a, &b| powers[a].total_cmp(&powers[b])).unwrap_or(0);
            powers.iter_mut().take(peak + SPREAD + 1).skip(peak.saturating_sub(SPREAD)).for_each(|power| *power = 0.0);
        }
        (total, 1.0 - powers.iter().sum::<f32>() / total.max(f32::MIN_POSITIVE))
    }
}
