//! What the two channels of a recording are to each other.

use crate::activity::{FRAME, Track, frames_in};

/// Lossy coding and a difference in gain leave copies of one signal at least this alike.
const SAME_SOUND: f64 = 0.95;
/// A copy that is 10 dB fainter is an echo.
const SAME_POWER: f64 = 0.1;
/// An echo is at least 15 dB fainter than its source, and rises and falls with it.
const ECHO_POWER: f64 = 0.03;
const ECHO_LIKENESS: f64 = 0.9;
pub(crate) const MAX_ECHO_DELAY: usize = frames_in(320);
/// A steady leak is at least 4 dB fainter than its source, and mostly within 3 dB of its usual gain.
const MAX_LEAK_GAIN: f64 = 0.63;
const LEAK_SPREAD: f64 = 1.41;
/// A frame is all leak if it is less than this much louder than the leak explains.
const LEAK_HEADROOM: f64 = 1.8;
/// A shorter run is a soft sound amid the channel's own speech.
const SHORTEST_LEAK: usize = frames_in(100);
/// The source is judged by its frames within 20 dB of its loudest, and needs a second of them.
const LOUD_SHARE: f64 = 0.1;
const LEAST_LOUD_FRAMES: usize = frames_in(1000);

/// Whether this is mono sound saved as stereo.
pub(crate) fn are_copies(left: &[i16], right: &[i16]) -> bool {
    let [a, b] = [left, right].map(|sound| power(&loudness(sound)));
    correlation(left, right).abs() >= SAME_SOUND && a.min(b) >= SAME_POWER * a.max(b)
}

/// Silences each track where it holds only the other's speaker, leaking across. Otherwise a leak that runs into a
/// channel's own speech would be transcribed with it.
pub(crate) fn mute_leaks(left: &mut Track, right: &mut Track) {
    let [left_levels, right_levels] = [&left, &right].map(|track| loudness(&track.samples));
    for (track, own, other) in [(left, &left_levels, &right_levels), (right, &right_levels, &left_levels)] {
        let Some(Leak { delay, gain }) = Leak::of(other, own) else { continue };
        let is_leak = |at: usize| {
            let source = &other[at.saturating_sub(delay + 2)..(at + 2).saturating_sub(delay).min(other.len())];
            source.iter().any(|level| own[at] < LEAK_HEADROOM * gain * level)
        };
        let frames: Vec<usize> = (0..own.len()).filter(|&at| is_leak(at)).collect();
        for run in frames.chunk_by(|a, b| a + 1 == *b).filter(|run| run.len() >= SHORTEST_LEAK) {
            track.mute(run[0]..run[0] + run.len());
        }
    }
}

struct Leak {
    /// In frames.
    delay: usize,
    gain: f64,
}

impl Leak {
    /// If `sink` follows `source` at one delay and gain, for most of the time that `source` is loud.
    fn of(source: &[f64], sink: &[f64]) -> Option<Self> {
        let at_delay = |delay: usize| {
            // Where the sink is the louder, any leak runs the other way.
            let pairs = source.iter().zip(sink.get(delay..)?).filter(|(source, sink)| source > sink);
            let least = LOUD_SHARE * pairs.clone().map(|(source, _)| *source).fold(0.0, f64::max);
            let mut gains: Vec<f64> =
                pairs.filter(|(source, _)| **source > least).map(|(source, sink)| sink / source).collect();
            gains.sort_by(f64::total_cmp);
            let gain = *gains.get(gains.len() / 2).filter(|_| gains.len() >= LEAST_LOUD_FRAMES)?;
            let near = gains.iter().filter(|it| (gain / LEAK_SPREAD..gain * LEAK_SPREAD).contains(*it)).count();
            (gain <= MAX_LEAK_GAIN && 3 * near > 2 * gains.len()).then_some((near, Self { delay, gain }))
        };
        (0..=MAX_ECHO_DELAY).filter_map(at_delay).max_by_key(|(near, _)| *near).map(|(_, leak)| leak)
    }
}

/// Whether `sound` is an echo of the other speaker, such as comes and goes. `other` ends with it, and may begin earlier.
pub(crate) fn is_echo(sound: &[i16], other: &[i16]) -> bool {
    let (own, other) = (loudness(sound), loudness(other));
    other
        .windows(own.len())
        .any(|source| power(&own) < ECHO_POWER * power(source) && correlation(&own, source) >= ECHO_LIKENESS)
}

fn power(loudness: &[f64]) -> f64 {
    loudness.iter().map(|level| level * level).sum()
}

fn loudness(sound: &[i16]) -> Vec<f64> {
    sound
        .chunks_exact(FRAME)
        .map(|frame| frame.iter().map(|&x| f64::from(x) * f64::from(x)).sum::<f64>().sqrt())
        .collect()
}

/// Pearson's, and 0 where either side is constant.
fn correlation<T: Copy + Into<f64>>(a: &[T], b: &[T]) -> f64 {
    let mean = |values: &[T]| values.iter().map(|&value| value.into()).sum::<f64>() / values.len() as f64;
    let (mean_a, mean_b) = (mean(a), mean(b));
    let (mut aa, mut ab, mut bb) = (0.0, 0.0, 0.0);
    for (&a, &b) in a.iter().zip(b) {
        let (a, b) = (a.into() - mean_a, b.into() - mean_b);
        (aa, ab, bb) = (aa + a * a, ab + a * b, bb + b * b);
    }
    ab / (aa * bb).sqrt().max(f64::MIN_POSITIVE)
}
