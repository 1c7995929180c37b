use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::json;

use super::*;

#[test]
fn finds_the_object_however_it_is_wrapped() {
    for text in [
        r#"{"a": 1}"#,
        "\u{feff}\n {\"a\": 1}\r\n",
        "```json\n{\"a\": 1}\n```",
        r#"Sure! Here's what I "found: {"a": 1}. Anything else?"#,
        r#"For {the caller} in turn [2] :-{ it is <b>{"a": 1}</b>"#,
        r#"The form is {"a": <number>}, so: {"a": 1}"#,
        "{\"a\": 1}\n\nAgain:\n```\n{ \"a\" : 1 }\n```",
        r#"<think>Perhaps {"a": 2}, or {"a": "</think> {"a": 1}"#,
        r#"Perhaps {"a": 2} or {"a": 3}. No.</think>{"a": 1}"#,
    ] {
        assert_eq!(find(text), Ok(json!({"a": 1})), "{text}");
    }
}

#[test]
fn says_why_there_is_none() {
    for (text, fault) in [
        ("", Fault::Empty),
        (" \n\t", Fault::Empty),
        ("<think>{\"a\": 1}</think>\n", Fault::Empty),
        (r#"<think>It is {"a": 1}"#, Fault::Empty),
        ("I found nothing.", Fault::NotJson),
        ("null", Fault::NotJson),
        (r#"[{"a": 1}]"#, Fault::NotJson),
        (r#"["b", {"a": 1}]"#, Fault::NotJson),
        (r#"{"all": [{"a": 1},]}"#, Fault::NotJson),
        (r#"{all: [{"a": 1}]}"#, Fault::NotJson),
        (r#"{'all': {}}"#, Fault::NotJson),
        (r#""{\"all\": {}}""#, Fault::NotJson),
        (r#"{"a": 1} or {"a": 2}"#, Fault::Ambiguous),
        (r#"{"a": 1} {"a": 2} {"a": 1}"#, Fault::Ambiguous),
        (r#"{"a": 1} No, wait: {"a": 2"#, Fault::Ambiguous),
    ] {
        assert_eq!(find(text), Err(fault), "{text}");
    }
}

/// A search that started afresh at each bracket would not finish these.
#[test]
fn copes_with_a_model_that_repeats_itself() {
    for piece in ["{", "[", r#"{"a":"#, "[{", "{a", r#"{"a"}"#, "<"] {
        assert_eq!(find(&piece.repeat(100_000)), Err(Fault::NotJson), "{piece}");
    }
    assert_eq!(find(&(r#"{"a":"#.repeat(100_000) + "1" + &"}".repeat(100_000))), Err(Fault::NotJson));
}

/// Its strings hold everything that the search looks out for.
fn object() -> impl Strategy<Value = Value> {
    let text = || r#"(<think>|</think>|```|[{}\[\]"\\:,a é\n]){0,6}"#;
    let of = move |member| prop::collection::btree_map(text(), member, 0..4).prop_map(|members| json!(members));
    let scalar = prop_oneof![Just(Value::Null), any::<i32>().prop_map(Value::from), text().prop_map(Value::from)];
    let value = scalar.prop_recursive(3, 12, 3, move |inner| {
        prop_oneof![prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from), of(inner)]
    });
    of(value.boxed())
}

const PROSE: &str = r#"(```json\n|```|\{an aside\}|\[1\]|<b>|["':}\]a é\n]){0,8}"#;

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_object_is_found_in_any_prose(object in object(), before in PROSE, after in PROSE) {
        prop_assert_eq!(find(&format!("{before}{object}{after}")), Ok(object.clone()));
        prop_assert_eq!(find(&format!("{before}{object:#}{after}")), Ok(object));
    }

    #[test]
    fn no_part_of_an_unfinished_object_is_found(object in object(), before in PROSE) {
        let text = object.to_string();
        for (end, _) in text.char_indices().skip(1) {
            prop_assert_eq!(find(&format!("{before}{}", &text[..end])), Err(Fault::NotJson));
        }
    }

    #[test]
    fn two_objects_must_agree(first in object(), between in PROSE, second in object()) {
        let expected = if first == second { Ok(first.clone()) } else { Err(Fault::Ambiguous) };
        prop_assert_eq!(find(&format!("{first}{between}{second}")), expected);
    }

    #[test]
    fn whatever_is_found_is_an_object(text in r#"(</?think>|"a":1|[{}\[\]"\\:,<é𝄞 ]){0,24}"#) {
        prop_assert!(find(&text).ok().is_none_or(|found| found.is_object()));
    }
}
