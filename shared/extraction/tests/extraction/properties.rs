use callmem_domain::{RecordType, Role, Span, Turn, slice_chars};
use callmem_extraction::{ExtractionSettings, Extractor};
use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};

use crate::{Call, candidate};

pub const DIGITS: [&str; 10] = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"];

/// Words that the rules act on, so that random text reaches deep into them.
const WORDS: &str = "card number PIN password is was my your born date of birth sort code account order last four expiry \
    at dot com @ double oh hundred thousand million billion and a twenty first ninth 31st 0 7 12 30 415 2026 4471 0566 \
    99999999999999999999999 $ £ dollars cents point k March may Friday next week days ago in within the end half past \
    to pm : . , - / ? ( ) + ' 's B as bravo GB29 é İ ß 😊 ٤ \u{200b} \u{301} um phone maiden name years from now";

fn text() -> impl Strategy<Value = String> {
    let word = prop_oneof![12 => select(WORDS.split(' ').collect::<Vec<_>>()).prop_map(String::from), 1 => ".{0,3}"];
    vec((word, select(&[" ", " ", " ", ""][..])), 0..24)
        .prop_map(|words| words.into_iter().map(|(word, gap)| word + gap).collect())
}

fn kind() -> impl Strategy<Value = RecordType> {
    select(RecordType::BUILT_IN)
}

/// The digits of a number that passes the Luhn check, from a network's prefix.
pub fn card() -> impl Strategy<Value = Vec<usize>> {
    let networks =
        [("4", 16), ("4", 13), ("4", 19), ("53", 16), ("2221", 16), ("37", 15), ("36", 14), ("6011", 16), ("62", 19)];
    (select(networks.to_vec()), vec(0..10usize, 18)).prop_map(|((prefix, length), rest)| {
        let mut digits: Vec<usize> =
            prefix.bytes().map(|digit| usize::from(digit - b'0')).chain(rest).take(length - 1).collect();
        let weigh = |(at, &digit): (usize, &usize)| if at % 2 == 0 { digit * 2 / 10 + digit * 2 % 10 } else { digit };
        digits.push((10 - digits.iter().rev().enumerate().map(weigh).sum::<usize>() % 10) % 10);
        digits
    })
}

pub fn say(group: &[usize], style: u8) -> String {
    let each = |say: &dyn Fn(usize) -> String, gap| group.iter().map(|&digit| say(digit)).collect::<Vec<_>>().join(gap);
    match (style, group) {
        (0, _) => each(&|digit| digit.to_string(), ""),
        (1, _) => each(&|digit| digit.to_string(), "-"),
        (2, _) => each(&|digit| char::from_u32(0x966 + digit as u32).unwrap().into(), ""),
        (3, [first, second, rest @ ..]) if first == second => {
            format!("double {} {}", DIGITS[*first], say(rest, 5)).trim().into()
        }
        // On its own, "oh" is a remark.
        (4, [_, _, ..]) => each(&|digit| if digit == 0 { "oh" } else { DIGITS[digit] }.into(), " "),
        _ => each(&|digit| DIGITS[digit].into(), ", "),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_valid_card_is_masked_however_it_is_read_out(
        digits in card(),
        size in 2..7usize,
        manner in vec((0..6u8, select(&[" ", " ", ", ", ". ", " - ", ", um, ", " and then ", " / A: Mm-hmm. / C: "][..])), 10),
    ) {
        let groups = digits.chunks(size).zip(manner).map(|(group, (style, gap))| say(group, style) + gap);
        let script = format!("C: Here you are: {}", groups.collect::<String>());
        let masked: Vec<_> = Call::new(&script).extract().turns.iter().map(|turn| turn.text.as_str().to_owned()).collect();
        let masked = masked.join(" ");
        let is_left = masked.contains(char::is_numeric) || DIGITS.iter().chain(&["double", "oh"]).any(|word| masked.contains(word));
        prop_assert!(!is_left, "{script}\n{masked}");
    }

    #[test]
    fn any_call_keeps_its_offsets_and_leaks_nothing(
        texts in vec((text(), select(&[Role::Agent, Role::Customer, Role::Unknown][..])), 0..4),
        pointed in vec((kind(), 0..5usize, 0..60usize, 0..90usize), 0..8),
        also_masked in vec(kind(), 0..2),
        started_at in select(&[None, Some("2028-02-29T23:59:00Z"), Some("9999-12-29T00:00:00Z"), Some("-009998-01-02T00:00:00Z")][..]),
    ) {
        let turns: Vec<Turn> = texts.iter().map(|(text, role)| Turn::new(*role, text)).collect();
        let candidates = pointed.into_iter().map(|(kind, turn, start, end)| candidate(kind, Span { turn, start, end })).collect();
        let settings = ExtractionSettings { mask: also_masked, ..Default::default() };
        let done = Call { turns, candidates, settings, started_at }.extract();

        prop_assert!(done.records.is_sorted_by_key(|record| record.span));
        prop_assert_eq!(done.turns.len(), texts.len());
        for (turn, (said, _)) in texts.iter().enumerate() {
            let is_secret = |at| done.records.iter().any(|it| it.secret && it.span.turn == turn && it.span.chars().contains(&at));
            let expected: String = said.chars().enumerate().map(|(at, c)| if is_secret(at) { '*' } else { c }).collect();
            prop_assert_eq!(done.turns[turn].text.as_str(), expected);
        }
        for record in &done.records {
            prop_assert_eq!(slice_chars(done.turns[record.span.turn].text.as_str(), record.span.chars()), Some(&*record.text));
            if record.secret {
                prop_assert_eq!((&record.value, record.due.flatten()), (&None, None));
            } else if record.kind.is_event() {
                prop_assert_eq!(record.value.as_ref(), Some(&record.text));
            } else {
                prop_assert!(!done.records.iter().any(|other| other.secret && other.span.overlaps(record.span)));
            }
        }
    }

    #[test]
    fn no_uuid_is_masked_for_its_form(ids in vec("[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89AB][0-9a-f]{3}-[0-9a-f]{12}", 8)) {
        let extractor = Extractor::new(&ExtractionSettings::default()).unwrap();
        let metadata = callmem_domain::Metadata::from_iter([("contact_id".into(), ids.into())]);
        prop_assert_eq!(extractor.mask_metadata(metadata.clone()), metadata);
    }

    #[test]
    fn any_text_is_safe_as_metadata_or_an_identifier(key in text(), value in text()) {
        let extractor = Extractor::new(&ExtractionSettings::default()).unwrap();
        let masked = extractor.mask_metadata([(key, value.clone().into())].into_iter().collect());
        prop_assert_eq!(masked.values().next().unwrap().as_str().unwrap().chars().count(), value.chars().count());
        prop_assert!(extractor.phone(&value).is_none_or(|phone| phone.starts_with('+')));
        prop_assert!(extractor.email(&value).is_none_or(|email| email.contains('@')));
    }
}
