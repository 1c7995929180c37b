use std::{collections::HashSet, sync::LazyLock};

use callmem_index::Term;
use callmem_seal::HashKey;
use jiff::civil::Date;
use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// Each costs the index a look-up. Later words of a long query still count in its vector.
const MAX_QUERY_TERMS: usize = 64;

/// Among one customer's few turns even these are rare, and BM25 would take a shared "by" for a match.
static FUNCTION_STEMS: LazyLock<HashSet<String>> = LazyLock::new(|| {
    HashSet::from_iter(stems(
        "a about an and any are as at be been but by can could did do does for from had has have he her him his how \
         i if in into is it its me my of on or our she should so that the their them then there these they this to \
         was we were what when where which while who why will with would you your",
    ))
});

/// Labels that name a part in the call and not a person. Being asked about, they say little of who spoke.
const PARTS: [&str; 7] = ["agent", "custom", "caller", "client", "speaker", "channel", "unknown"];

/// A passage's words and the exact forms of its values, sorted so that the index learns nothing of their order.
pub fn entry_terms(key: &HashKey, text: &str, forms: Vec<String>) -> Vec<Term> {
    let mut terms: Vec<Term> = stems(text).iter().map(|stem| key.term(stem)).collect();
    let forms: HashSet<Term> = forms.iter().map(|form| key.term(form)).filter(|form| !terms.contains(form)).collect();
    terms.extend(forms);
    terms.sort_unstable();
    terms
}

/// A query's distinct terms, without its function words unless it has no others.
pub fn query_terms(key: &HashKey, query: &str, forms: Vec<String>) -> Vec<Term> {
    let (function_words, others): (Vec<_>, Vec<_>) =
        stems(query).into_iter().partition(|stem| FUNCTION_STEMS.contains(stem));
    let telling = if others.is_empty() { function_words } else { others };
    let mut seen = HashSet::new();
    let terms = forms.iter().take(MAX_QUERY_TERMS / 2).chain(&telling).map(|stem| key.term(stem));
    terms.filter(|&term| seen.insert(term)).take(MAX_QUERY_TERMS).collect()
}

/// The term for a day of the year. A question seldom gives the year.
pub fn day_form(day: Date) -> String {
    format!("day {} {}", day.month(), day.day())
}

/// The words of `text` that could be a person's name.
pub fn name_stems(text: &str) -> Vec<String> {
    let may_be_name = |stem: &String| {
        stem.chars().all(char::is_alphabetic) && !FUNCTION_STEMS.contains(stem) && !PARTS.contains(&stem.as_str())
    };
    stems(text).into_iter().filter(may_be_name).take(MAX_QUERY_TERMS).collect()
}

/// Words without case, accents or endings.
pub fn stems(text: &str) -> Vec<String> {
    let stemmer = Stemmer::create(Algorithm::English);
    let plain: String = text.nfkd().filter(|&c| !is_combining_mark(c)).flat_map(char::to_lowercase).collect();
    plain
        .replace('’', "'")
        .split(|c: char| !c.is_alphanumeric() && c != '\'')
        .map(|word| word.trim_matches('\''))
        .filter(|word| !word.is_empty())
        .map(|word| stemmer.stem(word).into_owned())
        .collect()
}

#[cfg(test)]
mod tests {
    use callmem_seal::DataKey;
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn spellings_of_one_word_meet() {
        assert_eq!(stems("Zoë’s REFUNDED 'orders'"), stems("zoe refunds order"));
    }

    #[test]
    fn masks_and_search_syntax_are_not_words() {
        assert_eq!(stems("pin **** \"a\" NOT (b*)"), ["pin", "a", "not", "b"]);
    }

    #[test]
    fn function_words_count_only_on_their_own() {
        let key = HashKey::from(DataKey::generate());
        assert_eq!(query_terms(&key, "When was the refund?", vec![]), query_terms(&key, "refund", vec![]));
        assert_eq!(query_terms(&key, "Who was it?", vec![]).len(), 3);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_text_finds_itself(text in "\\PC{0,200}") {
            let key = HashKey::from(DataKey::generate());
            let (stored, asked) = (entry_terms(&key, &text, vec![]), query_terms(&key, &text, vec![]));
            prop_assert!(asked.len() <= MAX_QUERY_TERMS && asked.is_empty() == stored.is_empty());
            prop_assert!(asked.iter().all(|term| stored.binary_search(term).is_ok()));
        }
    }
}
