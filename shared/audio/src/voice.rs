//! What a voice sounds like, in a few numbers: the shape of its spectrum, which the line shapes too, and its pitch.

use std::{array, f32::consts::PI, ops::AddAssign, sync::Arc};

use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};
use serde::{Deserialize, Serialize};

use crate::{SAMPLE_RATE, samples_in, tones::hann};

/// Mel-frequency cepstral coefficients.
pub const TIMBRES: usize = 20;
const BANDS: usize = 24;
const TELEPHONE_HERTZ: [f32; 2] = [100.0, 3800.0];
const WINDOW: usize = samples_in(40);
const HOP: usize = samples_in(10);
/// Enough beyond the window that the longest period does not wrap around.
const SIZE: usize = 1024;
/// From 400 Hz down to 67.
const PERIODS: std::ops::Range<usize> = 40..240;
/// Two periods repeat as well as one, so an octave lower has to be this much better.
const OCTAVE_COST: f32 = 0.05;
const VOICED: f32 = 0.6;
/// Frames more than 25 dB below the loudest are pauses.
const SPOKEN_SHARE: f32 = 0.003;

pub type Timbre = [f32; TIMBRES];

/// The average of a stretch of speech.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Voice {
    /// How much speech it is taken from.
    pub seconds: f32,
    pub timbre: Timbre,
    /// The logarithm of its median, if enough is voiced.
    pub pitch: Option<f32>,
}

/// How timbre varies from moment to moment within one voice: the part that is due to what is said, not who says it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Variation {
    frames: u64,
    scatter: [Timbre; TIMBRES],
}

impl Variation {
    pub fn covariance(&self) -> [Timbre; TIMBRES] {
        self.scatter.map(|row| row.map(|sum| sum / self.frames.max(1) as f32))
    }
}

impl AddAssign for Variation {
    fn add_assign(&mut self, other: Self) {
        self.frames += other.frames;
        self.scatter.iter_mut().flatten().zip(other.scatter.as_flattened()).for_each(|(sum, more)| *sum += more);
    }
}

struct Frame {
    power: f32,
    timbre: Timbre,
    pitch: Option<f32>,
}

pub struct VoiceMeter {
    forward: Arc<dyn RealToComplex<f32>>,
    inverse: Arc<dyn ComplexToReal<f32>>,
    window: Vec<f32>,
    /// The window's own autocorrelation, which a sound's is divided by.
    taper: Vec<f32>,
    /// In bins: each band rises from one, peaks at the next and falls to the third.
    edges: [f32; BANDS + 2],
    cosines: [[f32; BANDS]; TIMBRES],
}

impl Default for VoiceMeter {
    fn default() -> Self {
        let (mut planner, window) = (RealFftPlanner::new(), hann(WINDOW));
        let [low, high] = TELEPHONE_HERTZ.map(|hertz| 700.0 + hertz);
        let hertz = |edge: usize| low * (high / low).powf(edge as f32 / (BANDS + 1) as f32) - 700.0;
        let cosine = |order: usize, band: usize| (PI * order as f32 * (band as f32 + 0.5) / BANDS as f32).cos();
        Self {
            forward: planner.plan_fft_forward(SIZE),
            inverse: planner.plan_fft_inverse(SIZE),
            taper: (0..PERIODS.end).map(|lag| dot(&window, &window[lag..])).collect(),
            window,
            edges: array::from_fn(|edge| hertz(edge) * SIZE as f32 / SAMPLE_RATE as f32),
            cosines: array::from_fn(|order| array::from_fn(|band| cosine(order, band))),
        }
    }
}

impl VoiceMeter {
    /// The voice in `speech`, whose variation is added to `variation`.
    pub fn measure(&self, speech: &[i16], variation: &mut Variation) -> Voice {
        let mut frames: Vec<Frame> = speech.windows(WINDOW).step_by(HOP).map(|sound| self.frame(sound)).collect();
        let loudest = frames.iter().map(|frame| frame.power).fold(0.0, f32::max);
        frames.retain(|frame| frame.power > loudest * SPOKEN_SHARE);

        let count = frames.len().max(1) as f32;
        let timbre: Timbre = array::from_fn(|at| frames.iter().map(|frame| frame.timbre[at]).sum::<f32>() / count);
        for frame in &frames {
            let off: Timbre = array::from_fn(|at| frame.timbre[at] - timbre[at]);
            *variation += Variation { frames: 1, scatter: off.map(|row| off.map(|column| row * column)) };
        }
        let mut pitches: Vec<f32> = frames.iter().filter_map(|frame| frame.pitch).collect();
        pitches.sort_by(f32::total_cmp);
        let pitch = (pitches.len() > 2).then(|| pitches[pitches.len() / 2].ln());
        Voice { seconds: (frames.len() * HOP) as f32 / SAMPLE_RATE as f32, timbre, pitch }
    }

    fn frame(&self, sound: &[i16]) -> Frame {
        const SIZED: &str = "the buffers have the planned size";
        let (mut samples, mut spectrum) = (self.forward.make_input_vec(), self.forward.make_output_vec());
        let mean = sound.iter().map(|&sample| f32::from(sample)).sum::<f32>() / WINDOW as f32;
        for ((slot, &sample), weight) in samples.iter_mut().zip(sound).zip(&self.window) {
            *slot = (f32::from(sample) - mean) / 32768.0 * weight;
        }
        self.forward.process(&mut samples, &mut spectrum).expect(SIZED);
        spectrum.iter_mut().for_each(|bin| *bin = bin.norm_sqr().into());

        let bands: [f32; BANDS] = array::from_fn(|band| {
            let [low, peak, high] = [0, 1, 2].map(|edge| self.edges[band + edge]);
            let weight = |bin: f32| ((bin - low) / (peak - low)).min((high - bin) / (high - peak));
            (low.ceil() as usize..=high as usize).map(|bin| spectrum[bin].re * weight(bin as f32)).sum()
        });
        let levels = bands.map(|power| (power + 1e-6).ln());
        let timbre = array::from_fn(|order| dot(&self.cosines[order], &levels));

        self.inverse.process(&mut spectrum, &mut samples).expect(SIZED);
        let likeness = |period: usize| samples[period] / samples[0] * self.taper[0] / self.taper[period];
        let merits = PERIODS.map(|period| (period, likeness(period) - OCTAVE_COST * (period as f32).log2()));
        let period = merits.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(period, _)| period);
        let pitch = period.filter(|&period| likeness(period) > VOICED).map(|period| SAMPLE_RATE as f32 / period as f32);
        Frame { power: bands.iter().sum(), timbre, pitch }
    }
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_buzz_has_its_pitch_and_silence_has_none() {
        let measure = |sound: Vec<i16>| VoiceMeter::default().measure(&sound, &mut Variation::default());
        for period in [50, 80, 160] {
            let voice = measure((0..SAMPLE_RATE).map(|at| (at % period * 100) as i16).collect());
            assert_eq!(voice.pitch.unwrap().exp().round() as usize, SAMPLE_RATE / period);
        }
        assert_eq!([measure(vec![0; SAMPLE_RATE]), measure(vec![9; 5])], [Voice::default(), Voice::default()]);
    }
}
