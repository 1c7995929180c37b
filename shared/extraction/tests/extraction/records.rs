use callmem_domain::{Candidate, Field, RecordType, Span, Tier, Topic};

use crate::{Call, candidate, check, values::finds_in};

#[test]
fn rules_and_candidates_give_one_entity_a_stretch() {
    finds_in(
        |call| call,
        &[
            ("On {date July} 2nd.", "date July 2nd=2026-07-02"),
            ("Make it {date by Friday.}", "date Friday=2026-06-12"),
            ("From {date July 2nd to July 5th}.", "date July 2nd=2026-07-02; date July 5th=2026-07-05"),
            ("{date Tomorrow at 5 pm}", "date Tomorrow=2026-06-11; time 5 pm=17:00"),
            ("I'm at {address 8 March Road, Ely}.", "address 8 March Road, Ely=8 March Road, Ely"),
            ("{address 4 Elm Way 312-555-0147}", "address 4 Elm Way=4 Elm Way; phone 312-555-0147=+13125550147"),
            ("It's {person_name ines}@example.org", "email ines@example.org=ines@example.org"),
            ("You took {reference $4471}.", "money $4471=4471.00 USD"),
            ("My PIN is {reference 4471}.", "password ****=?"),
            ("I held for {money 35} minutes, {email at} least.", ""),
            ("I bought it not long {date ago}.", ""),
            ("Three nights {date from the 12th}.", "date the 12th=2026-06-12"),
            ("Is it {time just} one? Book {date the} 2nd of July at the {date latest}.", "date 2nd of July=2026-07-02"),
            ("It's {person_name Noé 🙂}", "person_name Noé=Noé"),
        ],
    );
}

#[test]
fn what_a_vendor_left_for_words_it_removed_is_no_value() {
    finds_in(
        |call| call,
        &[
            ("I'm {person_name [PII]}, or [{person_name PERSON}_NAME].", ""),
            ("It's {address 12 [PII] Lane}, for {person_name <PERSON_1>} or {person_name Jo}.", "person_name Jo=Jo"),
            ("Order {reference AB-####}, or {reference XXXX1234}, for {person_name REDACTED}.", ""),
            ("I'm [{person_name inaudible}], or {person_name [redacted]}, or {personal_detail [PII]}.", ""),
            ("{preference Ring me on [PII] instead}.", "preference Ring me on [PII] instead=?"),
            (
                "[PII] {person_name Jo} [PII] <{email jo@example.com}>",
                "person_name Jo=Jo; email jo@example.com=jo@example.com",
            ),
        ],
    );
}

#[test]
fn a_promise_is_due_on_the_day_it_names() {
    let cases = [
        ("{commitment I'll ring you on Monday}.", "2026-06-15"),
        ("{commitment I'll ring you back} later today.", "2026-06-10"),
        ("Tomorrow {commitment we will send an engineer}.", "2026-06-11"),
        ("{commitment I'll refund Monday's charge by the 19th}.", "2026-06-19"),
        ("{commitment I'll refund the fee from June 2nd}.", "none"),
        ("{commitment You'll have it within three to five working days}.", "2026-06-17"),
        ("{commitment We'll reply within 48 hours}.", "2026-06-12"),
        ("{commitment I'll call back in ten minutes}.", "2026-06-10"),
        ("{commitment I'll pay by the end of the week}.", "2026-06-12"),
        ("{commitment I'll send a second card}, which may be blue.", "none"),
        ("{commitment I'll send it}. We close on Friday.", "none"),
        ("You rang on Monday and {commitment I'll chase it}.", "none"),
        ("{commitment I'll write next week}.", "unsettled"),
    ];
    check(cases.map(|(script, due)| (script, due.into())), |script| {
        let records = Call::new(script).extract().records;
        let promise = records.iter().find(|record| record.kind == RecordType::Commitment).unwrap();
        match promise.due.unwrap() {
            Some(date) => date.to_string(),
            None if promise.unsettled == [Field::Due] => "unsettled".into(),
            None => "none".into(),
        }
    });
}

#[test]
fn an_event_shows_its_clause_masked() {
    let records = Call::new("C: {complaint My PIN 4471 never works}!").extract().records;
    assert_eq!(records[0].text, "My PIN **** never works");
    assert_eq!(records[0].value.as_deref(), Some("My PIN **** never works"));
    assert!(!records[0].secret && records[1].secret);
}

#[test]
fn what_is_open_is_listed() {
    let records =
        Call::new("{request Sort it out}, {person_name? Bo}, {date soon}, by {date? Friday}.").extract().records;
    let open: Vec<_> = records.iter().map(|record| (record.tier, record.unsettled.as_slice())).collect();
    let expected: [(Tier, &[Field]); 4] =
        [(Tier::Span, &[Field::Topic]), (Tier::Span, &[Field::Type]), (Tier::Span, &[Field::Value]), (Tier::Rule, &[])];
    assert_eq!(open, expected);
    assert_eq!(records[0].topic, Some(Topic::Other));
}

#[test]
fn a_close_second_reading_stays_as_doubtful() {
    let read_as = |kind, score| Candidate { score, ..candidate(kind, Span { turn: 0, start: 0, end: 6 }) };
    let candidates =
        vec![read_as(RecordType::Place, 0.7), read_as(RecordType::PersonName, 0.8), read_as(RecordType::Product, 0.4)];
    let records = Call { candidates, ..Call::new("Sydney") }.extract().records;
    let found: Vec<_> = records.iter().map(|it| (it.kind, it.unsettled.is_empty())).collect();
    assert_eq!(found, [(RecordType::PersonName, true), (RecordType::Place, false)]);
}

#[test]
fn a_declined_action_is_no_event() {
    let cases = [
        ("{request I'm not looking to close anything}", ""),
        ("{request please don't cancel it}", ""),
        ("{escalation I don't need to speak to a supervisor}", ""),
        ("{request why don't you cancel it}", "why don't you cancel it"),
        ("{request I don't want it, cancel it}", "I don't want it, cancel it"),
        ("{request And, um, I can't cancel online,} sadly", "I can't cancel online"),
    ];
    check(cases.map(|(script, event)| (script, event.into())), |script| {
        let mut call = Call::new(script);
        call.candidates[0].topic = Some(Topic::Cancel);
        call.extract().records.into_iter().map(|record| record.text).collect()
    });
}

#[test]
fn overlapping_requests_are_one_unless_their_topics_differ() {
    let request = |start, end, topic| Candidate {
        topic: Some(topic),
        provisional: true,
        ..candidate(RecordType::Request, Span { turn: 0, start, end })
    };
    let candidates = vec![request(0, 9, Topic::Cancel), request(7, 13, Topic::Cancel), request(0, 23, Topic::Refund)];
    let records = Call { candidates, ..Call::new("Cancel it now and repay") }.extract().records;
    let found: Vec<_> = records.iter().map(|it| (it.text.as_str(), it.topic.unwrap(), it.provisional)).collect();
    assert_eq!(found, [("Cancel it now", Topic::Cancel, true), ("Cancel it now and repay", Topic::Refund, true)]);
}
