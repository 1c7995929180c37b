//! From a quote back to the words that it was taken from.

use std::ops::Range;

/// Text without the differences that copying brings: case, spacing, and the style of quotation marks and dashes.
pub struct Folded {
    /// Each character that counts, with where it stood in the text.
    chars: Vec<(char, usize)>,
    /// For each place in the text, and its end: whether a word runs across it.
    mid_word: Vec<bool>,
}

impl Folded {
    pub fn new(text: &[char]) -> Self {
        let placed = text.iter().enumerate().flat_map(|(at, &c)| fold(c).map(move |c| (c, at)));
        let is_word = |at: Option<usize>| at.and_then(|at| text.get(at)).is_some_and(|&c| is_spaced_letter(c));
        let mid_word = (0..=text.len()).map(|at| is_word(at.checked_sub(1)) && is_word(Some(at))).collect();
        Self { chars: placed.collect(), mid_word }
    }

    /// Every place where `quote` stands as whole words. Punctuation counts, unless it then stands nowhere.
    pub fn occurrences(&self, quote: &str) -> Vec<Range<usize>> {
        let quote: Vec<char> = quote.chars().flat_map(fold).collect();
        if !quote.iter().any(|c| c.is_alphanumeric()) {
            return Vec::new();
        }
        let exact = self.find(&quote, |_| true);
        if exact.is_empty() { self.find(&quote, char::is_alphanumeric) } else { exact }
    }

    /// How many of the last letters and digits of `words` stand right before `start`.
    pub fn follows(&self, start: usize, words: &str) -> usize {
        let before = self.chars[..self.chars.partition_point(|&(_, at)| at < start)].iter().rev().map(|&(c, _)| c);
        let words = words.chars().flat_map(fold).filter(|c| c.is_alphanumeric()).rev();
        before.filter(|c| c.is_alphanumeric()).zip(words).take_while(|(a, b)| a == b).count()
    }

    fn find(&self, quote: &[char], counts: fn(char) -> bool) -> Vec<Range<usize>> {
        let quote: Vec<char> = quote.iter().copied().filter(|&c| counts(c)).collect();
        let text: Vec<(char, usize)> = self.chars.iter().copied().filter(|&(c, _)| counts(c)).collect();
        let matches = text.windows(quote.len()).filter(|window| window.iter().map(|(c, _)| c).eq(&quote));
        let places = matches.map(|window| window[0].1..window[quote.len() - 1].1 + 1);
        places.filter(|place| !self.mid_word[place.start] && !self.mid_word[place.end]).collect()
    }
}

fn fold(c: char) -> impl DoubleEndedIterator<Item = char> {
    let plain = match c {
        '‘' | '’' | '`' => '\'',
        '“' | '”' => '"',
        '‐'..='―' => '-',
        _ => c,
    };
    plain.to_lowercase().filter(|c| !c.is_whitespace() && !c.is_control())
}

/// Chinese and Japanese put no spaces between words.
fn is_spaced_letter(c: char) -> bool {
    c.is_alphanumeric() && !('\u{3040}'..='\u{9fff}').contains(&c)
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn found(text: &str, quote: &str) -> Vec<String> {
        let chars: Vec<char> = text.chars().collect();
        Folded::new(&chars).occurrences(quote).into_iter().map(|place| chars[place].iter().collect()).collect()
    }

    #[test]
    fn small_differences_are_forgiven() {
        assert_eq!(found("Zoë said I’ll  call\nBACK.", "i'll call back"), ["I’ll  call\nBACK"]);
        assert_eq!(found("Ring 415 555-0132 now", "(415) 5550132"), ["415 555-0132"]);
        assert_eq!(found("It was $40, not 40.", "$40"), ["$40"]);
    }

    #[test]
    fn other_words_and_parts_of_words_are_not_found() {
        for quote in ["Ann", "call you", "", " ", "...", "****", "45"] {
            assert_eq!(found("Anna will call... on **** at 1450", quote), [""; 0], "{quote}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_run_of_words_is_found_where_it_stands(words in prop::collection::vec("[a-cé0-9]{1,3}[,.]?", 1..20), from: prop::sample::Index, to: prop::sample::Index) {
            let from = from.index(words.len());
            let to = from + 1 + to.index(words.len() - from);
            let chars: Vec<char> = words.join(" ").chars().collect();
            let start = words[..from].iter().map(|word| word.chars().count() + 1).sum::<usize>();
            let place = start..start + words[from..to].join(" ").chars().count();
            prop_assert!(Folded::new(&chars).occurrences(&words[from..to].join("  ").to_uppercase()).contains(&place));
        }

        #[test]
        fn whatever_is_found_lies_in_the_text(text in "(\\PC|İ|ß| ){0,30}", quote in "(\\PC|i|İ){0,3}") {
            let chars: Vec<char> = text.chars().collect();
            let folded = Folded::new(&chars);
            for place in folded.occurrences(&quote) {
                prop_assert!(!place.is_empty() && place.end <= chars.len());
                prop_assert!(folded.follows(place.start, &text) <= 3 * place.start);
            }
        }
    }
}
