//! Which language a window is spoken in.

use callmem_audio::SAMPLE_RATE;

use crate::align::greatest;

/// In the order of their tokens, English first.
const NAMES: &str = include_str!("../../../models/whisper/languages.txt");
/// Whisper takes an accent, or a few words, for another language. It has to be sure, from enough speech.
const SURELY_NOT_ENGLISH: f32 = 0.05;
const ENOUGH_SPEECH: usize = 3 * SAMPLE_RATE;
/// A call that is in another language stays in it unless English is likelier than this.
const ENGLISH_AGAIN: f32 = 0.5;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Language(usize);

impl Language {
    pub const ENGLISH: Self = Self(0);

    /// The language of the next window, from its samples of speech and the model's probability for each.
    pub fn next(self, speech: usize, probabilities: &[f32]) -> Self {
        match probabilities[Self::ENGLISH.0] {
            ..SURELY_NOT_ENGLISH if speech >= ENOUGH_SPEECH => Self(greatest(probabilities.iter().copied()).0),
            ..ENGLISH_AGAIN => self,
            _ => Self::ENGLISH,
        }
    }

    pub fn token(self, english: i64) -> i64 {
        english + self.0 as i64
    }

    /// `None` for English.
    pub fn foreign_name(self) -> Option<&'static str> {
        NAMES.lines().nth(self.0).filter(|_| self != Self::ENGLISH)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn english_is_left_only_on_good_evidence_and_a_doubt_changes_nothing() {
        let mut language = Language::default();
        let windows = [(20, 0.2), (1, 0.01), (5, 0.01), (1, 0.3), (1, 0.6)];
        let names = windows.map(|(seconds, english)| {
            language = language.next(seconds * SAMPLE_RATE, &[english, 0.0, 0.0, 1.0 - english]);
            language.foreign_name()
        });
        assert_eq!(names, [None, None, Some("Spanish"), Some("Spanish"), None]);
    }
}
