//! The log, `costs`, caps and `replay`.

use callmem_scripted::{Api, Scripted};
use serde_json::json;

use crate::{
    harness::{Callmem, call, each, items},
    llms::{ALL_PROVISIONAL, doubtful_call, gap, sound_budget, sound_frontier},
};

const PRICES: &str = "[llm.prices]\nbudget = { input = 1, output = 5 }\nfrontier = { input = 10.0, output = 50.0 }\n";

/// Each call to its budget tier costs 0.0015 USD.
fn callmem(settings: &str) -> (Callmem, Scripted, Scripted) {
    let budget = Scripted::start(|seen| sound_budget(seen).usage(1000, 100));
    let frontier = Scripted::start(|seen| sound_frontier(seen).usage(2000, 200));
    let callmem =
        Callmem::new().with_tier("BUDGET", &budget, Api::OpenAi).with_tier("FRONTIER", &frontier, Api::Anthropic);
    let callmem = callmem.with("CALLMEM_LADDER_PROVISIONAL", ALL_PROVISIONAL);
    (callmem.with_settings(&format!("{settings}\n{PRICES}")), budget, frontier)
}

#[test]
fn spend_is_shown_by_tier_task_and_day_beside_the_all_frontier_figure() {
    let (callmem, _budget, _frontier) = callmem("");
    let first = callmem.ingest(doubtful_call("c1"));
    assert_eq!(first["cost"], json!({"llm_calls": 1, "input_tokens": 1000, "output_tokens": 100, "usd": 0.0015}));
    let callmem = callmem.with("CALLMEM_LLM_FORBID", "[budget]");
    callmem.ingest(doubtful_call("c2"));

    let costs = callmem.one(&["costs"]);
    assert_eq!((&costs["conversations"], &costs["llm_calls"], &costs["usd"]), (&json!(2), &json!(2), &json!(0.0315)));
    assert_eq!(costs["tiers"]["budget"]["tasks"]["residue"], first["cost"]);
    assert_eq!(costs["tiers"]["frontier"]["tasks"]["fallback"]["usd"], 0.03);
    let by_day = costs["days"].as_object().unwrap().values().map(|day| day["llm_calls"].as_u64().unwrap());
    assert_eq!(by_day.sum::<u64>(), 2);

    let figure = |of: &str, name: &str| costs[of][name].as_f64().unwrap();
    let whole = (10.0 * figure("all_frontier", "input_tokens") + 50.0 * figure("all_frontier", "output_tokens")) / 1e6;
    assert!(whole > 0.0 && (figure("all_frontier", "usd") - whole).abs() < 1e-9);
    assert_eq!(figure("fallback", "rate"), costs["fallback"]["causes"]["no_budget_tier"].as_f64().unwrap() / 38.0);

    let logged = callmem.one(&["costs", "--conversation", "c2"]);
    assert_eq!(each(&[logged], "outcome"), ["answered"]);
    assert!(callmem.run(&["costs"]).stdout.contains("frontier fallback"));
    assert_eq!(callmem.one(&["costs", "--tenant", "other"])["llm_calls"], 0);
    assert_eq!(callmem.one(&["costs", "--until", "2020-01-01"])["llm_calls"], 0);
}

#[test]
fn calls_made_at_once_stay_under_the_daily_cap_and_the_rest_wait_for_a_retry() {
    // A request is reserved at its worst case, which is about 0.0055.
    let (callmem, budget, frontier) = callmem("[llm]\ndaily_usd = 0.008\n[llm.tenants.rich]\ndaily_usd = 100");
    callmem.write_calls("calls.jsonl", (0..8).map(|number| doubtful_call(&format!("c{number}"))));
    let calls = callmem.partial(&["ingest", "calls.jsonl"]);
    let partial: Vec<_> = calls.iter().filter(|call| call["status"] == "partial").collect();
    assert!(partial.iter().all(|call| gap(call, "time").contains("daily cap")));
    assert!(
        (1..=2).contains(&budget.seen().len())
            && budget.seen().len() + partial.len() == 8
            && frontier.seen().is_empty()
    );

    // Scratch stores spend from the same purse.
    callmem.partial(&["extract", "calls.jsonl"]);
    assert!(callmem.one(&["costs"])["usd"].as_f64().unwrap() <= 0.008 && budget.seen().len() <= 2);
    assert_eq!(each(&callmem.lines(&["ingest", "calls.jsonl", "--tenant", "rich"]), "status"), ["complete"; 8]);
    let raised = callmem.with("CALLMEM_LLM_DAILY_USD", "10").lines(&["retry", "--all"]);
    assert_eq!(each(&raised, "status"), vec!["complete"; partial.len()]);
}

#[test]
fn the_log_is_sealed() {
    let (callmem, budget, _frontier) = callmem("");
    let callmem = callmem.with("CALLMEM_LOG", "trace");
    callmem.write_calls("call.json", [call("c1", "ann", &["When, in Zebraville?", "At 11:15, zebra."])]);
    let run = callmem.run(&["ingest", "call.json"]);
    assert!(budget.seen()[0].data.contains("zebra") && callmem.rows()["Store/llm_calls"] > 0);
    for bytes in callmem.files("data").iter().map(|file| std::fs::read(file).unwrap()).chain([run.stderr.into()]) {
        assert!(!String::from_utf8_lossy(&bytes).to_lowercase().contains("zebra"));
    }
}

#[test]
fn replay_answers_unchanged_requests_from_the_log_and_writes_nothing() {
    let (callmem, budget, _frontier) = callmem("");
    let stored = callmem.ingest(doubtful_call("c1"));
    let (rows, asked) = (callmem.rows(), budget.seen().len());

    let same = callmem.one(&["replay"]);
    assert_eq!((&same["added"], &same["removed"], &same["changed"]), (&json!([]), &json!([]), &json!([])));
    assert_eq!((&same["cost"]["before"], &same["cost"]["after"]), (&stored["cost"], &stored["cost"]));
    assert_eq!((&same["spent"]["llm_calls"], budget.seen().len()), (&json!(0), asked));

    let stricter = callmem.one(&["replay", "c1", "--threshold", "place=1"]);
    assert_eq!(each(items(&stricter["removed"]), "text"), ["Denver"]);
    assert!(callmem.run(&["replay", "--threshold", "place=1"]).stdout.contains("- turn 2 place"));
    assert_eq!((callmem.rows(), &callmem.one(&["show", "c1"])["records"]), (rows, &stored["records"]));
    assert!(callmem.run(&["replay", "c2"]).errors()[0].contains("no conversation"));
}

#[test]
fn replay_pays_for_a_changed_prompt_unless_it_is_offline() {
    let (callmem, budget, _frontier) = callmem("");
    callmem.ingest(doubtful_call("c1"));
    callmem.write("prompt.txt", "\u{feff}Be brief.\r\n");
    let args = ["replay", "--residue-prompt", "prompt.txt"];

    let offline = &callmem.partial(&[&args[..], &["--offline"]].concat())[0];
    assert!(gap(offline, "time").contains("not in the log") && budget.seen().len() == 1);
    assert_eq!(offline["changed"][0]["before"]["value"], "23:15");

    assert_eq!(callmem.one(&args)["spent"]["usd"], 0.0015);
    assert!(budget.seen()[1].instructions.starts_with("Be brief.\n"));
    assert_eq!(
        (&callmem.one(&["costs"])["usd"], &callmem.one(&["show", "c1"])["cost"]["usd"]),
        (&json!(0.003), &json!(0.0015))
    );
}

#[test]
fn an_unchanged_replay_of_calls_with_secrets_differs_in_nothing() {
    let (callmem, _budget, _frontier) = callmem("");
    let reference = include_str!("../../models/reference/calls.jsonl").lines().take(12);
    callmem.write_calls(
        "calls.jsonl",
        reference.map(|line| {
            let call: serde_json::Value = serde_json::from_str(line).unwrap();
            json!({"id": call["id"], "started_at": "2026-03-05T10:00:00Z", "turns": call["turns"]})
        }),
    );
    callmem.run(&["ingest", "calls.jsonl"]);
    let replayed = callmem.run(&["replay", "--offline", "--json"]).lines();
    assert!(replayed.iter().filter(|call| call["masked"] == true).count() > 5);
    for call in replayed {
        assert_eq!([&call["added"], &call["removed"], &call["changed"]], [&json!([]); 3]);
        assert_eq!(call["cost"]["before"], call["cost"]["after"]);
    }
}
