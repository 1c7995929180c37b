//! The budget tier and the frontier, on scripted servers.

use std::{fs, path::Path};

use callmem_inference::text::won_by_accurate;
use callmem_scripted::{Answer, Api, Scripted};
use serde_json::{Value, json};

use crate::{
    harness::{Callmem, each, items},
    llms::{ALL_PROVISIONAL, doubtful_call, gap, record, sound_budget, sound_frontier, tasks},
};

fn callmem() -> Callmem {
    let callmem = Callmem::new().with("CALLMEM_LADDER_PROVISIONAL", ALL_PROVISIONAL);
    callmem.write_calls("call.json", [doubtful_call("c1")]);
    callmem
}

/// Each with the words by which a gap tells it.
fn faults() -> Vec<(Answer, &'static str)> {
    vec![
        (Answer::cut_off(r#"{"answers": [{"id": 1, "#), "cut off"),
        (Answer::refusal(), "refused"),
        (Answer::empty(), "empty"),
        (Answer::status(500), "HTTP 500"),
        (Answer::text("I am happy to help!"), "no JSON"),
        (Answer::hang_up(), "connection broke"),
        (Answer::text(r#"Either {"time": []} or {"answers": []}"#), "more than one"),
        (Answer::hang(), "in time"),
        (Answer::json(json!({"answers": [{"id": 1, "is": "04:30"}], "time": [{"quote": "4:30"}]})), "TEXT"),
        (Answer::retry_after(3600), "limiting the rate"),
    ]
}

#[test]
fn the_budget_tier_gets_one_request_with_masked_snippets_alone() {
    for api in Api::ALL {
        let (budget, frontier) = (Scripted::start(sound_budget), Scripted::start(sound_frontier));
        let callmem = callmem().with_tier("BUDGET", &budget, api).with_tier("FRONTIER", &frontier, api);
        let call = callmem.one(&["ingest", "call.json"]);
        let time = record(&call, "time");
        assert_eq!(
            (&time["value"], &time["tier"], &time["unsettled"]),
            (&json!("23:15"), &json!("residue"), &json!([]))
        );
        assert_eq!(
            (&call["status"], &call["gaps"], &call["cost"]["llm_calls"]),
            (&json!("complete"), &json!([]), &json!(1))
        );

        let [seen] = budget.seen().try_into().unwrap();
        assert!(seen.data.contains("[11:15]") && !seen.data.contains("card number") && frontier.seen().is_empty());
        assert!(seen.headers.values().any(|value| value.ends_with("007")), "the key is text, and not a number");
    }
}

#[test]
fn json_in_prose_or_a_fence_is_an_answer() {
    for api in Api::ALL {
        let reply = r#"Sure! ```json
            {"time": [{"line": 3, "quote": "11:15", "value": "11:15"}], "request": [], "place": []}
            ``` Anything else?"#;
        let frontier = Scripted::in_turn([Answer::text(reply)]);
        let run = callmem().with_tier("FRONTIER", &frontier, api).run(&["extract", "call.json", "--json"]);
        assert_eq!(record(&run.lines()[0], "time")["value"], "11:15");
    }
}

/// One call for each fault, which the server tells by the minutes of its time.
fn meet_every_fault(tier: &str, api: Api, more: impl Fn(Callmem) -> Callmem) -> (Callmem, Vec<Value>) {
    let server = Scripted::start(|seen| {
        let number = seen.data.split("11:").nth(1).unwrap()[..2].parse::<usize>().unwrap();
        faults().swap_remove(number - 10).0
    });
    let setting = |key| format!("CALLMEM_LLM_{tier}_{key}");
    let callmem = callmem().with_tier(tier, &server, api).with(&setting("TIMEOUT_S"), "5");
    let callmem = more(callmem.with(&setting("CONCURRENCY"), "1"));
    let mut calls = Vec::new();
    // In groups, as a third failure in a row would pause the tier, and the last fault does so for an hour.
    for numbers in [&[0, 1, 2, 3, 4][..], &[5, 6, 7, 8], &[9]] {
        let call = |number| doubtful_call(&format!("c{number}")).to_string().replace("11:15", &format!("11:1{number}"));
        callmem.write("calls.jsonl", numbers.iter().map(call).collect::<Vec<_>>().join("\n"));
        calls.extend(callmem.run(&["ingest", "calls.jsonl", "--json"]).lines());
    }
    (callmem, calls)
}

#[test]
fn whatever_the_budget_tier_fails_the_frontier_redoes() {
    for api in Api::ALL {
        let frontier = Scripted::start(|seen| {
            let time = seen.data.split_whitespace().last().unwrap().trim_end_matches('.');
            let quotes =
                |task| if task == "time" { json!([{"line": 3, "quote": time, "value": time}]) } else { json!([]) };
            Answer::json(tasks(seen).into_iter().map(|task| (task, quotes(task))).collect())
        });
        let (_, calls) = meet_every_fault("BUDGET", api, |callmem| callmem.with_tier("FRONTIER", &frontier, api));
        assert_eq!(each(&calls, "status"), ["complete"; 10]);
        assert!(calls.iter().all(|call| record(call, "time")["tier"] == "frontier" && call["cost"]["llm_calls"] == 2));
        for seen in frontier.seen() {
            assert!(tasks(&seen).contains(&"time") && !tasks(&seen).contains(&"phone"), "{:?}", tasks(&seen));
            assert!(seen.data.contains("****") && !seen.body.to_string().contains("4111"));
        }
    }
}

#[test]
fn whatever_the_last_tier_fails_is_a_gap_that_a_retry_closes() {
    for (tier, api) in [("BUDGET", Api::OpenAi), ("FRONTIER", Api::OpenAi), ("FRONTIER", Api::Anthropic)] {
        let (callmem, calls) = meet_every_fault(tier, api, |callmem| callmem);
        assert_eq!(each(&calls, "status"), ["partial"; 10]);
        for (call, (_, told)) in calls.iter().zip(faults()) {
            let told = told.replace("TEXT", if tier == "BUDGET" { "not grounded" } else { "is in the text" });
            assert!(gap(call, "time").contains(&told), "{told}: {}", gap(call, "time"));
            assert_eq!(call["gaps"][0]["turns"], json!([0, 1, 2, 3]));
            assert!(record(call, "time")["unsettled"] == json!(["value"]) && record(call, "place")["text"] == "Denver");
        }
        assert!(!callmem.lines(&["search", "Denver"]).is_empty(), "a partial call is searchable");

        let mended = Scripted::start(move |seen| match tier {
            "BUDGET" => {
                Answer::json(json!({"answers": Vec::from_iter((1..9).map(|id| json!({"id": id, "is": null})))}))
            }
            _ => Answer::json(tasks(seen).into_iter().map(|task| (task, json!([]))).collect()),
        });
        let callmem = callmem.with_tier(tier, &mended, api);
        assert_eq!(callmem.one(&["retry", "c0"])["gaps"], json!([]));
        assert_eq!(each(&callmem.lines(&["retry", "--all"]), "status"), ["complete"; 9]);
        assert_eq!((callmem.lines(&["retry", "--all"]).len(), mended.seen().len()), (0, 10));
    }
}

#[test]
fn a_task_that_has_not_passed_its_gate_goes_to_the_frontier_if_there_is_one() {
    let frontier = Scripted::start(sound_frontier);
    let callmem = with_edited_pack(Callmem::new(), |pack| {
        let tasks = pack["tasks"].as_array_mut().unwrap();
        tasks.iter_mut().for_each(|task| {
            task["passed_gate"] = json!(!["place", "password"].map(Value::from).contains(&task["type"]))
        });
    });
    let callmem = callmem.with("CALLMEM_PACK", "pack");
    let alone = callmem.ingest(doubtful_call("c1"));
    assert_eq!((&alone["status"], &record(&alone, "place")["provisional"]), (&json!("complete"), &json!(true)));

    let redone = callmem.with_tier("FRONTIER", &frontier, Api::OpenAi).one(&["ingest", "call.json", "--replace"]);
    assert_eq!(
        (&record(&redone, "place")["tier"], &record(&redone, "place")["provisional"]),
        (&json!("frontier"), &Value::Null)
    );
    assert!(!tasks(&frontier.seen()[0]).contains(&"password"));
}

#[test]
fn a_task_whose_model_fails_is_a_gap_until_there_is_a_frontier() {
    let cases = [
        ("[tasks.place]\npack = 'nowhere'", "cannot read pack.json"),
        ("[tasks.place]\npack = 'pack'\n[ladder]\ntask_timeout_s = 1e-9", "timed out"),
        ("pack = 'broken'", "known answers"),
    ];
    for (settings, told) in cases {
        let broken = with_edited_pack(callmem(), |pack| misplace(pack, "place"));
        fs::rename(broken.path("pack"), broken.path("broken")).unwrap();
        let callmem = with_edited_pack(broken, |_| ()).with_settings(settings);
        let call = &callmem.partial(&["ingest", "call.json"])[0];
        assert!(
            gap(call, "place").contains(told) && gap(call, "place").ends_with("no frontier tier is configured"),
            "{call}"
        );
        assert_eq!((&call["gaps"][0]["tasks"], &record(call, "time")["text"]), (&json!(["place"]), &json!("11:15")));

        let frontier = Scripted::start(sound_frontier);
        let call = callmem.with_tier("FRONTIER", &frontier, Api::Anthropic).one(&["retry", "c1"]);
        assert_eq!((&record(&call, "place")["text"], tasks(&frontier.seen()[0])), (&json!("Denver"), vec!["place"]));
    }
}

#[test]
fn a_task_can_have_a_pack_of_its_own() {
    let callmem = with_edited_pack(callmem(), |pack| pack["tasks"][2]["passed_gate"] = json!(false));
    let call = callmem.with_settings("[tasks.place]\npack = 'pack'").one(&["extract", "call.json"]);
    let places = items(&call["records"]).iter().filter(|record| record["type"] == "place");
    assert_eq!(Vec::from_iter(places.map(|place| &place["provisional"])), [true]);
}

#[test]
fn the_accurate_pack_does_the_tasks_that_it_wins_and_the_default_one_masks() {
    let callmem = Callmem::new().with("CALLMEM_ACCURATE", "true");
    let known: Value = serde_json::from_str(include_str!("../../models/accurate/pack.json")).unwrap();
    callmem.write_calls("call.json", [json!({"id": "c1", "turns": known["known_answers"]["turns"]})]);
    let call = callmem.one(&["extract", "call.json"]);
    let pack_of = |task: &str| record(&call, task)["pack"].as_str().unwrap().to_owned();
    for task in won_by_accurate() {
        assert!(pack_of(&task.to_string()).starts_with("accurate"), "{task}");
    }
    assert!(pack_of("password").starts_with("default") && record(&call, "password")["text"] == "****");
    assert_eq!(record(&call, "address")["stance"]["mode"], "update");
}

#[test]
fn if_masking_fails_nothing_is_sent_anywhere() {
    for (task, masked) in [("password", "[]"), ("place", "[place]")] {
        let server = Scripted::start(sound_frontier);
        let callmem = with_edited_pack(callmem(), |pack| misplace(pack, task)).with("CALLMEM_EXTRACTION_MASK", masked);
        let callmem =
            ["SMALL", "BUDGET", "FRONTIER"].iter().fold(callmem, |it, tier| it.with_tier(tier, &server, Api::OpenAi));
        let callmem = callmem.with("CALLMEM_PACK", "pack");
        let run = callmem.run(&["ingest", "call.json"]);
        assert!(
            run.code == Some(1) && run.errors()[0].contains(task) && !run.stdout.contains("Denver"),
            "{}",
            run.stderr
        );
        assert!(server.seen().is_empty());
        assert_ne!(callmem.with("CALLMEM_PACK", "").run(&["ingest", "call.json"]).code, Some(1));
    }
}

#[test]
fn a_tenant_that_forbids_a_tier_sends_it_nothing() {
    let server = Scripted::start(sound_budget);
    let callmem = callmem().with_tier("BUDGET", &server, Api::OpenAi).with_tier("SMALL", &server, Api::OpenAi);
    let callmem = callmem.with_settings("[llm.tenants.bank]\nforbid = ['small', 'budget', 'frontier']");
    for command in ["extract", "ingest"] {
        assert_eq!(callmem.one(&[command, "call.json", "--tenant", "bank"])["status"], "complete");
    }
    callmem.lines(&["replay", "--tenant", "bank"]);
    assert!(server.seen().is_empty());
    assert_eq!(record(&callmem.one(&["ingest", "call.json"]), "time")["tier"], "residue");
}

#[test]
fn wrong_settings_are_named() {
    let tier = "[llm.budget]\nurl = 'http://127.0.0.1:9/v1'\nmodel = 'm'\n";
    let cases = [
        ("[llm.budget]\nmodel = 'm'".into(), "llm.budget.url is not set"),
        (format!("[llm]\ndaily_usd = 1\n{tier}"), "m has no price"),
        ("[llm]\ndaily_usd = -1".into(), "0 or more"),
        ("[llm.tenants.bank]\nforbid = ['fronteer']".into(), "fronteer"),
        ("[tasks.password]\npack = 'mine'".into(), "main pack"),
        ("[ladder]\nresidue_prompt = 'lost.txt'".into(), "lost.txt"),
    ];
    for (settings, told) in cases {
        let callmem = callmem().with_settings(&settings);
        assert!(callmem.error(&["ingest", "call.json"]).contains(told), "{settings}");
        assert!(!callmem.path("data").exists());
    }
}

/// Puts a copy of the default pack in the folder `pack`.
fn with_edited_pack(callmem: Callmem, edit: impl Fn(&mut Value)) -> Callmem {
    let default = Path::new(env!("CARGO_MANIFEST_DIR")).join("models/default");
    for file in fs::read_dir(&default).unwrap().map(Result::unwrap).filter(|file| file.path().is_file()) {
        callmem.write(&format!("pack/{}", file.file_name().display()), fs::read(file.path()).unwrap());
    }
    let mut pack = serde_json::from_slice(&fs::read(default.join("pack.json")).unwrap()).unwrap();
    edit(&mut pack);
    callmem.write("pack/pack.json", pack.to_string());
    callmem
}

/// Makes a task miss its known answers.
fn misplace(pack: &mut Value, task: &str) {
    for span in pack["known_answers"]["spans"].as_array_mut().unwrap().iter_mut().filter(|span| span["type"] == task) {
        (span["turn"], span["start"], span["end"]) = (json!(0), json!(0), json!(1));
    }
}
