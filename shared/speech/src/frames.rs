//! Which of a window's 1,500 positions the model is given.
//!
//! Whisper learnt from windows padded with silence, and repeats itself if the padding is cut off. But one frame of it
//! can stand for many, if it draws as much attention as they would have.

use callmem_audio::SAMPLE_RATE;

use crate::{mel::HOP, window::WINDOW_SAMPLES};

/// Samples that one position of the encoder's output stands for.
pub(crate) const POSITION_SAMPLES: usize = 2 * HOP;
/// The last position is a frame by itself, since the convolutions see the window's edge there.
const LAST: usize = WINDOW_SAMPLES / POSITION_SAMPLES - 1;
/// Silence that is kept whole after the sound, where the decoder looks for the end.
const MARGIN_SAMPLES: usize = SAMPLE_RATE;
const POOLED: usize = 16;

pub(crate) struct Frames {
    pub positions: Vec<i32>,
    /// The logarithm of how many positions each stands for.
    pub log_weights: Vec<f32>,
}

impl Frames {
    pub fn for_samples(samples: usize) -> Self {
        let heard = LAST.min((samples + MARGIN_SAMPLES) / POSITION_SAMPLES);
        let silent = (heard..LAST).step_by(POOLED).map(|first| (first, POOLED.min(LAST - first)));
        let runs = (0..heard).map(|at| (at, 1)).chain(silent).chain([(LAST, 1)]);
        let (positions, log_weights) = runs.map(|(first, len)| ((first + len / 2) as i32, (len as f32).ln())).unzip();
        Self { positions, log_weights }
    }

    pub fn len(&self) -> usize {
        self.positions.len()
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn a_short_sound_takes_few_frames_and_a_full_window_takes_all() {
        assert_eq!([5, 29].map(|seconds| Frames::for_samples(seconds * SAMPLE_RATE).len()), [376, 1500]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]

        #[test]
        fn the_sound_keeps_its_own_frames_and_the_weights_add_up_to_a_window(samples in 0..=WINDOW_SAMPLES) {
            let Frames { positions, log_weights } = Frames::for_samples(samples);
            prop_assert!((0..samples / POSITION_SAMPLES).all(|at| (positions[at], log_weights[at]) == (at as i32, 0.0)));
            prop_assert!(positions.is_sorted_by(|a, b| a < b) && positions.last() == Some(&1499));
            prop_assert_eq!(log_weights.iter().map(|weight| weight.exp().round()).sum::<f32>(), 1500.0);
        }
    }
}
