use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Text that has been through masking: the only text that lasting stores and the index accept.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
#[schemars(description = "Text in which every character of a secret is `*`.")]
pub struct MaskedText(String);

impl MaskedText {
    /// Turns every code point in `secrets` into `*`, so offsets do not move. Ranges may overlap, in any order.
    pub fn mask(text: &str, secrets: impl IntoIterator<Item = Range<usize>>) -> Self {
        let mut chars: Vec<char> = text.chars().collect();
        for secret in secrets {
            let end = secret.end.min(chars.len());
            chars[secret.start.min(end)..end].fill('*');
        }
        Self(chars.into_iter().collect())
    }

    /// Text put together from masked text and callmem's own words, and nothing else.
    pub fn derived(text: String) -> Self {
        Self(text)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl AsRef<str> for MaskedText {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

/// How much of `rest` to take, at most `longest`: up to a sentence's end if one is in the later half, or else a word's.
pub fn first_cut(rest: &[char], longest: usize) -> usize {
    if rest.len() <= longest {
        return rest.len();
    }
    let mut after_spaces = ((longest / 2).max(2)..=longest).rev().filter(|&at| rest[at - 1].is_whitespace());
    let sentence_end = after_spaces.clone().find(|&at| matches!(rest[at - 2], '.' | '?' | '!'));
    sentence_end.or_else(|| after_spaces.next()).unwrap_or(longest)
}

/// The slice of `text` between two code point offsets, if both are inside it.
pub fn slice_chars(text: &str, chars: Range<usize>) -> Option<&str> {
    let byte_at = |text: &str, n| text.char_indices().map(|(at, _)| at).chain([text.len()]).nth(n);
    let rest = &text[byte_at(text, chars.start)?..];
    Some(&rest[..byte_at(rest, chars.end.checked_sub(chars.start)?)?])
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn masking_hides_exactly_its_ranges(text in "\\PC{0,30}", start in 0..40usize, end in 0..40usize) {
            let masked = MaskedText::mask(&text, std::iter::once(start..end));
            let expected: String =
                text.chars().enumerate().map(|(at, c)| if (start..end).contains(&at) { '*' } else { c }).collect();
            prop_assert_eq!(masked.as_str(), expected);
        }

        #[test]
        fn slices_count_code_points(text in "\\PC{0,30}", start in 0..40usize, end in 0..40usize) {
            let chars: Vec<char> = text.chars().collect();
            let expected = chars.get(start..end).map(String::from_iter);
            prop_assert_eq!(slice_chars(&text, start..end), expected.as_deref());
        }
    }
}
