use std::ops::Range;

use callmem_domain::{MaskedTurn, first_cut};

/// About 150 tokens, which the embedder reads whole.
const MAX_CHARS: usize = 600;

/// A stretch of a turn that is indexed as one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Passage {
    pub chars: Range<usize>,
    /// The words with their speaker in front, so that a question about a person finds what they said.
    pub text: String,
}

/// The turn, cut at sentence ends if it is long. Stretches without a letter or digit are left out.
pub fn passages(turn: &MaskedTurn) -> Vec<Passage> {
    let speaker = turn.speaker.clone().unwrap_or_else(|| turn.role.to_string());
    let chars: Vec<char> = turn.text.as_str().chars().collect();
    let mut passages = Vec::new();
    let mut start = 0;
    while start < chars.len() {
        let end = start + first_cut(&chars[start..], MAX_CHARS);
        if chars[start..end].iter().any(|c| c.is_alphanumeric()) {
            let text = format!("{speaker}: {}", String::from_iter(&chars[start..end]));
            passages.push(Passage { chars: start..end, text });
        }
        start = end;
    }
    passages
}

#[cfg(test)]
mod tests {
    use callmem_domain::{MaskedText, Role, Turn, slice_chars};
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn of(text: &str) -> Vec<Passage> {
        passages(&Turn::new(Role::Agent, text).map_text(|text| MaskedText::mask(&text, [])))
    }

    #[test]
    fn a_long_turn_is_cut_between_sentences() {
        let passages = of(&"The parcel left the depot on time. ".repeat(40));
        assert_eq!(passages.len(), 3);
        assert!(passages.iter().all(|passage| passage.text.starts_with("agent: The parcel")));
    }

    #[test]
    fn a_turn_that_is_all_secret_has_none() {
        assert_eq!(of("******."), []);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]

        #[test]
        fn every_letter_is_in_exactly_one(text in "[aé語 .]{0,2000}|a{0,2000}") {
            let passages = of(&text);
            prop_assert!(passages.iter().all(|passage| passage.chars.len() <= MAX_CHARS));
            let joined: String = passages.iter().filter_map(|passage| slice_chars(&text, passage.chars.clone())).collect();
            let letters = |text: &str| text.replace([' ', '.'], "");
            prop_assert_eq!(letters(&joined), letters(&text));
        }
    }
}
