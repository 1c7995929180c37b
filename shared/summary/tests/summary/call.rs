use callmem_domain::{Role, Topic, slice_chars};
use callmem_summary::{Author, CallSummary, Ending, Talk, Unfaithful};
use proptest::prelude::*;
use serde_json::{Map, Value, json};

use crate::{Call, call, said, seeded};

const LEAK: &str = "a: Gas Direct, how can I help?
    c: Hi there. Um, so my boiler is leaking, and {request technical_problem|I need an engineer}. It's urgent.
    a: {resolution|I've turned off the supply}, and if the part doesn't come {commitment|I'll ring you on Monday}.
    c: Fine. {commitment|I'll send a photo}, but I can't today.";

#[track_caller]
fn check_reason(script: &str, expected: &str) {
    assert_eq!(call(script).summary().reason.unwrap().text, expected);
}

#[test]
fn a_summary_quotes_whole_clauses() {
    let summary = call(LEAK).summary();
    assert_eq!(summary.reason.unwrap().text, "my boiler is leaking, and I need an engineer.");
    assert_eq!(summary.topics, [Topic::TechnicalProblem]);
    let outcome = summary.outcome.unwrap();
    assert_eq!((outcome.status, &*outcome.sentence.text), (Ending::Resolved, "I've turned off the supply"));
    let items: Vec<_> = summary.action_items.iter().map(|item| (item.by, &*item.sentence.text)).collect();
    let expected =
        [(Role::Agent, "if the part doesn't come I'll ring you on Monday."), (Role::Customer, "I'll send a photo")];
    assert_eq!(items, expected);
}

#[test]
fn a_fragment_is_widened_but_not_without_end() {
    check_reason(
        "c: Can Dr. J. Okoro {request booking|see me} at 9 a.m. on Friday? Thanks.",
        "Can Dr. J. Okoro see me at 9 a.m. on Friday?",
    );
    check_reason("c: hi yeah the van never came {request delivery|where is it}", "the van never came where is it");
    let ramble = "the weather was bad that day ".repeat(30);
    check_reason(
        &format!("c: {ramble}and i {{request refund|want my money}} back so i {ramble}"),
        "i want my money back",
    );
    check_reason(&format!("c: {ramble}{{request refund|give me my money back}} {ramble}"), "give me my money back");
}

#[test]
fn talk_without_punctuation_is_parted_where_its_events_meet() {
    let summary = call(
        "c: {complaint|this is no good} {escalation|get me a manager}
         a: okay no problem {commitment|she will ring you} {commitment|today}",
    )
    .summary();
    let texts: Vec<_> = summary.sentences().into_iter().map(|sentence| sentence.text).collect();
    assert_eq!(
        texts,
        ["Complaint: this is no good", "Outcome, escalated: get me a manager", "Action item: she will ring you today"]
    );
}

#[test]
fn a_promise_is_parted_from_what_is_done_but_not_from_its_condition() {
    let promised = |script| call(script).summary().action_items.remove(0).sentence.text;
    assert_eq!(promised("a: {resolution|it's blocked} and {commitment|a new one goes out}"), "a new one goes out");
    assert_eq!(promised("a: once {resolution|it's paid} {commitment|we ship}"), "once it's paid we ship");
}

#[test]
fn the_outcome_is_the_resolution_that_answers_the_request() {
    let script = "c: {request lost_card|I've lost my card}.
        a: {resolution|The card is blocked}. {resolution|I've made a note}.
        c: {resolution|Good, that's my lost card sorted}.";
    assert_eq!(call(script).summary().outcome.unwrap().sentence.text, "The card is blocked.");
}

#[test]
fn nothing_is_said_of_a_call_that_shows_nothing() {
    let chat = call("a: {request booking|Would you like to book a visit}?\nc: Sorry, wrong number.");
    assert_eq!(chat.summary(), CallSummary::default());
}

#[test]
fn the_outcome_is_what_came_last() {
    let ending = |script| call(script).summary().outcome.map(|outcome| outcome.status);
    assert_eq!(ending("c: {escalation|Get me a manager}.\na: {resolution|It's refunded}."), Some(Ending::Resolved));
    assert_eq!(ending("a: {resolution|It's refunded}.\nc: {escalation|Get me a manager}."), Some(Ending::Escalated));
    assert_eq!(ending("a: {commitment|We'll look into it}."), Some(Ending::FollowUp));
    assert_eq!(ending("c: {commitment|I'll think about it}."), None);
}

#[test]
fn a_long_call_has_a_short_summary() {
    let turns: Vec<String> = (0..3000).map(|n| format!("a: {{commitment|I'll send form {}}}.", n / 2)).collect();
    let summary = call(&turns.join("\n")).summary();
    assert_eq!((summary.action_items.len(), summary.more_action_items), (50, 1450));
    assert_eq!(summary.short_fields().unwrap().schema["required"].as_array().unwrap().len(), 12);
}

#[test]
fn talk_figures_come_from_times_alone() {
    let spells = [
        (Role::Agent, "Let me explain.", 1.0, 11.0),
        (Role::Customer, "Mm-hmm.", 3.0, 4.0),
        (Role::Customer, "No, wait.", 10.0, 14.0),
        (Role::Agent, "Found it.", 34.0, 39.0),
    ];
    let timed =
        |(role, text, start, end)| callmem_domain::Turn { start_s: Some(start), end_s: Some(end), ..said(role, text) };
    let mut call = Call { turns: spells.map(timed).into(), records: Vec::new() };
    let (agent_share, customer_share, silence_s) = (0.75, 0.25, 20.0);
    let talk =
        Talk { duration_s: 38.0, agent_share, customer_share, silence_s, longest_silence_s: 20.0, interruptions: 1 };
    assert_eq!(call.summary().talk, Some(talk));
    call.turns[2].end_s = None;
    assert_eq!(call.summary().talk, None);
}

/// What becomes of one line that the small tier writes for a field of the leak.
fn shortened(field: &str, line: Value) -> Result<(), Unfaithful> {
    let good = json!({"reason": "Needs an engineer for a leaking boiler.", "promise_2": "Send a photo.",
        "promise_1": "Ring on Monday if the part does not come."});
    let mut answer: Map<String, Value> = crate::typed(good);
    answer.insert(field.into(), line);
    let mut summary = call(LEAK).summary();
    let (quoted, refusals) = (summary.sentences(), summary.shorten(&answer));
    let kept: Vec<_> = summary.sentences().into_iter().filter(|it| it.tier == Author::Extractive).collect();
    assert!(kept.len() == 1 + refusals.len() && kept.iter().all(|sentence| quoted.contains(sentence)));
    refusals.first().copied().map_or(Ok(()), Err)
}

#[test]
fn each_short_field_is_judged_by_its_own_snippet() {
    use Unfaithful::*;
    let cases = [
        ("reason", json!("The customer's boiler is leaking."), Ok(())),
        ("reason", json!("Needs an engineer on Monday."), Err(Date)),
        ("reason", json!("Needs an engineer from Gas Direct."), Err(Name)),
        ("reason", json!("The boiler is not leaking."), Err(Meaning)),
        ("reason", json!("Wants to upgrade the broadband plan."), Err(Rambling)),
        ("reason", json!("why the customer called"), Err(Rambling)),
        ("reason", json!("The boiler is leaking. The engineer is leaking."), Err(Rambling)),
        ("reason", json!("boiler boiler boiler boiler"), Err(Rambling)),
        ("reason", json!("{\"reason\": \"leaking boiler\"}"), Err(Rambling)),
        ("reason", json!("boiler"), Err(Rambling)),
        ("reason", json!(null), Err(Rambling)),
        ("promise_1", json!("Ring on Monday."), Err(Meaning)),
        ("promise_2", json!("The agent will send a photo."), Err(Meaning)),
        ("promise_2", json!("Send two photos."), Err(Number)),
    ];
    for (field, line, expected) in cases {
        assert_eq!(shortened(field, line.clone()), expected, "{line}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn each_sentence_is_exactly_what_it_cites(
        [before, inside, after] in [0; 3].map(|_| "([a-zé。]{1,9}[ ,.?]{1,2}|and i |so |Mr[.] |\u{a0}){1,70}"),
    ) {
        let call = call(&format!("c: x{before}{{request refund|{{commitment|{inside}}}}}{after}x"));
        for sentence in call.summary().sentences() {
            let [span] = sentence.citations[..] else { panic!("one span") };
            let cited = slice_chars(call.turns[0].text.as_str(), span.chars()).unwrap();
            prop_assert_eq!(sentence.text.split_once(": ").unwrap().1, cited);
            prop_assert!(span.overlaps(call.records[0].span) && span.chars().len() <= 280);
        }
    }
}
