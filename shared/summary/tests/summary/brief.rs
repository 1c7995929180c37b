use callmem_domain::estimate_tokens;
use callmem_memory::{Fact, FactStatus};
use proptest::prelude::*;

use crate::{call, fact, known, promise, seeded};

#[test]
fn a_brief_says_each_thing_once() {
    let wish = |channel: &str, value| Fact {
        said: Some("email me, never text".into()),
        ..fact(&format!("contact_by {channel}"), value, "2026-06-01")
    };
    let disputed = |value| Fact { status: FactStatus::Disputed, ..fact("phone", value, "2026-06-01") };
    let facts = vec![
        fact("name", "Rhea Voss", "2026-06-01"),
        disputed("+14155550132"),
        disputed("+14155550199"),
        fact("address billing", "9 Fern Hill", "2026-06-17"),
        wish("text", "no"),
        wish("email", "yes"),
        fact("preference", "email me, never text", "2026-06-01"),
        fact("detail", "I use a wheelchair", "2026-06-01"),
    ];
    let promises =
        vec![promise("I'll post the form", "kept", "2026-06-01"), promise("we'll refund you", "open", "2026-06-17")];
    let recent = vec![
        call("c: {request refund|Send my refund to {address|9 Fern Hill}}.").digest("2026-06-17", "2026-06-17"),
        call(
            "c: {personal_detail|I use a wheelchair} and {request refund|I want the fare back}.\nc: {complaint|Awful}.",
        )
        .digest("2026-06-01", "2026-06-01"),
    ];
    let brief = known(facts, promises, recent).brief();
    let expected = "Rhea Voss (customer c-7): 2 calls, the last 3 days ago.

Needs and preferences
- Do not text; fine to email: “email me, never text”
- “I use a wheelchair”

Commitments
- Open (from the agent, 17 June 2026): “we'll refund you”

Facts
- Phone (disputed, said 1 June 2026): +14155550132
- Phone (disputed, said 1 June 2026): +14155550199
- Billing address: 9 Fern Hill

Recent calls
- Repeat contact: 2 calls about a refund within 17 days
- 17 June 2026, about a refund: “Send my refund to [address].”
- 1 June 2026, about a refund (complained): “I want the fare back.”";
    assert_eq!(brief.text, expected);
    assert_eq!((brief.facts.len(), brief.preferences.len(), brief.commitments.len()), (5, 2, 1));
}

#[test]
fn trivia_sinks_while_needs_and_wishes_stay() {
    let mut facts = vec![
        fact("reference order", "OLD1", "2024-02-01"),
        fact("reference order", "NEW2", "2026-06-01"),
        fact("reference account", "ACC3", "2021-01-01"),
        fact("detail", "my eyesight is poor", "2021-01-01"),
        fact("preference", "only ring after six", "2021-01-01"),
    ];
    facts.extend((10..28).map(|day| fact("detail", &format!("I keep {day} hens"), &format!("2026-05-{day}"))));
    let promises = vec![promise("I'll send a voucher", "lapsed", "2024-02-01")];
    let text = known(facts, promises, vec![call("c: Hello.").digest("2026-06-01", "2026-06-01")]).brief().text;
    let told =
        ["NEW2", "ACC3", "eyesight", "after six", "27 hens", "OLD1", "voucher", "10 hens"].map(|it| text.contains(it));
    assert_eq!(told, [true, true, true, true, true, false, false, false], "{text}");
}

#[test]
fn what_the_last_call_left_undone_stays_for_a_year() {
    let tells = |day| {
        let promises = vec![promise("I'll send a voucher", "lapsed", day)];
        known(Vec::new(), promises, vec![call("c: Hello.").digest(day, day)]).brief().text.contains("voucher")
    };
    assert_eq!([tells("2025-11-01"), tells("2025-06-01")], [true, false]);
}

#[test]
fn no_commitment_is_dropped_in_silence() {
    let promises = (0..30).map(|n| promise(&format!("I'll send form {n}"), "open", "2026-06-01")).collect();
    let brief = known(Vec::new(), promises, Vec::new()).brief();
    assert!(brief.text.ends_with("- And 22 more commitments still owed"), "{}", brief.text);
    assert_eq!(brief.commitments.len(), 30);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, ..seeded() })]

    #[test]
    fn a_brief_is_bounded_and_no_value_starts_a_line(values in prop::collection::vec("(\\PC{1,40}|\n- X|”|<b>){1,12}", 0..40)) {
        let keys = ["name", "address", "detail", "preference", "reference"].into_iter().cycle();
        let facts = keys.zip(&values).map(|(key, value)| fact(key, value, "2026-06-01")).collect();
        let promises = values.iter().map(|text| promise(text, "open", "2026-06-01")).collect();
        let brief = known(facts, promises, Vec::new()).brief();
        prop_assert!(brief.tokens <= 800 && brief.tokens == estimate_tokens(&brief.text));
        prop_assert!(!brief.text.contains("\n- X") && !brief.text.contains('<'));
        prop_assert_eq!(brief.text.matches('“').count(), brief.text.matches('”').count());
    }
}
