//! The values and times that a question or a passage mentions, in the forms by which search matches them.

mod period;

use std::ops::Range;

use callmem_domain::{Record, RecordType, slice_chars};
use jiff::civil::Date;
pub use period::Period;

use crate::{
    Extractor,
    line::Line,
    text::{Kind, Weight, spell},
    values::{date, email, money, time},
};

const SHORTEST_CODE: usize = 4;
/// A phone number ends the same with or without its country and area.
const LOCAL_DIGITS: usize = 7;
/// "Ab 12 ea 34" is one code in this many pieces.
const MOST_PIECES: usize = 6;
const LONGEST_LETTER_GROUP: usize = 4;

impl Extractor {
    /// Every reference, phone number, e-mail address and amount that the text may hold, each in the one form that
    /// it has however it is spaced or spelled aloud. Where it is unclear what belongs together, all readings are given.
    pub fn exact_forms(&self, text: &str) -> Vec<String> {
        let line = Line::new(text);
        let mut forms =
            Vec::from_iter(email::find(&line, true).filter_map(|tokens| {
                email::value(&line.tokens[tokens.clone()], slice_chars(text, line.chars(&tokens))?)
            }));
        let amounts = Vec::from_iter(money::find(&line));
        let values = amounts.iter().filter_map(|tokens| money::value(&line.tokens, tokens, self.region));
        forms.extend(values.map(|value| amount_form(&value)));

        let mut is_taken = vec![false; line.tokens.len()];
        for tokens in amounts.into_iter().chain(date::find(&line, self.region)).chain(time::find(&line)) {
            is_taken[tokens].fill(true);
        }
        let is_free = |tokens: &Range<usize>| is_taken[tokens.clone()].contains(&false);
        let runs =
            line.numbers.iter().chain(&line.codes).filter(|run| is_free(&run.tokens)).map(|run| run.text.clone());
        let pieces = Vec::from_iter(pieces(&line).filter(|(tokens, _)| is_free(tokens)));
        forms.extend(runs.chain(joined(&pieces)).filter(|code| is_code(code)).flat_map(code_forms));
        forms.sort_unstable();
        forms.dedup();
        forms
    }

    /// The stretches of time that a question names. Those that need a day to count from are counted back from `today`.
    pub fn periods(&self, question: &str, today: Date) -> Vec<Period> {
        let found = Line::new(question).scan(|cursor| period::read(cursor, self.region, today));
        found.into_iter().map(|(_, period)| period).collect()
    }
}

/// A record's value as [`Extractor::exact_forms`] gives it. The record may know more than its own turn says.
pub fn exact_forms_of(record: &Record) -> Vec<String> {
    let Some(value) = &record.value else { return Vec::new() };
    match record.kind {
        RecordType::Email => vec![value.clone()],
        RecordType::Money => vec![amount_form(value)],
        RecordType::Phone | RecordType::Reference => code_forms(value.trim_start_matches('+').to_lowercase()).collect(),
        _ => Vec::new(),
    }
}

/// The digits that are said: "84.99 USD" is "8499", and "40.00 GBP" is "40".
fn amount_form(value: &str) -> String {
    let number = value.split(' ').next().unwrap_or_default();
    number.trim_end_matches(".00").replace('.', "")
}

fn code_forms(code: String) -> impl Iterator<Item = String> {
    let may_be_phone = code.len() > LOCAL_DIGITS && code.bytes().all(|byte| byte.is_ascii_digit());
    may_be_phone.then(|| code[code.len() - LOCAL_DIGITS..].to_owned()).into_iter().chain([code])
}

fn is_code(code: &str) -> bool {
    let is_year = code.parse().is_ok_and(|year: u16| (1900..2100).contains(&year));
    code.len() >= SHORTEST_CODE && code.contains(|c: char| c.is_ascii_digit()) && !is_year
}

/// The runs of digits and letters, and the short words that could be letters of a code.
fn pieces(line: &Line) -> impl Iterator<Item = (Range<usize>, String)> {
    line.tokens.iter().enumerate().filter_map(|(at, token)| match line.code_at(at) {
        Some(run) => (run.tokens.start == at).then(|| (run.tokens.clone(), run.text.clone())),
        None if token.is("-") => Some((at..at + 1, String::new())),
        None => {
            let may_be_letters = token.kind == Kind::Word
                && token.text.len() <= LONGEST_LETTER_GROUP
                && (token.weight == Weight::Content || token.capitals)
                && line.cue_at(at).is_none();
            may_be_letters.then(|| (at..at + 1, spell(&line.tokens[at..=at])))
        }
    })
}

/// What each stretch of pieces that touch would spell, unless it is more like "sent 2" than like a code.
fn joined(pieces: &[(Range<usize>, String)]) -> impl Iterator<Item = String> {
    let touching = pieces.chunk_by(|(before, _), (after, _)| before.end == after.start);
    let codes = touching.flat_map(|pieces| (0..pieces.len()).map(|first| &pieces[first..])).flat_map(|pieces| {
        pieces.iter().take(MOST_PIECES).scan(String::new(), |code, (_, piece)| {
            code.push_str(piece);
            Some(code.clone())
        })
    });
    codes.filter(|code| code.bytes().filter(u8::is_ascii_digit).count() > 1)
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;
    use crate::ExtractionSettings;

    fn rules() -> Extractor {
        Extractor::new(&ExtractionSettings::default()).unwrap()
    }

    #[test]
    fn every_way_of_giving_a_value_has_its_form() {
        let cases: [(&str, &[&str]); 6] = [
            ("ab48213", &["AB-48213", "order ab 482 13", "A B four eight two one three", "alpha bravo 48213?"]),
            ("ab12ea34", &["AB12EA34", "ab 12 ea 34", "ab-12-ea-34"]),
            (
                "5550132",
                &["(415) 555-0132", "+14155550132", "555 0132", "four one five, triple five, oh one three two"],
            ),
            ("j.smith@example.com", &["J.Smith@Example.com", "j dot smith at example dot com"]),
            ("8499", &["$84.99", "84.99", "eighty-four dollars and ninety-nine cents", "eighty-four ninety-nine"]),
            ("1200", &["£1,200.00", "1200", "twelve hundred pounds"]),
        ];
        for (form, ways) in cases {
            for way in ways {
                assert!(rules().exact_forms(way).iter().any(|it| it == form), "{way}: {:?}", rules().exact_forms(way));
            }
        }
    }

    #[test]
    fn dates_times_and_counts_are_no_codes() {
        assert_eq!(rules().exact_forms("On May 23, 2023 at 10:30 am, or in 2024, we sent 2 of them."), [""; 0]);
    }

    #[test]
    fn periods_are_read_as_past() {
        let today = date(2026, 5, 13);
        let cases = [
            ("what was said in March 2026?", "2026-03-01..2026-03-31"),
            ("on 4 May", "2026-05-04..2026-05-04 yearly"),
            ("the call of June 3rd, 2025", "2025-06-03..2025-06-03"),
            ("back in June", "2025-06-01..2025-06-30 yearly"),
            ("in may", "2026-05-01..2026-05-31 yearly"),
            ("last December", "2025-12-01..2025-12-31"),
            ("last May", "2025-05-01..2025-05-31"),
            ("last week", "2026-05-04..2026-05-10"),
            ("the last week of August 2025", "2025-08-01..2025-08-31"),
            ("this month", "2026-05-01..2026-05-31"),
            ("last year", "2025-01-01..2025-12-31"),
            ("in the past three months", "2026-02-13..2026-05-13"),
            ("during 2024", "2024-01-01..2024-12-31"),
            ("yesterday", "2026-05-12..2026-05-12"),
            ("on Friday", "2026-05-08..2026-05-08"),
            ("may I have order 2024, the last one, for March Hare Ltd", ""),
        ];
        for (question, expected) in cases {
            let write = |it: &Period| format!("{}..{}{}", it.first, it.last, if it.is_yearly { " yearly" } else { "" });
            assert_eq!(String::from_iter(rules().periods(question, today).iter().map(write)), expected, "{question}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_code_is_the_same_however_it_is_spaced(groups in prop::collection::vec("[3-9][0-9]{2,3}", 2..4), gap in "[ -]") {
            let code = format!("kx{}", groups.concat());
            let spaced = format!("about KX{gap}{}?", groups.join(&gap));
            prop_assert!(rules().exact_forms(&spaced).contains(&code));
        }

        #[test]
        fn any_text_can_be_read(text in "(last |in |the past |may |[0-9]{1,5} |weeks |years |\\PC{0,4}){0,12}") {
            prop_assert!(rules().exact_forms(&text).iter().all(|form| !form.is_empty()));
            prop_assert!(rules().periods(&text, date(2026, 5, 13)).iter().all(|it| it.first <= it.last));
        }
    }
}
