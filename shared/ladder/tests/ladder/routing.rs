use callmem_domain::{Cause, Measure, RecordType::*, Span, Stage, estimate_tokens};
use callmem_ladder::{frontier, residue};

use crate::*;

#[test]
fn a_settled_call_needs_no_llm() {
    let handover = Call::new("Where to? / To {place Leeds}.").route(BOTH);
    assert_eq!((described(&handover.records), handover.onward), (vec!["place Leeds (span)".into()], vec![]));
}

#[test]
fn with_no_llm_doubts_and_provisional_records_are_written_as_they_are() {
    let handover = Call::new("Where to? / To {place? Leeds}, with {product Gold}.").ungated(Product).route(NONE);
    assert_eq!(described(&handover.records), ["place Leeds (span, type)", "product Gold (span)"]);
    assert_eq!((handover.onward, handover.unfinished), (vec![], None));
}

#[test]
fn each_trouble_sends_only_its_own_task_to_the_frontier() {
    let script = "Hello {person_name Ann}. / To {place Leeds}, with {product Gold}. \u{200b}";
    let mut lost = Call::new(script);
    let nowhere = Span { turn: 1, start: 21, end: 22 };
    lost.candidates.push(Candidate { kind: Address, span: nowhere, ..lost.candidates[0] });
    let cases = [
        (Call::new(script).failed(Place), NONE, Cause::ModelFailed, "place"),
        (Call::new(script).ungated(Product), BOTH, Cause::Ungated, "product"),
        (lost, NONE, Cause::NoneSurvived, "address"),
        (Call::new(&script.replace("{place ", "{place? ")), FRONTIER, Cause::NoBudgetTier, "place"),
    ];
    for (call, tiers, cause, task) in cases {
        assert_eq!(call.route(tiers).tally.fell_back, [(cause, 1)].into());
        let schema = frontier::request(&call.errand(tiers, Stage::Fallback), frontier::PROMPT).schema;
        assert_eq!(schema["required"], serde_json::json!([task]));
    }
}

#[test]
fn a_candidate_that_a_rule_rejected_is_settled() {
    let handover = Call::new("How long? / About {money 40} minutes.").route(BOTH);
    assert_eq!((handover.records, handover.onward), (vec![], vec![]));
}

#[test]
fn no_secret_or_masked_type_is_ever_a_task() {
    let mut call =
        Call::new("Your PIN and birthday? / {password? 4821}, {birth_date? May 4th 1980}, in {place? Leeds}.");
    (call.reading.settings.mask, call.reading.settings.release) = (vec![Place], vec![BirthDate]);
    let handover = call.ungated(Password).ungated(BirthDate).ungated(Place).route(BOTH);
    assert_eq!((handover.records.len(), handover.onward), (3, vec![]));
}

#[test]
fn nobody_is_asked_for_the_date_of_an_undated_call() {
    let mut call = Call::new("{commitment I'll ring next week}. / Or on {date Friday}?");
    call.reading.started_at = None;
    assert_eq!(call.route(BOTH).onward, []);
}

#[test]
fn only_the_chunk_in_trouble_is_sent() {
    let filler = "We talked about this and that for a while. / ".repeat(400);
    let call = Call::new(&format!("{filler}Where? / In {{place? Leeds}}. / {filler}Bye."));
    let data = frontier::request(&call.errand(FRONTIER, Stage::Fallback), frontier::PROMPT).data;
    assert!(data.as_str().contains("In Leeds.") && estimate_tokens(data.as_str()) < 2400);
    assert!(call.route(FRONTIER).tally.of(Measure::ChunkTasks) > 4 * 19);
}

#[test]
fn one_long_turn_is_cut_into_chunks_too() {
    let call = Call::new(&format!("{}It is in {{place? Leeds}}.", "We talked about this and that. ".repeat(2000)));
    let errand = call.errand(FRONTIER, Stage::Fallback);
    assert!(estimate_tokens(frontier::request(&errand, "").data.as_str()) < 2400);
    let reply = serde_json::from_value(serde_json::json!({"place": [{"quote": "leeds"}]})).unwrap();
    let [found] = frontier::conclude(errand, Ok(reply)).unwrap().records.try_into().unwrap();
    assert_eq!(found.span, call.candidates[0].span);
}

#[test]
fn residue_is_one_request_until_it_is_too_large() {
    let requests = |doubts: usize| {
        let call = Call::new(&"Where was it that you said you wanted to go? / To {place? Leeds}. / ".repeat(doubts));
        let lines = |(_, errand): &(Stage, Errand)| residue::request(errand, "").data.as_str().matches('[').count();
        call.route(BUDGET).onward.iter().map(lines).collect::<Vec<_>>()
    };
    assert_eq!(requests(140), [140]);
    let many = requests(600);
    assert!(many.iter().sum::<usize>() == 600 && many.iter().all(|&questions| questions <= 150), "{many:?}");
}
