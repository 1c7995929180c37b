//! A real server, with a model that is far too small for the job. `.ci/llama` starts one.

use callmem_domain::slice_chars;
use serde_json::Value;

use crate::{
    harness::{Callmem, call, items},
    llms::doubtful_call,
};

#[test]
#[ignore = "needs CALLMEM_TEST_LLM_URL; run it with .ci/llama and --ignored"]
fn a_poor_model_gives_gaps_or_grounded_records_and_nothing_else() {
    let url = std::env::var("CALLMEM_TEST_LLM_URL").expect("the server's address");
    let mut callmem = Callmem::new().with_settings("[tasks.place]\nsure = 1.0\n[tasks.money]\nsure = 1.0");
    for tier in ["SMALL", "BUDGET", "FRONTIER"] {
        for (key, value) in [("URL", &*url), ("MODEL", "smol"), ("CONCURRENCY", "1"), ("TIMEOUT_S", "600")] {
            callmem = callmem.with(&format!("CALLMEM_LLM_{tier}_{key}"), value);
        }
    }
    let turns = ["How can I help?", "You charged me $40 twice. I want a refund.", "I'll send it next week."];
    callmem.write_calls("calls.jsonl", [doubtful_call("c1"), call("c2", "bob", &turns)]);
    let run = callmem.run(&["extract", "calls.jsonl", "--json"]);
    assert!(matches!(run.code, Some(0 | 3)), "{}", run.stderr);

    let calls = run.lines();
    assert_eq!(calls.len(), 2);
    for call in &calls {
        assert!(call["cost"]["output_tokens"].as_u64() > Some(0), "the model answered: {}", call["gaps"]);
        for record in items(&call["records"]) {
            let [turn, start, end] = ["turn", "start", "end"].map(|field| record[field].as_u64().unwrap() as usize);
            assert_eq!(slice_chars(call["turns"][turn]["text"].as_str().unwrap(), start..end), record["text"].as_str());
            let said = ["11:15", "23:15", "40.00 USD"].map(Value::from);
            let value = &record["value"];
            assert!(value.is_null() || *value == record["text"] || said.contains(value), "{record}");
            let next_week = "2026-03-09"..="2026-03-15";
            assert!(record["due"].as_str().is_none_or(|due| next_week.contains(&due)), "{record}");

            let is_settled = items(&record["unsettled"]).is_empty() && record["provisional"].is_null();
            let is_in_gap = items(&call["gaps"]).iter().any(|gap| items(&gap["tasks"]).contains(&record["type"]));
            assert!(is_settled || is_in_gap || record["secret"] == true, "{record}");
        }
    }
}
