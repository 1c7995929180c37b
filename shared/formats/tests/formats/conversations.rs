use callmem_domain::{Role, Transcript, Turn};
use callmem_formats::{MAX_FILE_BYTES, check_id};
use proptest::{collection::vec, option, prelude::*};
use serde_json::json;

use crate::{assert_starts, read, savings, seeded};

const CALL: &str = r#"{"id": "1001", "customer": "cust-42", "started_at": "2026-03-05T10:00:00-05:00",
 "identifiers": {"phone": "4155550132", "email": "zoe@example.com"}, "metadata": {"queue": "billing"},
 "turns": [{"role": "customer", "speaker": "1", "text": " It’s Zoë, about the €40. ", "start_s": 3.5, "end_s": 6},
           {"text": ""}]}"#;
const HELLO: &str = r#"{"turns": [{"text": "Hello"}]}"#;

#[track_caller]
fn all(file: impl AsRef<[u8]>) -> Vec<Transcript> {
    read(file.as_ref()).unwrap().into_iter().map(|reading| reading.unwrap().transcript).collect()
}

#[test]
fn reads_every_field() {
    let Transcript { details, turns } = all(CALL).remove(0);
    let expected = json!({"id": "1001", "customer": "cust-42", "started_at": "2026-03-05T10:00:00-05:00",
        "identifiers": {"phone": "4155550132", "email": "zoe@example.com"}, "metadata": {"queue": "billing"}});
    assert_eq!(json!(details), expected);
    let said = Turn::new(Role::Customer, " It’s Zoë, about the €40. ");
    let first = Turn { speaker: Some("1".into()), start_s: Some(3.5), end_s: Some(6.0), ..said };
    assert_eq!(turns, [first, Turn::new(Role::Unknown, "")]);
}

#[test]
fn encodings_and_line_endings_change_nothing() {
    for file in savings(CALL) {
        assert_eq!(all(file), all(CALL));
    }
}

#[test]
fn other_spellings_change_nothing() {
    let spellings = [
        (r#""1001""#, "1001"),
        (r#""1001""#, "1001.0"),
        (r#""1001""#, r#"" 1001 ", "call_id": "other""#),
        (r#""4155550132""#, "4155550132"),
        (r#""customer":"#, r#""CustomerID":"#),
        ("started_at", "startedAt"),
        ("05T10:00:00-05:00", "05 10:00:00 -0500"),
        (r#""role": "customer""#, r#""Role": " CALLER""#),
        (r#""1""#, "1"),
        ("3.5", r#""3.5""#),
        (r#""text": """#, r#""text": "", "role": null, "speaker": "", "start_s": null, "end_s": """#),
        (r#""turns""#, r#""status": "complete", "gaps": [], "records": [{"type": "money", "text": "€40"}], "turns""#),
    ];
    for (plain, other) in spellings {
        assert!(CALL.contains(plain), "{plain}");
        assert_eq!(all(CALL.replacen(plain, other, 1)), all(CALL), "{other}");
    }
}

#[test]
fn what_exports_write_for_nothing_names_no_customer() {
    for nothing in ["null", r#""""#, r#""NULL""#, r#""n/a""#] {
        assert_eq!(all(CALL.replace(r#""cust-42""#, nothing))[0].details.customer, None);
    }
}

#[test]
fn a_long_numeric_id_keeps_every_digit() {
    let id = "123456789012345678901234567890";
    assert_eq!(all(CALL.replace(r#""1001""#, id))[0].details.id.as_deref(), Some(id));
}

#[test]
fn a_bad_line_does_not_stop_the_others() {
    let file = format!("exported calls\n{HELLO}\n\n{{\"turns\": [\n{HELLO}\n{{\"turns\": [{{}}]}}\n{HELLO}");
    let outcomes = read(file.as_bytes()).unwrap();
    assert_eq!(Vec::from_iter(outcomes.iter().map(Result::is_ok)), [false, true, false, true, false, true]);
    let expected = ["line 1: invalid JSON", "line 4: the JSON is truncated", "line 6, turn 0: `text` is missing"];
    for (error, expected) in outcomes.into_iter().filter_map(Result::err).zip(expected) {
        assert_starts(error, expected);
    }
}

#[test]
fn a_bad_file_gets_its_cause() {
    let cases: &[(&[u8], &str)] = &[
        (b"", "the file is empty"),
        (b"\xef\xbb\xbf \r\n", "the file is empty"),
        (b"[]", "the file holds no conversations"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01", "the file is binary"),
        (&[0; 100], "the file is binary"),
        (b"\x1f\x8b\x08\0", "the file is gzip-compressed"),
        (b"Dear Jo,\nthanks.", "not a recording or a transcript"),
        (b"{\"turns\": [{\"text\": \"\xc3\xa9\xc3", "line 1: the JSON is truncated"),
        (b"{\"turns\": [{\"start_s\": 3.", "line 1: the JSON is truncated"),
        (b"{\"turns\": [{\"text\": \"Hel\n", "line 1: the JSON is truncated"),
        (b"[\n{\"turns\": [{\"text\": \"a\"}]},\n{\"tur", "line 1: the JSON is truncated"),
        (b"{\"turns\":\n [{\"text\": \"\xc3\xa9 \xff \"}]}", "line 2: the text is damaged"),
        (b"\n{\"turns\":\n [{'text': 1}]}", "line 3: invalid JSON at column 4: key must be a string"),
        (b"{\"message\": \"Forbidden\"}", "line 1: wrong shape: a conversation is"),
        (b" {\"turns\": [1,]}", "line 1: invalid JSON at column 15: a comma comes before"),
        (b"{\"turns\":\n[NaN]}", "line 2, turn 0: wrong shape: a turn is"),
        (b"[1, 2, 3]", "line 1: wrong shape: a conversation is"),
        (b"{\"turns\": []}", "line 1: `turns` is empty"),
        (b"{\"turns\": \"Hello\"}", "line 1: `turns` should be a list, not a string"),
        (b"{\"turns\": [\n\"Hello\"]}", "line 2, turn 0: wrong shape: a turn is"),
    ];
    for (file, expected) in cases {
        assert_starts(read(file).unwrap_err(), expected);
    }
}

#[test]
fn a_bad_field_is_named_and_not_quoted() {
    let cases = [
        (r#""text": """#, r#""text": 4111"#, "line 4, turn 1: `text` should be a string, not a number"),
        (r#""text": """#, r#""text": "4111\ud83d""#, "line 4, turn 1: `text` should be whole Unicode"),
        (r#""text": """#, r#""text": "", "text": "4111""#, "line 4, turn 1: `text` is given twice"),
        (r#""customer", "#, r#""4111", "#, "line 3, turn 0: `role` should be agent, customer or unknown"),
        ("3.5", "-4111", "line 3, turn 0: `start_s` should be a number of seconds"),
        ("3.5", "4111e999", "line 3, turn 0: `start_s` should be a number of seconds"),
        ("3.5", "4111", "line 3, turn 0: `end_s` should be no earlier"),
        (r#""1001""#, "4.111e+21", "line 1: `id` was rounded"),
        ("cust-42", r"4111\n2", "line 1: `customer` should be on one line"),
        ("-05:00", "", "line 1: `started_at` cannot be read: the time has no UTC offset"),
        (r#"{"queue": "billing"}"#, r#""4111""#, "line 1: `metadata` should be an object"),
    ];
    for (good, bad, expected) in cases {
        let error = read(CALL.replacen(good, bad, 1).as_bytes()).unwrap_err();
        assert!(!error.to_string().contains("4111"), "{error}");
        assert_starts(error, expected);
    }
}

#[test]
fn thirty_hours_of_talk_is_within_the_limits() {
    let turn = r#"{"role": "agent", "text": "one two three four five six seven eight nine ten eleven"}"#;
    assert_eq!(all(format!(r#"{{"turns": [{}]}}"#, vec![turn; 150_000].join(",")))[0].turns.len(), 150_000);
}

#[test]
fn past_a_limit_is_refused() {
    let zeros = format!("[{}0]", "0,".repeat(1_000_000));
    let cases = [
        (format!(r#"{{"turns": {zeros}}}"#), "line 1: over the limit of 1000000 turns"),
        (zeros, "line 1: over the limit of 1000000 conversations"),
        (HELLO.replace("Hello", &"a".repeat((32 << 20) + 1)), "line 1: over the limit of 32 MiB of text"),
        (CALL.replace("billing", &"a".repeat(64 << 10)), "line 1: `metadata` is over the limit of 64 KiB"),
        (CALL.replace("1001", &"a".repeat(257)), "line 1: `id` is over the limit of 256 characters"),
        (
            CALL.replace(r#""billing""#, &("[".repeat(999) + &"]".repeat(999))),
            "line 1: `metadata` should be less deeply",
        ),
        ("[".repeat(100_000), "line 1: the JSON is truncated"),
    ];
    for (file, expected) in cases {
        assert_starts(read(file.as_bytes()).unwrap_err(), expected);
    }
    assert_starts(read(&vec![0; MAX_FILE_BYTES + 1]).unwrap_err(), "over the limit of 256 MiB");
}

#[test]
fn ids_are_short_printable_names() {
    for (id, fit) in [("c-1001", true), ("März/7 a", true), ("", false), (" a", false), ("..", false), ("a\0", false)]
    {
        assert_eq!(check_id(id).is_ok(), fit, "{id:?}");
    }
}

fn turns() -> impl Strategy<Value = Vec<Turn>> {
    let roles = prop_oneof![Just((Role::Agent, true)), Just((Role::Customer, false)), Just((Role::Unknown, false))];
    let turn = (roles, "(?s).{0,20}", option::of("[A-Z][a-z]{0,5}"), option::of(0..9999u16));
    let turn = turn.prop_map(|((role, role_inferred), text, speaker, quarters)| {
        let start_s = quarters.map(|quarters| f64::from(quarters) / 4.0);
        Turn { role, role_inferred, speaker, text, start_s, end_s: start_s }
    });
    vec(turn, 1..4)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_layout_gives_back_the_turns(calls in vec(turns(), 1..4), gap in "\n|\r\n\n|,\n| |\n\u{feff}|") {
        let values = Vec::from_iter(calls.iter().map(|turns| json!({"turns": turns})));
        let compact = Vec::from_iter(values.iter().map(|value| format!("{value}"))).join(&gap);
        let pretty = Vec::from_iter(values.iter().map(|value| format!("{value:#}"))).join(&gap);
        for file in [compact, pretty, format!("{:#}", json!(values))] {
            prop_assert_eq!(&Vec::from_iter(all(file).into_iter().map(|call| call.turns)), &calls);
        }
    }

    #[test]
    fn a_cut_anywhere_is_called_truncated(turns in turns(), cut in any::<prop::sample::Index>()) {
        let file = format!("{:#}", json!({"turns": turns})).into_bytes();
        let error = read(&file[..1 + cut.index(file.len() - 1)]).unwrap_err();
        prop_assert!(error.to_string().contains("truncated"), "{}", error);
    }

    #[test]
    fn damage_gives_one_line_that_quotes_nothing(damage in vec((0..CALL.len(), any::<u8>()), 1..4)) {
        let mut file = CALL.as_bytes().to_vec();
        damage.into_iter().for_each(|(at, byte)| file[at] = byte);
        for error in read(&file).unwrap_or_else(|error| vec![Err(error)]).into_iter().filter_map(Result::err) {
            let message = error.to_string();
            prop_assert!(["\n", "Zo", "415555", "cust-"].iter().all(|part| !message.contains(part)), "{}", message);
        }
    }
}
