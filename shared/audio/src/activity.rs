//! Where a channel holds a voice.

use std::ops::Range;

use earshot::Detector;

use crate::{piece::Clip, samples_in};

/// Samples that the detector scores at once.
pub(crate) const FRAME: usize = 256;

/// A voice begins at the higher score and lasts while the score stays above the lower.
const ONSET_SCORE: f32 = 0.6;
const HOLD_SCORE: f32 = 0.45;
const MIN_PAUSE: usize = frames_in(300);
const MIN_SPEECH: usize = frames_in(100);
/// Kept on either side of speech: soft beginnings and endings, and enough of a pause to be heard as one.
pub(crate) const MARGIN: usize = frames_in(300);
const MAX_SPEECH: usize = Clip::MAX_SAMPLES / FRAME - 2 * MARGIN;

pub(crate) const fn frames_in(milliseconds: usize) -> usize {
    samples_in(milliseconds) / FRAME
}

/// Scores a channel's samples as they arrive.
#[derive(Default)]
pub(crate) struct Listener {
    detector: Box<Detector>,
    heard: Track,
}

impl Listener {
    pub fn push(&mut self, samples: &[f32]) {
        let Track { samples: all, scores } = &mut self.heard;
        all.extend(samples.iter().map(|sample| (sample * 32768.0).round() as i16));
        for frame in all[scores.len() * FRAME..].chunks_exact(FRAME) {
            scores.push(self.detector.predict_i16(frame));
        }
    }

    pub fn scores(&self) -> &[f32] {
        &self.heard.scores
    }

    /// Hands over the first `frames`.
    pub fn take(&mut self, frames: usize) -> Track {
        let Track { samples, scores } = &mut self.heard;
        Track { samples: samples.drain(..frames * FRAME).collect(), scores: scores.drain(..frames).collect() }
    }
}

/// One channel's sound, and for each frame how much it sounds like a voice.
#[derive(Default)]
pub(crate) struct Track {
    pub samples: Vec<i16>,
    pub scores: Vec<f32>,
}

impl Track {
    pub fn sound(&self, frames: &Range<usize>) -> &[i16] {
        &self.samples[frames.start * FRAME..frames.end * FRAME]
    }

    pub fn mute(&mut self, frames: Range<usize>) {
        self.samples[frames.start * FRAME..frames.end * FRAME].fill(0);
        self.scores[frames].fill(0.0);
    }
}

/// The stretches of speech between pauses, in frames, each short enough for a clip.
pub(crate) fn speech(scores: &[f32]) -> Vec<Range<usize>> {
    let mut stretches: Vec<Range<usize>> = Vec::new();
    let mut at = 0;
    for run in scores.chunk_by(|a, b| (*a >= HOLD_SCORE) == (*b >= HOLD_SCORE)) {
        let frames = at..at + run.len();
        at = frames.end;
        if run.iter().any(|&score| score >= ONSET_SCORE) {
            match stretches.last_mut() {
                Some(last) if frames.start - last.end < MIN_PAUSE => last.end = frames.end,
                _ => stretches.push(frames),
            }
        }
    }

    let mut short = Vec::new();
    for mut stretch in stretches.into_iter().filter(|stretch| stretch.len() >= MIN_SPEECH) {
        while stretch.len() > MAX_SPEECH {
            let from = stretch.start + MAX_SPEECH / 2;
            let to = (stretch.start + MAX_SPEECH).min(stretch.end - MAX_SPEECH / 4);
            let cut = from + quietest(&scores[from..to], frames_in(150));
            short.push(stretch.start..cut);
            stretch.start = cut;
        }
        short.push(stretch);
    }
    short
}

/// The middle of the `width` frames that sound least like a voice.
pub(crate) fn quietest(scores: &[f32], width: usize) -> usize {
    let totals = scores.windows(width).map(|window| window.iter().sum::<f32>());
    totals.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(start, _)| start + width / 2)
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    use super::*;

    fn scores(runs: &[(f32, usize)]) -> Vec<f32> {
        runs.iter().flat_map(|&(score, frames)| vec![score; frames]).collect()
    }

    #[test]
    fn a_breath_joins_a_pause_parts_and_a_click_is_dropped() {
        let scores = scores(&[(0.9, 20), (0.1, 5), (0.9, 20), (0.1, 50), (0.9, 2), (0.1, 50), (0.9, 30)]);
        assert_eq!(speech(&scores), [0..45, 147..177]);
    }

    #[test]
    fn unbroken_speech_is_cut_where_it_is_faintest() {
        let stretches = speech(&scores(&[(0.9, 1200), (0.5, 9), (0.9, 1200)]));
        assert_eq!(stretches, [0..1204, 1204..2409]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]

        #[test]
        fn stretches_are_ordered_bounded_and_miss_no_clear_speech(runs in vec((0f32..1.0, MIN_SPEECH..1500), 0..10)) {
            let scores = scores(&runs);
            let stretches = speech(&scores);
            prop_assert!(stretches.windows(2).all(|pair| pair[0].end <= pair[1].start));
            prop_assert!(stretches.iter().all(|stretch| (MIN_SPEECH..=MAX_SPEECH).contains(&stretch.len())));
            for (frame, &score) in scores.iter().enumerate() {
                prop_assert!(score < ONSET_SCORE || stretches.iter().any(|stretch| stretch.contains(&frame)));
            }
        }
    }
}
