//! Hears batches at the same time, though each window's language can depend on the one before.

use callmem_inference::{Error, spread};

use crate::{align::Heard, language::Language};

/// What was made of one window.
pub(crate) struct Hearing {
    pub language: Language,
    pub clips: Vec<Heard>,
}

/// Gives what `hear` would, taking the batches in order and each with the language before it.
///
/// Each is heard as if it followed English, and again in the rare case that this was wrong and may have mattered.
pub(crate) fn side_by_side<B: Sync>(
    batches: &[B],
    threads: usize,
    before: Language,
    hear: impl Fn(&B, Language) -> Result<Vec<Hearing>, Error> + Sync,
) -> Result<Vec<Hearing>, Error> {
    let guesses = spread(batches, threads, |batch| hear(batch, Language::ENGLISH))?;
    let mut hearings: Vec<Hearing> = Vec::new();
    for (batch, guess) in batches.iter().zip(guesses) {
        let before = hearings.last().map_or(before, |hearing| hearing.language);
        let holds = before == Language::ENGLISH || guess[0].language != Language::ENGLISH;
        hearings.extend(if holds { guess } else { hear(batch, before)? });
    }
    Ok(hearings)
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};

    use super::*;

    /// Surely English, in doubt, and surely each of two others.
    const WINDOWS: &[[f32; 3]] = &[[0.9, 0.1, 0.0], [0.3, 0.7, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];

    fn hear(windows: &[[f32; 3]], mut language: Language) -> Vec<Hearing> {
        let hearing = |probabilities: &[f32; 3]| {
            language = language.next(usize::MAX, probabilities);
            Hearing { language, clips: Vec::new() }
        };
        windows.iter().map(hearing).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]

        #[test]
        fn the_languages_are_those_of_hearing_in_order(first in select(WINDOWS), windows in vec(select(WINDOWS), 0..9)) {
            let (before, batches) = (Language::ENGLISH.next(usize::MAX, &first), Vec::from_iter(windows.chunks(2)));
            let together = side_by_side(&batches, 2, before, |batch, before| Ok(hear(batch, before))).unwrap();
            let languages = |hearings: Vec<Hearing>| Vec::from_iter(hearings.iter().map(|it| it.language));
            prop_assert_eq!(languages(together), languages(hear(&windows, before)));
        }
    }
}
