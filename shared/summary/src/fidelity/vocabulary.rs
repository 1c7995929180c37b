//! The words that a writer may add, since they name nobody.

use std::{collections::HashSet, sync::LazyLock};

use rust_stemmers::{Algorithm, Stemmer};

use super::words::Word;

/// Words that carry no matter of their own.
const FUNCTION: &str = "a about after again all also am an and any are as at be because been before being but by can \
    could did do does for from had has have he her here him his how i if in into is it its just may me might must my no \
    not of off on or our out over please shall she should so some still than that the their them then there these they \
    this those to too up us very was we were what when where whether which while who why will with would you your";
/// How a summary speaks of the two sides and their talk.
const FRAME: &str = "agent customer caller ask asks asked asking say says said promise promises promised want wants wanted call calls called calling";
const ALSO_NAMES: &str = "will|bill|may|mark|hope|grant|chase|page|price|rich|chip|miles|max|sue|pat|rob|frank|drew|\
    grace|faith|joy|guy|ray|don|chuck|long|young|green|white|black|brown|banks|booker|carter|porter|reading|mobile|nice";
/// No name ends so, given that it is long.
const ENDINGS: &str = "tion|tions|sion|sions|ment|ments|ness|ously|ally|ently|antly|edly|ingly|ively|able|ible|ful|\
    ated|ating|ized|ised|izing|ising|ified|ifying";

static STEMS: LazyLock<HashSet<String>> = LazyLock::new(|| {
    let stemmer = Stemmer::create(Algorithm::English);
    let words = [FUNCTION, FRAME, include_str!("common_words.txt")].into_iter().flat_map(str::split_whitespace);
    words.map(|word| stemmer.stem(word).into_owned()).collect()
});

static EMPTY: LazyLock<HashSet<&str>> =
    LazyLock::new(|| FUNCTION.split_whitespace().chain(FRAME.split_whitespace()).collect());

pub(super) fn is_common(word: &Word) -> bool {
    STEMS.contains(&word.stem) || word.text.len() >= 8 && ENDINGS.split('|').any(|ending| word.text.ends_with(ending))
}

pub(super) fn is_content(word: &Word) -> bool {
    !EMPTY.contains(word.text.as_str())
}

pub(super) fn is_also_a_name(word: &Word) -> bool {
    word.is(ALSO_NAMES)
}

/// Whether a capital in mid-sentence leaves it a common word.
pub(super) fn takes_a_capital(word: &Word) -> bool {
    word.is("i|agent|customer|caller|id|pin|ok|am|pm|usd|gbp|eur")
}
