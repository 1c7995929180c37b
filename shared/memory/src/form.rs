//! When two ways of saying a value are the same value.

use std::fmt;

use text2num::{LangInterpreter, digit_string::DigitString, lang::English};

use crate::{
    Key,
    words::{TITLES, Words, is_among},
};

/// No name or address is longer, and comparing two takes the square of this.
const MAX_WORDS: usize = 24;
const FILLERS: &str = "a|an|the|i|im|am|ive|have|got|is|are|my|so|just|please|actually|really|very|quite|bit|little|\
                       um|uh|er|well|also|she|he|they|has|her|his|their|customer";
const STREETS: &str = "street|road|avenue|lane|drive|boulevard|court|place|terrace|square|crescent|close|way|highway|\
                       parkway|gardens|circle|row|grove";
const SHORT_FORMS: &str = "st street|saint street|rd road|ave avenue|av avenue|ln lane|dr drive|blvd boulevard|\
                           ct court|pl place|ter terrace|sq square|cres crescent|hwy highway|pkwy parkway|\
                           gdns gardens|cir circle|n north|s south|e east|w west|mt mount|apt flat|apartment flat|\
                           unit flat|ste suite|first 1st|second 2nd|third 3rd|fourth 4th|fifth 5th";

/// A value, less what does not tell it from another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Form {
    key: Key,
    words: Vec<String>,
    /// For a name, that it was given with a title and so ends in a surname.
    is_titled: bool,
}

impl Form {
    pub fn of(key: Key, value: &str) -> Self {
        let said = Words::of(value);
        let without = |noise| said.iter().filter(move |word| !is_among(word, noise));
        let mut words: Vec<String> = match key {
            Key::Name => join_spelling(without(TITLES).take(MAX_WORDS)),
            Key::Address => join_numbers(without("the|in|at|on|number|no|um|uh|er").take(MAX_WORDS).map(in_full)),
            Key::Detail | Key::Preference => without(FILLERS).map(String::from).collect(),
            Key::Phone | Key::Email | Key::Reference | Key::ContactBy => Vec::new(),
        };
        if words.is_empty() {
            words.push(value.to_lowercase());
        }
        Self { key, words, is_titled: key == Key::Name && said.starts_with(TITLES) }
    }

    pub fn words(&self) -> &[String] {
        &self.words
    }

    /// The same value, though one may leave out a part: a surname, a town.
    pub fn agrees_with(&self, other: &Self) -> bool {
        match self.key {
            Key::Name => self.is_within(other, str::eq) || other.is_within(self, str::eq),
            Key::Address => self.is_same_address(other),
            _ => self.words == other.words,
        }
    }

    /// That, or a name cut short: "Rob", "R. Hale".
    pub fn resembles(&self, other: &Self) -> bool {
        let shortens = |short: &str, long: &str| short.chars().count() != 2 && long.starts_with(short);
        let is_alike = |a: &str, b: &str| a == b || shortens(a, b) || shortens(b, a);
        self.agrees_with(other)
            || self.key == Key::Name && (self.is_within(other, is_alike) || other.is_within(self, is_alike))
    }

    /// Whether `whole` has its first and its last word, or what an initial stands for.
    pub fn is_found_in(&self, whole: &Self) -> bool {
        let is_alike = |sought: &str, word: &str| sought == word || sought.len() == 1 && word.starts_with(sought);
        [self.words.first(), self.words.last()]
            .into_iter()
            .flatten()
            .all(|it| whole.words.iter().any(|word| is_alike(it, word)))
    }

    /// So close that one is likely a slip for the other.
    pub fn is_near(&self, other: &Self) -> bool {
        const LONGEST: usize = 128;
        let (ours, theirs) = (self.to_string(), other.to_string());
        ours.len().max(theirs.len()) <= LONGEST && strsim::osa_distance(&ours, &theirs) <= (ours.len() / 3).min(2)
    }

    pub fn is_fuller_than(&self, other: &Self) -> bool {
        let size = |form: &Self| (form.words.len(), form.words.iter().map(String::len).sum::<usize>());
        size(self) > size(other)
    }

    /// A postcode or a town alone, or one word of a name: too little to contradict another.
    pub fn is_fragment(&self) -> bool {
        match self.key {
            Key::Name => self.words.len() == 1,
            Key::Address => self.street().is_none() && self.words.iter().filter(|word| !has_digit(word)).count() < 2,
            _ => false,
        }
    }

    /// Whether these may be one person's first name and surname.
    pub fn complements(&self, other: &Self, in_one_call: bool) -> bool {
        self.key == Key::Name
            && self.is_fragment()
            && other.is_fragment()
            && (in_one_call || self.is_titled != other.is_titled)
    }

    fn is_within(&self, other: &Self, is_alike: impl Fn(&str, &str) -> bool) -> bool {
        self.words.iter().all(|word| other.words.iter().any(|theirs| is_alike(word, theirs)))
    }

    /// Words and numbers are compared apart, since one may give the town and the other the postcode.
    fn is_same_address(&self, other: &Self) -> bool {
        let covers = |a: &Self, b: &Self, numbers| {
            a.words.iter().filter(|word| has_digit(word) == numbers).all(|word| b.words.contains(word))
        };
        let nests = |numbers| covers(self, other, numbers) || covers(other, self, numbers);
        let is_same_house = self.house().zip(other.house()).is_none_or(|(ours, theirs)| ours == theirs);
        nests(false) && nests(true) && is_same_house && self.words.iter().any(|word| other.words.contains(word))
    }

    fn street(&self) -> Option<usize> {
        self.words.iter().position(|word| is_among(word, STREETS))
    }

    fn house(&self) -> Option<&String> {
        let is_ordinal = |word: &str| ["st", "nd", "rd", "th"].iter().any(|ending| word.ends_with(ending));
        self.words[..self.street()?].iter().rfind(|word| has_digit(word) && !is_ordinal(word))
    }
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.words.join(" ").fmt(f)
    }
}

fn has_digit(word: &str) -> bool {
    word.contains(char::is_numeric)
}

fn in_full(word: &str) -> &str {
    SHORT_FORMS.split('|').find_map(|pair| pair.strip_prefix(word)?.strip_prefix(' ')).unwrap_or(word)
}

/// "N A I R" as "nair", once.
fn join_spelling<'a>(words: impl Iterator<Item = &'a str>) -> Vec<String> {
    let words: Vec<&str> = words.collect();
    let mut joined = Vec::new();
    for run in words.chunk_by(|a, b| a.len() == 1 && b.len() == 1) {
        if run.len() < 3 {
            joined.extend(run.iter().copied().map(String::from));
        } else if !joined.contains(&run.concat()) {
            joined.push(run.concat());
        }
    }
    joined
}

/// "forty two" as "42", and "one oh five" as "105".
fn join_numbers<'a>(words: impl Iterator<Item = &'a str>) -> Vec<String> {
    let goes_on = |word, number: &mut DigitString| English::new().apply(word, number).is_ok();
    // text2num also reads ordinals, "tens" and the letter o.
    let is_number = |word: &'a str| {
        let mut number = DigitString::new();
        word == "oh" || word != "o" && !word.ends_with('s') && goes_on(word, &mut number) && !number.is_ordinal()
    };
    let in_figures = |run: &[&'a str]| {
        let (mut figures, mut number) = (String::new(), DigitString::new());
        for word in run.iter().map(|&word| if word == "oh" { "zero" } else { word }) {
            if word == "zero" || !goes_on(word, &mut number) {
                figures += &std::mem::replace(&mut number, DigitString::new()).to_string();
                goes_on(word, &mut number);
            }
        }
        figures + &number.to_string()
    };
    let words: Vec<&str> = words.collect();
    let runs = words.chunk_by(|a, b| is_number(a) && is_number(b));
    runs.map(|run| if is_number(run[0]) { in_figures(run) } else { run.concat() }).collect()
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, sample::select, test_runner::RngSeed};
    use strum::VariantArray;

    use super::{Key::*, *};

    #[test]
    fn a_value_is_the_same_in_part_or_in_another_form() {
        for (key, one, other, is_same) in [
            (Name, "Inés Okafor", "ines", true),
            (Name, "Inés Okafor", "Mrs. Okafor", true),
            (Name, "Inés Okafor", "O-K-A-F-O-R", true),
            (Name, "Robert Hale", "Rob Hale", true),
            (Name, "Robert Hale", "R. Hale", true),
            (Name, "Robert Hale", "Rose Hale", false),
            (Address, "27 Alder Street, Bath", "27 alder st", true),
            (Address, "27 Alder Street, Bath", "twenty-seven Alder Street, BA1 5QT", true),
            (Address, "105 Alder Street", "one oh five Alder Street", true),
            (Address, "2140 Alder Street", "two thousand one hundred forty Alder Street", true),
            (Address, "1234 Alder Street", "twelve thirty-four Alder Street", true),
            (Address, "2005 Alder Street", "twenty oh five Alder Street", true),
            (Address, "312 Alder Street", "three hundred twelve Alder Street", true),
            (Address, "27 Alder Street, Bath", "27 Alder Street, Hull", false),
            (Address, "27 Alder Street", "72 Alder Street", false),
            (Address, "27 Alder Street", "27 Alder Road", false),
            (Address, "Flat 2, 27 Alder Street", "2 Alder Street", false),
            (Address, "Flat 2, 27 Alder Street", "Flat 3, 27 Alder Street", false),
            (Detail, "I'm a bit hard of hearing", "I am hard of hearing", true),
            (Detail, "I'm not a driver", "I'm a driver", false),
            (Email, "a.b@example.com", "a-b@example.com", false),
        ] {
            assert_eq!(Form::of(key, one).resembles(&Form::of(key, other)), is_same, "{one} and {other}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn sameness_is_reflexive_and_symmetric(
            key in select(Key::VARIANTS),
            [one, other] in [r"((oh|ninety|hundred|st|mr|4|a|al|\PC{0,4}) ){0,30}"; 2],
        ) {
            let (one, other) = (Form::of(key, &one), Form::of(key, &other));
            prop_assert!(one.agrees_with(&one));
            prop_assert_eq!(one.resembles(&other), other.resembles(&one));
        }
    }
}
