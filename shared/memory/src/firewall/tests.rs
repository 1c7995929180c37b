use proptest::{prelude::*, sample::select, test_runner::RngSeed};

use super::*;
use crate::testing::Script;

/// Each claim as `mode [qualifier] key value`.
fn heard(script: &Script) -> String {
    let tell = |claim: Claim| {
        let qualifier = claim.qualifier.map(|qualifier| format!("{qualifier} ")).unwrap_or_default();
        format!("{} {qualifier}{} {}", claim.mode, claim.key, claim.value)
    };
    Vec::from_iter(claims(&script.header, &script.turns, &script.records).into_iter().map(tell)).join("; ")
}

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    for (script, expected) in cases {
        assert_eq!(heard(&Script::of("call", script)), *expected, "{script}");
    }
}

#[test]
fn keeps_out_what_is_not_surely_the_customers() {
    check(&[
        ("Ring me on [phone|111].", "stated phone 111"),
        ("My aunt is on [phone other|111].", ""),
        ("It could be [phone supposed|111].", ""),
        ("Hmm, [phone doubtful|111].", ""),
        ("It's [phone secret|***].", ""),
        (
            "A: You're through to [person_name|Tomas]. / Hello [person_name|Tomas], I'm [person_name|Wen].",
            "stated name Wen",
        ),
        ("A: [person_name|Wen] speaking. / Funny, my name is [person_name|Wen Li].", "stated name Wen Li"),
    ]);
}

#[test]
fn the_shape_of_the_call_outranks_a_misread_owner() {
    check(&[
        ("It's for my niece, [person_name|Bo Li].", ""),
        ("My carer's mobile number is [phone|111].", ""),
        ("Not my carer, my number is [phone|111].", "stated phone 111"),
        ("A: Dial [phone other|111]. / So, [phone|111].", ""),
        ("A: Is it [phone other|111]? / Well, my number is [phone|111].", "stated phone 111"),
        ("Hello, [person_name other|Wen Li] speaking.", "stated name Wen Li"),
        ("I'm [person_name other|Bo]'s aunt. Is [person_name other|Tomas] here?", ""),
        ("I got through to [person_name other|Tomas].", ""),
        ("A: Is that Ms. [person_name other supposed|Li]? / Speaking.", "stated name Li"),
    ]);
}

#[test]
fn keeps_out_what_was_not_said_there_or_holds_a_secret() {
    let mut misquoted = Script::of("call", "Ring me on [phone|111].");
    misquoted.records[0].span.start -= 1;
    assert_eq!(heard(&misquoted), "");

    let mut telling = Script::of("call", "[personal_detail|I was born in ****] you know.");
    let span = Span { turn: 0, start: 14, end: 18 };
    let secret = Record { kind: RecordType::BirthDate, span, secret: true, ..telling.records[0].clone() };
    assert_ne!(heard(&telling), "");
    telling.records.push(secret);
    assert_eq!(heard(&telling), "");
}

#[test]
fn the_customer_has_the_last_word_on_a_read_back() {
    check(&[
        ("A: Are you still on [phone supposed|111]? / Um, yes I am.", "stated phone 111"),
        ("A: Is it [phone supposed|111]? / It is.", "stated phone 111"),
        ("A: Are you still on [phone supposed|111]? / Why do you ask?", ""),
        ("A: I've got [phone|111] here. Is that correct? / No, that's not me.", ""),
        ("A: I've got [phone|111] here. / No problem.", "stated phone 111"),
        ("A: Your ticket is [reference|T1]. Anything else? / No, thanks.", "stated reference T1"),
        ("A: That's [reference|T1], and is there anything else? / No.", "stated reference T1"),
        ("It's [phone|111]. / A: [phone supposed|711]? / No, [phone correction|111].", "stated phone 111"),
    ]);
}

#[test]
fn a_call_says_each_value_once_as_it_was_left() {
    check(&[
        ("I'm [person_name|Wen]. / A: In full? / [person_name|Wen Li].", "stated name Wen Li"),
        (
            "It's now [phone update mobile|111], I mean [phone correction|112].",
            "withdrawn mobile phone 111; update mobile phone 112",
        ),
        ("[phone|111]. Oh, [phone former|111] was cut off. / A: So, [phone|111].", "former phone 111"),
        ("[phone|111]. / A: Thanks. / Oops, make that [phone|112].", "withdrawn phone 111; stated phone 112"),
        ("[phone|111]. Sorry. At work, [phone correction work|222].", "stated phone 111; correction work phone 222"),
        ("Try [phone|111] or [phone|222].", "stated phone 111; addition phone 222"),
        ("It's [address|5 Fen Road], [address|CB4 1AA].", "stated address 5 Fen Road, CB4 1AA"),
        (
            "[preference +text|Text me]. No, [preference -text +call|ring, don't text].",
            "update text contact_by no; update call contact_by yes",
        ),
        ("[preference -email|I'd rather you emailed me].", "update email contact_by yes"),
        ("[preference -text|Texts are not ok].", "update text contact_by no"),
        ("I don't [preference -text|want texts].", "update text contact_by no"),
        ("[preference|Never before nine].", "stated preference Never before nine"),
    ]);
}

#[test]
fn without_a_stance_only_plain_words_count() {
    check(&[
        ("My work number is [phone unread|111].", "stated work phone 111"),
        ("My son's number is [phone unread|111] and mine is [phone unread|222].", "stated phone 222"),
        ("I rang your number, [phone unread|111].", ""),
        ("A: Dial [phone unread|111] next time. / Yes.", ""),
        ("A: Is your number [phone unread|111]? / Yes.", "stated phone 111"),
        ("A: Your claim is [reference unread|C9].", "stated claim reference C9"),
        ("We might take [address unread|5 Fen Road].", ""),
        (
            "I've moved from [address unread|5 Fen Road] to [address unread|9 Dyke Way].",
            "former address 5 Fen Road; update address 9 Dyke Way",
        ),
        ("Thanks, [person_name unread|Tomas].", ""),
        ("A: Your name, please? / [person_name unread|Wen Li].", "stated name Wen Li"),
        ("[preference unread|Please don't phone me].", "update call contact_by no"),
    ]);
}

#[test]
fn a_note_is_about_the_customer_and_none_of_it_is_lost() {
    for (text, expected) in [
        ("Prefers e-mail", "update email contact_by yes"),
        ("Prefers letters to calls.", "update mail contact_by yes"),
        (
            "Do not call or text, e-mail only",
            "update text contact_by no; update call contact_by no; update email contact_by yes",
        ),
        ("Prefers calls after six", "stated preference Prefers calls after six"),
        ("Did not get the email", "stated detail Did not get the email"),
        (
            "Her new number is [phone other|111]. Uses a screen reader.",
            "update phone 111; stated detail Uses a screen reader",
        ),
        ("Her carer is on [phone|111]", "stated detail Her carer is on 111"),
        ("She rang the pharmacy on [phone|111]", "stated detail She rang the pharmacy on 111"),
        (
            "Moved from [address|5 Fen Road] to [address|9 Dyke Way]",
            "former address 5 Fen Road; update address 9 Dyke Way",
        ),
        ("Spoke to Dr. [person_name|Amari]", "stated detail Spoke to Dr. Amari"),
        ("[commitment|Will pay on Friday]", ""),
    ] {
        let mut note = Script::of("note", text);
        note.header.note = true;
        assert_eq!(heard(&note), expected, "{text}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn every_claim_quotes_its_span_whatever_the_records(
        text in r"([a-zé]{1,4}[ .,?\n]{1,2}){0,12}",
        spans in prop::collection::vec((0..2usize, 0..50usize, 0..50usize, select(RecordType::BUILT_IN)), 0..8),
        is_note: bool,
    ) {
        let mut script = Script::of("call", &format!("[phone unread|1] {text}"));
        let text = script.turns[0].text.as_str().to_owned();
        let quote = |span: Span| callmem_domain::slice_chars(&text, span.chars()).unwrap_or("?").to_owned();
        for (turn, start, end, kind) in spans {
            let span = Span { turn, start, end };
            script.records.push(Record { kind, span, text: quote(span), ..script.records[0].clone() });
        }
        script.header.note = is_note;
        for claim in claims(&script.header, &script.turns, &script.records) {
            prop_assert_eq!((claim.span.turn, claim.text), (0, quote(claim.span)));
        }
    }
}

#[test]
fn a_complaint_or_a_nickname_is_no_wish_about_a_channel() {
    check(&[
        ("[preference +text|You keep texting me].", ""),
        ("[preference -text|You keep texting me, so stop].", "update text contact_by no"),
        ("[preference -call|You never call me back].", ""),
        ("[preference +call|Just call me] [person_name other|Jim].", ""),
        ("[preference +call|Just call me] tomorrow.", "update call contact_by yes"),
    ]);
    assert_eq!(channels::wishes("Called her, no message"), []);
}

#[test]
fn what_is_passing_wrong_or_over_does_not_hold() {
    check(&[
        ("I'm at [address|9 Quay Road] right now.", ""),
        ("I live at [address|9 Quay Road] right now.", "stated address 9 Quay Road"),
        ("Wrong number: [phone unread|111].", "withdrawn phone 111"),
        (
            "[personal_detail|I'm not on crutches any more].",
            "former detail I'm on crutches; stated detail I'm not on crutches any more",
        ),
    ]);
}
