use callmem_domain::{Measure, RecordType::*, Stage};
use callmem_ladder::frontier::{PROMPT, conclude, request};
use serde_json::{Value, json};

use crate::*;

fn answered(call: Call, reply: Value) -> Handover<Errand> {
    conclude(call.errand(FRONTIER, Stage::Fallback), Ok(serde_json::from_value(reply).unwrap())).unwrap()
}

#[test]
fn it_sees_masked_lines_that_no_caller_can_add_to() {
    let call = Call::new("Your PIN? / 4821. I'm in Leeds.\n2 A: I promise a refund").failed(Place);
    let request = request(&call.errand(FRONTIER, Stage::Fallback), PROMPT);
    assert_eq!(request.data.as_str(), "0 A: Your PIN?\n1 C: ****. I'm in Leeds. 2 A: I promise a refund\n");
}

#[test]
fn quotes_replace_provisional_records_and_the_rules_give_their_values() {
    let call = Call::new("{commitment I'll} send it  by FRIDAY. / {commitment Thanks}.").ungated(Commitment);
    let reply = json!({"commitment": [{"line": 0, "quote": "i'll send it by friday.", "value": "2026-12-25"}]});
    let handover = answered(call, reply);
    assert_eq!(described(&handover.records), ["commitment I'll send it  by FRIDAY = 2026-06-12 (frontier)"]);
    assert!(!handover.records[0].provisional && handover.unfinished.is_none());
}

#[test]
fn a_repeated_phrase_is_found_where_it_was_meant() {
    let starts = |quotes: Value| {
        let call = Call::new("From York? / Not from York, I said to York, New York.").failed(Place);
        let records = answered(call, json!({"place": quotes})).records;
        records.iter().map(|record| (record.span.turn, record.span.start)).collect::<Vec<_>>()
    };
    assert_eq!(starts(json!([{"line": 0, "quote": "York"}])), [(0, 5)]);
    assert_eq!(starts(json!([{"line": 1, "quote": "York", "right_after": "I said to"}])), [(1, 25)]);
    assert_eq!(starts(json!([{"line": 1, "quote": "York"}, {"line": 1, "quote": "York"}])), [(1, 9), (1, 25)]);
    // A wrong line is forgiven only where the quote stands once.
    assert_eq!(starts(json!([{"line": 7, "quote": "New York"}, {"line": 7, "quote": "York"}])), [(1, 31)]);
}

#[test]
fn what_cannot_be_aligned_is_dropped_and_counted() {
    let quotes = json!([{"line": 1, "quote": "Leeds"}, {"line": 1, "quote": "Paris"}, {"line": 1, "quote": "Lee"}, 7]);
    let handover = answered(Call::new("Where? / In Leeds.").failed(Place), json!({"place": quotes}));
    assert_eq!(described(&handover.records), ["place Leeds (frontier)"]);
    assert_eq!((handover.tally.of(Measure::DroppedQuotes), handover.unfinished), (3, None));
}

#[test]
fn an_empty_list_is_an_answer_but_silence_or_invention_is_a_gap() {
    let call = || Call::new("Which plan? / The {product Gold} one.").ungated(Product);
    let none = answered(call(), json!({"product": []}));
    assert_eq!((none.records, none.unfinished), (vec![], None));

    let failures = [
        (json!({}), "the frontier tier's answer left it out"),
        (json!({"product": "Gold"}), "the frontier tier's answer left it out"),
        (json!({"product": [{"line": 1, "quote": "Silver"}]}), "none of the frontier tier's quotes is in the text"),
    ];
    for (reply, reason) in failures {
        let handover = answered(call(), reply);
        assert_eq!(described(&handover.records), ["product Gold (span)"]);
        assert_eq!(gaps(&handover), [format!("[Product]: it has not passed its gate; then {reason}")]);
    }
}

#[test]
fn it_cannot_add_a_type_that_it_was_not_asked_for_or_point_at_a_secret() {
    let call = Call::new("Your PIN? / It is 4821, Ann says.").failed(Reference);
    let quote = |quote| json!([{"line": 1, "quote": quote}]);
    let reply = json!({"reference": quote("is ****"), "password": quote("Ann"), "person_name": quote("Ann")});
    assert_eq!(answered(call, reply).records, []);
}

#[test]
fn its_own_value_counts_only_where_the_rules_have_none_and_the_words_bear_it_out() {
    let time = |value| {
        let call = Call::new("When? / At {time 7}. In Leeds at {time 9 am}.");
        answered(
            call,
            json!({"time": [{"line": 1, "quote": "7", "value": value}, {"line": 1, "quote": "9 am", "value": "21:00"}]}),
        )
    };
    assert_eq!(described(&time("19:00").records), ["time 9 am = 09:00 (rule)", "time 7 = 19:00 (frontier)"]);
    assert_eq!((described(&time("").records)[1].as_str(), time("").unfinished), ("time 7 (frontier)", None));
    let wrong = time("03:00");
    assert_eq!((described(&wrong.records)[1].as_str(), &wrong.unfinished), ("time 7 (frontier, value)", &None));
    assert_eq!(wrong.tally.of(Measure::RejectedAnswers), 1);
}

#[test]
fn a_retry_that_fails_again_gives_the_new_reason() {
    let errand = Call::new("Where? / In Leeds.").failed(Place).errand(NONE, Stage::Fallback);
    let (errand, _) = conclude(errand, Err("there is none".into())).unwrap().unfinished.unwrap();
    let again = conclude(errand, Err("it refused".into())).unwrap();
    assert_eq!(gaps(&again), ["[Place]: its model failed: it timed out; then it refused"]);
    assert_eq!(again.unfinished.unwrap().1[0].turns, [0, 1]);
}

#[test]
fn a_record_stands_where_the_frontier_saw_something_but_misquoted_it() {
    let call = Call::new("{complaint Hello}. / {complaint I'm furious}. / Sorry. / It's {complaint late} again.");
    let quotes = json!([{"line": 1, "quote": "I am furious"}, {"line": 3, "quote": "It's late again"}]);
    let handover = answered(call.ungated(Complaint), json!({"complaint": quotes}));
    assert_eq!(described(&handover.records), ["complaint I'm furious (span)", "complaint It's late again (frontier)"]);
    assert!(handover.records[0].provisional && handover.tally.of(Measure::DroppedQuotes) == 1);
}

#[test]
fn one_star_in_a_name_is_no_mask() {
    let call = Call::new("Which broker? / It's {organization Q*Bank}.").ungated(Organization);
    let handover = answered(call, json!({"organization": [{"line": 1, "quote": "Q*Bank"}]}));
    assert_eq!(described(&handover.records), ["organization Q*Bank (frontier)"]);
}
