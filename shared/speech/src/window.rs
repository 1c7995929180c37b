//! Whisper hears up to thirty seconds at a time, and best with words around, so clips are packed end to end.

use callmem_audio::{Clip, SAMPLE_RATE};

pub(crate) const WINDOW_SAMPLES: usize = 30 * SAMPLE_RATE;
/// Speech that runs to the very end of a window is taken for cut off, and left out.
const FULL: usize = WINDOW_SAMPLES - SAMPLE_RATE;
/// Past this length, a window ends at its longest pause, where a sentence is likeliest to end.
const FULL_ENOUGH: usize = 23 * SAMPLE_RATE;

/// Clips of one channel, in order.
pub(crate) struct Window<'a> {
    pub clips: Vec<&'a Clip>,
}

impl<'a> Window<'a> {
    pub fn pack(clips: &[&'a Clip]) -> Vec<Self> {
        let mut windows = Vec::new();
        for mut rest in clips.chunk_by(|a, b| a.channel == b.channel) {
            while !rest.is_empty() {
                let (clips, later) = rest.split_at(clips_to_take(rest));
                windows.push(Self { clips: clips.to_vec() });
                rest = later;
            }
        }
        windows
    }

    pub fn sound(&self) -> Vec<i16> {
        self.clips.iter().flat_map(|clip| &clip.samples).copied().collect()
    }

    /// Where each clip ends in [`Self::sound`].
    pub fn ends(&self) -> impl Iterator<Item = usize> {
        ends(&self.clips)
    }
}

fn ends(clips: &[&Clip]) -> impl Iterator<Item = usize> {
    clips.iter().scan(0, |end, clip| {
        *end += clip.samples.len();
        Some(*end)
    })
}

fn clips_to_take(clips: &[&Clip]) -> usize {
    let ends: Vec<usize> = ends(clips).take_while(|&end| end <= FULL).collect();
    if ends.len() == clips.len() {
        return clips.len();
    }
    let pause_after = |count: &usize| {
        let (last, next) = (clips[count - 1], clips[*count]);
        (next.start + next.speech.start).saturating_sub(last.start + last.speech.end)
    };
    (1..=ends.len()).filter(|count| ends[count - 1] >= FULL_ENOUGH).max_by_key(pause_after).unwrap_or(ends.len())
}

const _: () = assert!(Clip::MAX_SAMPLES <= FULL, "every window must take at least one clip");

#[cfg(test)]
pub(crate) mod tests {
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    use super::*;

    pub fn clip(channel: Option<u8>, start_s: usize, seconds: usize) -> Clip {
        let len = seconds * SAMPLE_RATE;
        Clip { channel, start: start_s * SAMPLE_RATE, speech: 0..len, samples: vec![0; len] }
    }

    #[test]
    fn a_window_ends_at_a_long_pause_near_its_end() {
        let clips = [clip(None, 0, 5), clip(None, 60, 19), clip(None, 90, 3), clip(None, 94, 9)];
        let windows = Window::pack(&Vec::from_iter(&clips));
        assert_eq!(Vec::from_iter(windows.iter().map(|window| window.clips.len())), [2, 2]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]

        #[test]
        fn windows_hold_every_clip_once_and_one_channel_each(shapes in vec((1..=2u8, 1..=28usize), 0..12)) {
            let clips: Vec<Clip> = shapes.iter().enumerate().map(|(at, &(on, len))| clip(Some(on), 30 * at, len)).collect();
            let windows = Window::pack(&Vec::from_iter(&clips));
            prop_assert!(windows.iter().flat_map(|window| &window.clips).map(|clip| clip.start).eq(clips.iter().map(|clip| clip.start)));
            for window in windows {
                prop_assert!(window.ends().all(|end| end <= WINDOW_SAMPLES));
                prop_assert!(window.clips.iter().all(|clip| clip.channel == window.clips[0].channel));
            }
        }
    }
}
