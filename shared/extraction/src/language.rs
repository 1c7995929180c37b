//! Finds the turns that are not in English. It errs towards English, which names, numbers and codes do not look like.

use std::collections::BTreeSet;

use callmem_domain::{Languages, Turn};
use whatlang::{Detector, Lang, Script};

/// Common in spoken English, and rare or unknown in other languages.
const ENGLISH: &str = "about and any are at be been but can could did does eight five four from get good got has have \
    he hello help his how if it its just know like ll my name need new nine not now number of one or our out please \
    right seven she sorry sure thank thanks that the their them there they this three two up want we were what when \
    where which who why with would yeah yes you your";
/// It would pass for Italian.
const SPELLING_ALPHABET: &str = "alpha bravo charlie delta echo foxtrot golf hotel india juliet kilo lima mike november \
    oscar papa quebec romeo sierra tango uniform victor whiskey yankee zulu";
/// In English talk their share is about three times this.
const ENGLISH_SHARE: f32 = 0.12;
/// Less text than this cannot be judged. A passage in an English call needs more than a whole call does.
const LEAST_CALL_BYTES: usize = 30;
const LEAST_PASSAGE_BYTES: usize = 60;
const LEAST_DIFFERENT_WORDS: usize = 6;
/// Sentences have small or accented words between the others. A list of dishes, drugs or towns has few.
const LEAST_SMALL_WORDS: usize = 3;
const SMALL_WORD_ONE_IN: usize = 5;
/// So many words without a common English one are no list, and some languages have few small words.
const LONGEST_LIST: usize = 24;
const ENOUGH_BYTES: usize = 4000;

pub fn foreign_turns(turns: &[Turn]) -> Languages {
    let mut english: Vec<&str> = ENGLISH.split(' ').collect();
    english.sort_unstable();
    let looks_english = |turn: &Turn| {
        let words = words(&turn.text).map(|word| english.binary_search(&&*word.to_lowercase()).is_ok());
        let (common, all) = words.fold((0, 0), |(common, all), is_common| (common + u32::from(is_common), all + 1));
        common > 0 && common as f32 >= ENGLISH_SHARE * all as f32
    };
    let judged: Vec<(usize, bool)> = turns.iter().map(looks_english).enumerate().collect();

    let mut languages = Languages::new();
    for run in judged.chunk_by(|a, b| a.1 == b.1).filter(|run| !run[0].1) {
        let least = if run.len() == turns.len() { LEAST_CALL_BYTES } else { LEAST_PASSAGE_BYTES };
        if let Some(language) = language_of(&turns[run[0].0..][..run.len()], least) {
            languages.extend(run.iter().map(|&(at, _)| (at, language.eng_name().to_owned())));
        }
    }
    languages
}

fn language_of(turns: &[Turn], least_bytes: usize) -> Option<Lang> {
    let (mut text, mut different) = (String::new(), BTreeSet::new());
    for turn in turns {
        let is_shouted = !turn.text.contains(char::is_lowercase);
        let is_plain = |word: &&str| is_shouted || !word.starts_with(char::is_uppercase);
        let is_letter =
            |word: &str| word.len() == 1 || SPELLING_ALPHABET.split(' ').any(|it| it.eq_ignore_ascii_case(word));
        for word in words(&turn.text).filter(is_plain).filter(|word| !is_letter(word)) {
            if text.len() < ENOUGH_BYTES && different.insert(word) {
                text.extend([word, " "]);
            }
        }
    }
    // Some scripts have no spaces.
    if text.len() < least_bytes || text.is_ascii() && different.len() < LEAST_DIFFERENT_WORDS {
        return None;
    }
    if is_list(&different) {
        return None;
    }
    let likeliest = whatlang::detect_lang(&text).filter(|&language| language != Lang::Eng)?;
    // It may be unsure between Spanish and Portuguese, and yet sure that this is not English.
    Detector::with_allowlist(vec![Lang::Eng, likeliest]).detect(&text)?.is_reliable().then_some(likeliest)
}

fn is_list(words: &BTreeSet<&str>) -> bool {
    let is_latin = |word: &&str| whatlang::detect_script(word) == Some(Script::Latin);
    let small = words.iter().filter(|word| word.len() <= 3 || !word.is_ascii()).count();
    let has_grammar = small >= LEAST_SMALL_WORDS && small * SMALL_WORD_ONE_IN >= words.len();
    !has_grammar && words.len() <= LONGEST_LIST && words.iter().all(is_latin)
}

/// Without addresses and codes.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_code = |token: &str| token.contains(|c: char| c.is_ascii_digit() || "@/_".contains(c)) && token.is_ascii();
    let tokens = text.split_whitespace().filter(move |token| !is_code(token));
    tokens.flat_map(|token| token.split(|c: char| !c.is_alphabetic())).filter(|word| !word.is_empty())
}
