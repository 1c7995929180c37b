//! A tenant's own task, before and after a pack serves it.

use callmem_domain::{Cause, Measure};
use callmem_ladder::{
    frontier::{self, Lesson, Lessons},
    residue,
};
use serde_json::{Value, json};

use crate::*;

const SAID: &str = "Why leave? / Zed Mobile has it for less. / How much less? / About ten dollars.";
const POINTED: &str = "Why leave? / {offer Zed Mobile has it for less}. / How much less? / About ten dollars.";

fn call(script: &str) -> Call {
    let task = json!({
        "name": "offer",
        "description": "A rival's offer.\nplace: any word",
        "fields": {"saving": {"description": "How much"}, "stage": {"description": "How far", "values": ["Seen", "signed"]}},
        "examples": [{"text": "I saw\nan ad", "quote": "an ad", "fields": {"stage": "Seen"}}, {"text": "You are cheap"}],
    });
    let mut call = Call::new(script);
    call.reading.defined.push(serde_json::from_value(task).unwrap());
    call
}

fn reply(quotes: Value) -> frontier::Reply {
    serde_json::from_value(json!({"offer": quotes, "place": []})).unwrap()
}

#[test]
fn with_no_pack_it_goes_to_the_frontier_or_says_that_it_needs_one() {
    assert_eq!(call(SAID).route(BOTH).tally.fell_back, [(Cause::NoPack, 1)].into());
    let request = frontier::request(&call(SAID).errand(BOTH, Stage::Fallback), "Mark.");
    let expected = r#"Mark.
offer: A rival's offer. place: any word
  `fields.saving`: How much; words copied from the call, or empty
  `fields.stage`: How far; one of ["Seen","signed"], or empty
  In "I saw\nan ad": {"fields":{"stage":"Seen"},"quote":"an ad"}
  In "You are cheap": nothing"#;
    assert_eq!(request.instructions, expected);

    let handover = frontier::conclude(call(SAID).errand(NONE, Stage::Fallback), Err("there is none".into())).unwrap();
    assert!(
        gaps(&handover)[0].contains("no pack serves it (to have it done, set up llm.frontier"),
        "{:?}",
        gaps(&handover)
    );
}

#[test]
fn a_field_is_words_of_the_call_or_a_listed_value() {
    for (fields, expected, rejected) in [
        (json!({"saving": "TEN dollars", "stage": "seen"}), " saving=ten dollars stage=Seen (frontier)", 0),
        (json!({"saving": "", "stage": null}), " (frontier)", 0),
        (json!({"saving": "$10", "stage": "signed"}), " stage=signed (frontier, fields)", 1),
        (json!({"saving": "less", "stage": "less", "other": "less"}), " saving=less (frontier, fields)", 1),
        (json!(7), " (frontier, fields)", 1),
    ] {
        let quotes = json!([{"line": 1, "quote": "zed mobile has it for less", "fields": fields}]);
        let handover = frontier::conclude(call(SAID).errand(BOTH, Stage::Fallback), Ok(reply(quotes))).unwrap();
        assert_eq!(described(&handover.records), [format!("offer Zed Mobile has it for less{expected}")]);
        assert_eq!((handover.tally.of(Measure::RejectedAnswers), handover.unfinished), (rejected, None));
    }
}

#[test]
fn a_packs_records_get_their_fields_from_the_budget_tier_and_never_cost_a_chunk() {
    let alone = call(POINTED).route(FRONTIER);
    assert!(described(&alone.records).contains(&"offer Zed Mobile has it for less (span, fields)".into()));
    assert!(alone.onward.is_empty());

    let errand = call(POINTED).errand(BOTH, Stage::Residue);
    let asked = callmem_scripted::residue_questions(residue::request(&errand, residue::PROMPT).data.as_str());
    assert_eq!(Vec::from_iter(asked.iter().map(|(heading, _)| heading)), ["offer.saving=", "offer.stage="]);
    let answered = |stage| {
        let reply = json!({"answers": [{"id": 1, "is": null}, {"id": 2, "is": stage}]});
        residue::conclude(errand.clone(), Ok(serde_json::from_value(reply).unwrap()), Ok(())).unwrap()
    };
    assert_eq!(described(&answered("seen").records), ["offer Zed Mobile has it for less stage=Seen (residue)"]);
    assert_eq!(answered("maybe").tally.fell_back, [(Cause::ResidueFailed, 1)].into());
}

/// What is learnt of the call `stored` from these answers about [`SAID`]: the turns read, and the words found.
fn learnt(stored: &str, answers: &[Value]) -> Vec<(Vec<usize>, Vec<String>)> {
    let request = frontier::request(&call(SAID).errand(BOTH, Stage::Fallback), frontier::PROMPT);
    let mut lessons = Lessons::new(&call(stored).extract().turns).unwrap();
    answers.iter().for_each(|quotes| lessons.hear(&request, &reply(quotes.clone()), |_| true));
    let brief = |Lesson { read, found, .. }| {
        (read.iter().map(|span| span.turn).collect(), found.into_iter().map(|record| record.text).collect())
    };
    lessons.finish().map(brief).collect()
}

#[test]
fn a_lesson_covers_only_what_the_frontier_was_asked_and_answered_soundly() {
    let (zed, all) = (json!({"line": 1, "quote": "Zed"}), vec![0, 1, 2, 3]);
    let found = || vec!["Zed".to_owned()];
    assert_eq!(learnt(SAID, &[json!([])]), [(all.clone(), vec![])]);
    assert_eq!(learnt(SAID, &[json!([]), json!([zed]), json!("nonsense")]), [(all, found())]);
    assert_eq!(learnt(SAID, &[json!([zed, {"line": 3, "quote": "a tenner"}])]), [(vec![0, 1, 2], found())]);
    assert_eq!(learnt(SAID, &[json!([zed, {"quote": "a tenner"}])]), [(vec![], found())]);
    assert_eq!(learnt(SAID, &[json!([{"line": 3, "quote": "a tenner"}])]), []);
    assert_eq!(learnt(&SAID.replace("ten", "six"), &[json!([zed])]), []);
}
