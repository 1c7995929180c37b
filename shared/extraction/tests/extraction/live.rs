//! A call that is going on: nothing that its end will mask is shown on the way.

use callmem_domain::RecordType;
use callmem_extraction::{Extraction, Extractor};
use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};

use crate::{
    Call, check,
    properties::{DIGITS, card, say},
};

/// The call as it is shown after each of its turns, and then once it is closed.
fn stages(script: &str) -> Vec<Extraction> {
    let Call { turns, candidates, settings, .. } = Call::new(script);
    let rules = Extractor::new(&settings).unwrap();
    let so_far = (1..=turns.len()).map(|said| rules.extract_so_far(turns[..said].to_vec(), &candidates, None));
    so_far.chain([rules.extract(turns.clone(), &candidates, None)]).collect()
}

fn so_far(script: &str) -> Extraction {
    stages(script).into_iter().nth_back(1).unwrap()
}

fn text(shown: &Extraction) -> String {
    Vec::from_iter(shown.turns.iter().map(|turn| turn.text.as_str())).join(" / ")
}

/// In its turns or its records.
fn shows_a_digit(shown: &Extraction) -> bool {
    let values = shown.records.iter().flat_map(|record| &record.value).cloned();
    values.chain([text(shown)]).any(|text| {
        let mut words = text.split(|c: char| !c.is_alphabetic());
        text.contains(char::is_numeric) || words.any(|word| DIGITS.contains(&word) || ["double", "oh"].contains(&word))
    })
}

const BREAKS: [&str; 5] = [" / C: ", " / A: Mm-hm. / C: ", " / A: Okay, go on. / C: ", ". / A: Yes. / C: Um, ", " "];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_piece_of_a_card_is_ever_shown(
        digits in card(),
        lead in select(&["C: ", "C: Here you are: ", "A: Card number? / C: ", "C: My order number is "][..]),
        pieces in vec((1..12usize, 0..6u8, select(&BREAKS[..])), 19),
    ) {
        let (mut script, mut rest) = (lead.to_owned(), &digits[..]);
        for (size, style, gap) in pieces {
            let (piece, after) = rest.split_at(size.min(rest.len()));
            script += &(say(piece, style) + if after.is_empty() { "" } else { gap });
            rest = after;
            if rest.is_empty() {
                break;
            }
        }
        for shown in stages(&format!("{script} / A: Thank you, that has gone through.")) {
            prop_assert!(!shows_a_digit(&shown), "{script}\n{}", text(&shown));
        }
    }

    #[test]
    fn a_pin_is_never_shown_however_late_its_cue(
        digits in vec(0..10usize, 4..7),
        (style, split) in (0..6u8, 1..7usize),
        between in vec(select(&["A: Sorry, what was that for?", "C: The machine kept my card."][..]), 0..6),
        taken_for in select(&["reference", "phone", "money", "date"][..]),
    ) {
        let pieces = digits.chunks(split.max(3)).map(|piece| format!("{{{taken_for} {}}}", say(piece, style)));
        let first = if digits.len() == 6 { Vec::from_iter(pieces).join(" / C: ") } else { say(&digits, style) };
        let turns = [vec![&*format!("C: {first}")], between, vec![&format!("C: My PIN is {}.", say(&digits, 0))]].concat().join(" / ");
        for shown in stages(&turns).iter().rev().skip(1) {
            prop_assert!(!shows_a_digit(shown), "{turns}\n{}", text(shown));
        }
    }
}

#[test]
fn a_number_is_held_back_until_the_call_explains_it() {
    let cases = [
        ("C: Call me on 415 555 0132.", "Call me on 415 555 0132."),
        ("C: My order number is AB-48120.", "My order number is AB-48120."),
        ("C: My order number is 77120.", "My order number is 77120."),
        ("C: My order number is 48120.", "My order number is *****."),
        ("C: Order 48120. / A: It left the depot.", "Order 48120. / It left the depot."),
        ("C: I paid $450 for 2 chairs.", "I paid $450 for 2 chairs."),
        ("C: It goes to {address 1200 Mill Lane}.", "It goes to 1200 Mill Lane."),
        ("C: Is {reference 9471} any use? / A: What do you want done?", "Is **** any use? / What do you want done?"),
        ("C: Try K7Q2ZP and tell me more.", "Try ****** and tell me more."),
        ("C: Account number 71926819, as before.", "Account number ********, as before."),
        ("C: It was May 2, 1971, as before.", "It was ***********, as before."),
    ];
    check(cases.map(|(script, shown)| (script, shown.into())), |script| text(&so_far(script)));
}

#[test]
fn what_is_held_back_has_no_record_until_it_is_settled() {
    let kinds = |shown: &Extraction| Vec::from_iter(shown.records.iter().map(|record| record.kind));
    let shown = stages("C: My order number is 48120. / A: It left the depot.");
    assert_eq!(
        Vec::from_iter(shown.iter().map(kinds)),
        [vec![], vec![RecordType::Reference], vec![RecordType::Reference]]
    );
}
