//! Numbers, in figures or in words.

use std::collections::HashSet;

use text2num::{LangInterpreter, digit_string::DigitString, lang::English};

use super::{Reading, words::Word};

/// The most words or groups that one number is looked for in.
const LONGEST: usize = 24;
/// Words that say how much, or of what, and so must be in the source as a figure must.
const MEASURES: &str =
    "dollar|pound|euro|yen|rupee|cent|pence|percent|half|quarter|coupl|dozen|doubl|tripl|hundr|thousand|million";

pub(super) fn unit_of_sign(sign: char) -> Option<&'static str> {
    let units = [('$', "dollars"), ('£', "pounds"), ('€', "euros"), ('¥', "yen"), ('₹', "rupees"), ('%', "percent")];
    units.into_iter().find_map(|(known, unit)| (known == sign).then_some(unit))
}

/// "1,250.00" is "1250", and "9:00" is "9".
pub(super) fn normalise(figures: &str) -> String {
    let has_thousands = figures.split('.').next().is_some_and(|whole| whole.split(',').skip(1).all(|it| it.len() == 3));
    let figures = if has_thousands { figures.replace(',', "") } else { figures.into() };
    figures.strip_suffix(".00").or(figures.strip_suffix(":00")).unwrap_or(&figures).into()
}

/// The words, with each number that is spelled out made one word of figures.
pub(super) fn in_figures(words: Vec<Word>) -> Vec<Word> {
    let mut read: Vec<Word> = Vec::with_capacity(words.len());
    let mut rest = words.as_slice();
    while let Some(first) = rest.first() {
        let is_digit = first.is("oh|o") && !first.opens_clause && read.last().is_some_and(|word| word.is_number);
        let number = match first.text.as_str() {
            _ if is_digit => Some((1, 0)),
            "zero" | "nought" => Some((1, 0)),
            "twice" => Some((1, 2)),
            "thrice" => Some((1, 3)),
            _ => spelled(rest),
        };
        read.push(match number {
            Some((_, value)) => Word { text: value.to_string(), is_number: true, ..first.clone() },
            None => first.clone(),
        });
        rest = &rest[number.map_or(1, |(length, _)| length)..];
    }
    read
}

/// How many of the words make one number, and its value.
fn spelled(words: &[Word]) -> Option<(usize, u64)> {
    let (mut number, mut longest) = (DigitString::new(), None);
    for (at, word) in words.iter().enumerate().take(LONGEST) {
        if word.is("and") && at > 0 && words[at - 1].is("hundred|thousand|million") {
            continue;
        }
        // text2num also reads "ones", "seconds" and the letter o.
        let is_other =
            word.is_number || word.text.ends_with('s') || word.is("o|zero|nought") || at > 0 && word.opens_clause;
        if is_other || English::new().apply(&word.text, &mut number).is_err() || number.len() > 15 {
            break;
        }
        longest = Some((at + 1, number.parse()));
        if number.is_ordinal() {
            break;
        }
    }
    longest
}

/// Whether every number is in a source. One that is given in groups must be there whole and in order.
pub(super) fn are_among(words: &[Word], sources: &[Reading]) -> bool {
    let mut known = HashSet::new();
    for run in sources.iter().flat_map(|source| runs(&source.words)) {
        for start in 0..run.len() {
            let ends = start + 1..=run.len().min(start + LONGEST);
            known.extend(ends.map(|end| joined(&run[start..end])));
        }
    }
    let measures: HashSet<&str> = sources.iter().flat_map(|source| source.words.iter().filter_map(measure)).collect();
    runs(words).flat_map(|run| run.chunks(LONGEST)).all(|run| known.contains(&joined(run)))
        && words.iter().filter_map(measure).all(|it| measures.contains(it))
}

fn runs(words: &[Word]) -> impl Iterator<Item = &[Word]> {
    words.chunk_by(|a, b| a.is_number && b.is_number && !b.opens_clause).filter(|run| run[0].is_number)
}

fn joined(run: &[Word]) -> String {
    run.iter().map(|word| word.text.as_str()).collect()
}

fn measure(word: &Word) -> Option<&str> {
    match word.text.as_str() {
        "usd" | "bucks" => Some("dollar"),
        "gbp" | "quid" => Some("pound"),
        "eur" => Some("euro"),
        _ => MEASURES.split('|').find(|&stem| stem == word.stem || stem == word.text),
    }
}
