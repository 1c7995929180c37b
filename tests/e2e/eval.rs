use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use serde_json::{Value, json};

use crate::harness::{Callmem, call};

/// The turn about the boiler is found first, and nothing brings up the last of the turns that are all alike.
fn long_call() -> Value {
    let mut turns = vec!["The boiler is leaking."];
    turns.extend(["One moment."; 30]);
    turns.push("****");
    call("c1", "ann", &turns)
}

fn questions() -> [Value; 2] {
    [
        json!({"query": "boiler", "evidence": [["c1", 0]], "kind": "easy"}),
        json!({"query": "leak", "evidence": [["c1", 0], ["c1", 31]], "kind": "hard"}),
    ]
}

#[test]
fn questions_are_asked_of_their_own_calls_or_of_the_stored_ones() {
    let callmem = Callmem::new();
    let set = json!({"customer": "ann", "conversations": [long_call()], "questions": questions()});
    let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
    write!(packed, "\u{feff}{set:#}\r\n").unwrap();
    callmem.write("own.json.gz", packed.finish().unwrap());
    let own = callmem.one(&["eval", "own.json.gz"]);
    assert_eq!(own["recall_at"], json!({"5": 0.75, "10": 0.75, "20": 0.75}));
    assert_eq!(own["recall_at_10_by_kind"], json!({"easy": 1.0, "hard": 0.5}));
    assert!(!callmem.path("data").exists());

    callmem.ingest(long_call());
    callmem.write_calls("stored.jsonl", questions());
    let printed = callmem.run(&["eval", "stored.jsonl", "--depth", "deep"]).stdout;
    assert!(printed.contains("2 questions, deep") && printed.contains("recall at 10             0.750"), "{printed}");

    callmem.write_calls("slip.jsonl", [json!({"query": "boiler", "evidence": [["c1", 32]]})]);
    assert!(callmem.error(&["eval", "slip.jsonl"]).contains("line 1: c1 has no turn 32"));
}

#[test]
fn records_are_scored_against_the_types_that_are_labelled() {
    let callmem = Callmem::new();
    let text = "Ring (415) 555-0132 or (415) 555-0133 or (415) 555-0134 or (415) 555-0135, it costs $5.";
    let mark = |kind, start, end| json!({"turn": 0, "type": kind, "start": start, "end": end});
    let spans = [mark("phone", 5, 19), mark("phone", 25, 37), mark("ignore", 41, 55), mark("phone", 0, 4)];
    let labelled = json!({"turns": [{"role": "customer", "text": text}], "labelled": ["phone"], "spans": spans});
    callmem.write_calls("labelled.jsonl", [labelled]);
    let figures = json!({"labelled": 3, "false": 1, "recall": 2.0 / 3.0, "precision": 2.0 / 3.0, "exact": 0.5});
    let scored = callmem.one(&["eval", "labelled.jsonl"]);
    assert_eq!((&scored["types"], &scored["all_entities"]), (&json!({"phone": figures}), &figures));
}

#[test]
fn each_bad_file_gets_its_cause_and_none_is_quoted() {
    let labelled =
        |spans: &str| format!(r#"{{"turns": [{{"text": "zebra"}}], "labelled": ["date"], "spans": [{spans}]}}"#);
    let question = r#"{"query": "a", "evidence": [["c1", 0]]}"#;
    let cases = [
        (String::new(), "empty"),
        ("[]".into(), "no questions and no labelled calls"),
        (format!("{question}\nzebra"), "line 2, column 1: this is not JSON"),
        (format!("{question}\n{{\"query\": \"zebra"), "line 2: it ends in the middle"),
        (format!("[{question},\n{{\"zebra\": 1}}]"), "line 2: it has neither"),
        (r#"{"query": "a", "evidence": []}"#.into(), "no evidence"),
        (
            r#"{"questions": [{"query": "a", "evidence": ["zebra"]}]}"#.into(),
            "questions[0].evidence[0] should be a conversation's id",
        ),
        (r#"{"turns": [{"text": "zebra"}]}"#.into(), "labelled is missing"),
        (labelled(r#"{"turn": 0, "type": "date", "start": 2, "end": 9}"#), "spans[0]: 2..9 is no stretch"),
        (labelled(r#"{"turn": 0, "type": "zebra", "start": 0, "end": 1}"#), "no record type"),
        (format!("{question}\n{}", labelled("")), "both questions and labelled calls"),
        (format!("\n{{\"conversations\": [{{\"turns\": 7}}], \"questions\": [{question}]}}"), "line 2: "),
    ];
    let callmem = Callmem::new();
    let names = Vec::from_iter((0..cases.len()).map(|number| format!("{number}.jsonl")));
    names.iter().zip(&cases).for_each(|(name, (content, _))| callmem.write(name, content));
    let run = callmem.run(&Vec::from_iter(["eval"].into_iter().chain(names.iter().map(String::as_str))));
    assert_eq!((run.code, run.errors().len(), &*run.stdout), (Some(1), cases.len(), ""), "{}", run.stderr);
    for (error, (_, cause)) in run.errors().iter().zip(&cases) {
        assert!(error.contains(cause) && !error.contains("zebra"), "{error}");
    }
}
