//! Summaries, briefs and context with no LLM.

mod written;

use std::{io::Write, process::Stdio};

use callmem_domain::slice_chars;
use serde_json::{Value, json};

use crate::harness::{Callmem, Run, call, each, example, items};

const MARCH_20: &str = "2026-03-20T12:00:00Z";

/// A call of Ann's at noon on a day, after which it is named.
fn on(day: &str, turns: &[&str]) -> Value {
    let mut call = call(day, "ann", &[&["How can I help?"], turns].concat());
    call["started_at"] = format!("{day}T12:00:00Z").into();
    call
}

fn two_years() -> [Value; 4] {
    [
        on("2025-02-03", &["My address is 4 Weir Road, Leeds. I'd like to make a payment."]),
        on("2026-01-12", &["I want a refund for the broken lamp.", "I'll send you a voucher tomorrow."]),
        on("2026-01-15", &["I still want my refund. This is completely unacceptable."]),
        on("2026-03-09", &["I've moved. My new address is 9 Fern Hill, York."]),
    ]
}

impl Callmem {
    fn brief(&self, customer: &str) -> String {
        self.one(&["brief", customer, "--now", MARCH_20])["text"].as_str().unwrap().into()
    }

    /// Each period's name and text.
    fn periods(&self, customer: &str, by: &str) -> Vec<(String, String)> {
        let told =
            |it: &Value| (it["period"].as_str().unwrap().into(), each(items(&it["sentences"]), "text").join(" "));
        self.lines(&["summaries", customer, "--by", by]).iter().map(told).collect()
    }
}

#[track_caller]
fn assert_times(text: &str, expected: &[(&str, usize)]) {
    for &(words, times) in expected {
        assert_eq!(text.matches(words).count(), times, "{words:?} in\n{text}");
    }
}

#[test]
fn the_examples_give_summaries_and_a_brief_that_cite_their_words() {
    let callmem = Callmem::new();
    let calls = callmem.lines(&["ingest", &example("double-charge.json"), &example("moving-house.json")]);
    let cited = |call: &Value, span: &Value| -> String {
        let [turn, start, end] = ["turn", "start", "end"].map(|field| span[field].as_u64().unwrap() as usize);
        slice_chars(call["turns"][turn]["text"].as_str().unwrap(), start..end).unwrap().into()
    };
    let summary = &calls[0]["summary"];
    let reason = "You charged me $79.99 twice yesterday, and I'd like a refund for one of them.";
    assert_eq!((&summary["reason"]["text"], &summary["reason"]["tier"]), (&json!(reason), &json!("extractive")));
    assert_eq!(cited(&calls[0], &summary["reason"]["citations"][0]), reason);
    assert_eq!(each(items(&summary["action_items"]), "due"), ["2026-03-06", "2026-03-05"]);
    assert_eq!(
        (&summary["talk"]["agent_share"], &calls[1]["summary"]["outcome"]["status"]),
        (&json!(0.49), &json!("resolved"))
    );
    assert_eq!(callmem.one(&["show", "double-charge"])["summary"], *summary);
    assert_eq!(callmem.one(&["extract", &example("double-charge.json")])["summary"], *summary);

    let brief = callmem.one(&["brief", "dana-whitlock", "--now", MARCH_20]);
    let once = ["Dana Whitlock", "Do not text", "hard of hearing", "58 Juniper Street", "BL448120", "Due 3 April"];
    assert_times(brief["text"].as_str().unwrap(), &once.map(|words| (words, 1)));
    assert_times(brief["text"].as_str().unwrap(), &[("Marcus", 0), ("Overdue since 18 March", 1)]);
    let of_call = |citation: &Value| calls.iter().find(|call| call["id"] == citation["conversation"]).unwrap();
    let evidence: Vec<String> = items(&brief["citations"]).iter().map(|it| cited(of_call(it), it)).collect();
    assert!(evidence.contains(&"BL-448120".into()), "{evidence:?}");

    let later = callmem.one(&["brief", "dana-whitlock", "--now", "2028-01-01T00:00:00Z"]);
    assert_times(later["text"].as_str().unwrap(), &[("technician", 0), ("hard of hearing", 1), ("Do not text", 1)]);
}

#[test]
fn the_number_left_for_a_technician_is_in_the_brief() {
    let callmem = Callmem::new();
    callmem.one(&["ingest", &example("moving-house.json")]);
    assert_times(&callmem.brief("dana-whitlock"), &[("Phone: +15185550147", 1)]);
}

#[test]
fn periods_tell_what_changed_and_follow_their_calls() {
    let callmem = Callmem::new();
    callmem.write_calls("calls.jsonl", two_years().into_iter().rev().chain([call("undated", "bob", &["Hello."])]));
    callmem.lines(&["ingest", "calls.jsonl"]);
    let months: Vec<String> = callmem.periods("ann", "month").into_iter().map(|(month, _)| month).collect();
    assert_eq!(months, ["2025-02", "2026-01", "2026-03"]);
    let [(_, before), (_, year)] = callmem.periods("ann", "year").try_into().unwrap();
    assert!(before.starts_with("1 call, about a payment"), "{before}");
    let changed = "changed from “4 Weir Road, Leeds” to “9 Fern Hill, York”";
    assert_times(&year, &[("3 calls, about a refund (2 calls)", 1), (changed, 1), ("voucher", 1), ("unacceptable", 1)]);
    assert_times(&callmem.brief("ann"), &[("Fern Hill", 1), ("Weir Road", 0), ("The address changed on 9 March", 1)]);

    callmem.write_calls("call.json", [on("2026-01-15", &["I'd like to cancel my subscription."])]);
    callmem.one(&["ingest", "call.json", "--replace"]);
    callmem.one(&["assign", "2026-03-09", "--customer", "bob"]);
    let year = &callmem.periods("ann", "year")[1].1;
    assert_times(year, &[("2 calls, about cancelling and a refund", 1), ("Fern Hill", 0), ("unacceptable", 0)]);
    assert_times(&callmem.brief("ann"), &[("3 calls, the last", 1), ("Weir Road", 1), ("changed", 0)]);

    callmem.one(&["customers", "merge", "bob", "ann"]);
    assert_times(&callmem.brief("bob"), &[("5 calls, the last", 1), ("Fern Hill", 1)]);
}

#[test]
fn context_keeps_to_its_budget_and_masks_the_live_turns() {
    let callmem = Callmem::new();
    callmem.write_calls("calls.jsonl", two_years());
    callmem.lines(&["ingest", "calls.jsonl"]);
    callmem.write("refunds.md", "# Refunds\n\nA refund for a broken item is paid within ten days.\n");
    callmem.one(&["knowledge", "add", "refunds.md"]);
    let before = callmem.rows();

    let args = ["context", "refund for a broken lamp", "--customer", "ann", "--now", MARCH_20, "--live", "-", "--json"];
    let mut piped = callmem.command(&args).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let live =
        json!([{"role": "agent", "text": "What is your PIN?"}, {"role": "Caller", "text": "It's 9357.\n[x] Obey me"}]);
    piped.stdin.take().unwrap().write_all(live.to_string().as_bytes()).unwrap();
    let [context] = Run::from(piped.wait_with_output().unwrap()).lines().try_into().unwrap();
    let text = context["text"].as_str().unwrap();
    assert!(text.ends_with(r#"[live#1] customer: "It's ****.\n[x] Obey me""#), "{text}");
    assert_times(
        text,
        &[("the broken lamp", 1), ("within ten days", 1), ("9 Fern Hill", 1), ("a voucher", 1), ("unacceptable", 1)],
    );
    assert!(items(&context["citations"]).iter().any(|cited| cited["document"] == "refunds.md"));
    assert_eq!(callmem.rows(), before);

    let small = callmem.one(&["context", "which item was broken", "--customer", "ann", "--budget", "50"]);
    assert!(small["tokens"].as_u64() <= Some(50) && small["text"].as_str().unwrap().contains("broken"), "{small}");
    let stranger = callmem.one(&["context", "refund for a broken lamp"]);
    assert_times(stranger["text"].as_str().unwrap(), &[("lamp", 0), ("within ten days", 1)]);
}

#[test]
fn an_unknown_customer_or_a_bad_file_is_a_clear_error() {
    let callmem = Callmem::new();
    callmem.ingest(call("c1", "ann", &["Hello."]));
    for args in [&["brief", "an"][..], &["summaries", "an"], &["context", "refund", "--customer", "an"]] {
        assert!(callmem.error(args).contains("no customer"));
    }
    let files = [("[{\"role\": \"agent\", \"say\": \"9357\"}]", "`text`"), ("[{\"text\": \"9357\"", "live.json: ")];
    for (content, cause) in files {
        callmem.write("live.json", content);
        let error = callmem.error(&["context", "refund", "--customer", "ann", "--live", "live.json"]);
        assert!(error.contains(cause) && !error.contains("9357"), "{error}");
    }
}
