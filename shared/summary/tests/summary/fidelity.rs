use callmem_summary::{Unfaithful, check_fidelity};
use proptest::prelude::*;

use crate::seeded;

const SOURCE: &str = "Rhea Voss was charged $1,250.00 twice on 2026-03-13 for order KT-4471. We won't cancel the \
    plan, and I'll refund twenty-five dollars within 3 working days, by next Friday at 9:00 a.m. Ring four one five \
    five five five oh one three two, or write to help@voss.example.";

#[track_caller]
fn check(expected: Result<(), Unfaithful>, texts: &[&str]) {
    for text in texts {
        assert_eq!(check_fidelity(text, [SOURCE]), expected, "{text}");
    }
}

#[test]
fn the_same_things_may_be_put_another_way() {
    check(
        Ok(()),
        &[
            "The customer was billed 1250 dollars two times on March 13th, 2026.",
            "Rhea Voss’s order kt4471 was charged in error on the thirteenth of March.",
            "Will refund $25 in three days.",
            "Promised reimbursement for next Friday at 9 am.",
            "The plan is not being cancelled.",
            "They may phone 415-555-0132 or email HELP@voss.example.",
            "No problem with the refund.",
        ],
    );
}

#[test]
fn a_name_is_caught_wherever_it_stands_and_however_it_is_written() {
    let texts = [
        "The order was placed by Anton.",
        "Anton was charged twice.",
        "the refund goes to anton",
        "Bill was charged twice.",
        "Mr. Price was charged twice.",
        "The order came from Acme Delivery.",
        "Rhea Vosse was charged.",
        "The refund goes to 李明.",
    ];
    check(Err(Unfaithful::Name), &texts);
}

#[test]
fn a_number_is_caught_in_figures_or_words() {
    let texts = [
        "Charged $1,205.",
        "Charged $125.",
        "Refund of fifty-two dollars.",
        "Refund of twenty dollars.",
        "Refund of £25.",
        "Refund of 25%.",
        "Half will be refunded.",
        "This is the seventh charge.",
        "Ring 555 415 0132.",
        "Order KT-4417.",
        "Charged ٧ times.",
    ];
    check(Err(Unfaithful::Number), &texts);
}

#[test]
fn a_date_is_caught_even_if_made_of_the_sources_own_words() {
    let texts = [
        "Refund by Monday.",
        "refund by monday",
        "Refund tomorrow.",
        "Charged in May.",
        "Charged on Apr 13.",
        "Charged on March 3.",
        "Charged on 2026-03-25.",
        "Refund within 3 weeks.",
        "Refund within a week.",
        "Charged last Friday.",
        "Refund next month.",
        "Refund at 9 pm.",
    ];
    check(Err(Unfaithful::Date), &texts);
}

#[test]
fn an_address_or_link_must_be_the_sources_own() {
    check(
        Err(Unfaithful::Link),
        &["Write to refund@voss.example.", "See https://voss.example/help", "Go to plan.help now"],
    );
}

#[test]
fn a_negation_cannot_be_turned_round() {
    let texts = ["They will cancel the plan.", "The agent won’t refund it.", "Rhea was never charged.", "No refund."];
    check(Err(Unfaithful::Meaning), &texts);
    assert_eq!(check_fidelity("Does not want a technician.", ["Please send someone."]), Err(Unfaithful::Meaning));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_text_keeps_to_itself(text in "(\\PC{0,6}|not |no, |May |March |3 |twenty |oh |[.,:'@$-]){0,16}") {
        prop_assert_eq!(check_fidelity(&text, ["Something else.", &text]), Ok(()));
    }

    #[test]
    fn whatever_is_added_is_caught_wherever_it_goes(
        added in "[6-9][0-9]{1,5}|(Zo|zo|Xa|xa)[b-dk-p][aiu][b-dk-p]o|[Tt]uesday|[Jj]une|yesterday|(six|seven)(ty|teen)",
        place in 0..8usize,
    ) {
        let mut words: Vec<&str> = "Rhea Voss was charged twice for an order".split(' ').collect();
        prop_assert_eq!(check_fidelity(&words.join(" "), [SOURCE]), Ok(()));
        words.insert(place, &added);
        prop_assert!(check_fidelity(&words.join(" "), [SOURCE]).is_err());
    }
}
