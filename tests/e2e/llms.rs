//! Stand-ins for the LLM tiers, and a call that needs them.

use callmem_scripted::{Answer, Api, Scripted, Seen, residue_questions};
use serde_json::{Value, json};

use crate::harness::{Callmem, call, items};

/// No task goes to the frontier for want of its gate, so that a test sees only the trouble that it makes.
pub const ALL_PROVISIONAL: &str = "[person_name, address, place, organization, product, phone, email, reference, money, \
    date, time, request, commitment, resolution, complaint, escalation, preference, erasure_request, personal_detail]";

/// The rules cannot tell whether its time is in the morning.
pub fn doubtful_call(id: &str) -> Value {
    let turns = ["Your card number, please?", "4111 1111 1111 1111.", "When shall we meet in Denver?", "At 11:15."];
    call(id, &format!("caller of {id}"), &turns)
}

/// Confirms every candidate, and takes every time to be 23:15.
pub fn sound_budget(seen: &Seen) -> Answer {
    let answer = |(id, (question, words)): (u32, (String, String))| match question.as_str() {
        "time=" => json!({"id": id, "is": "23:15"}),
        _ => json!({"id": id, "is": question.ends_with('?').then_some(words)}),
    };
    Answer::json(json!({"answers": Vec::from_iter((1..).zip(residue_questions(&seen.data)).map(answer))}))
}

/// Finds the time and the place of [`doubtful_call`], and nothing else.
pub fn sound_frontier(seen: &Seen) -> Answer {
    let quotes = |task: &str| match task {
        "time" => json!([{"line": 3, "quote": "11:15", "right_after": "", "value": "11:15"}]),
        "place" => json!([{"line": 2, "quote": "denver", "right_after": ""}]),
        _ => json!([]),
    };
    Answer::json(tasks(seen).into_iter().map(|task| (task, quotes(task))).collect())
}

/// What the frontier was asked to find.
pub fn tasks(seen: &Seen) -> Vec<&str> {
    items(&seen.schema["required"]).iter().map(|task| task.as_str().unwrap()).collect()
}

impl Callmem {
    /// The model is named after the tier, which is in capitals.
    pub fn with_tier(self, tier: &str, server: &Scripted, api: Api) -> Self {
        let (url, model) = (server.url(), tier.to_lowercase());
        let settings = [("URL", &*url), ("MODEL", &model), ("KEY", "007"), ("API", api.name()), ("RETRIES", "0")];
        settings
            .into_iter()
            .fold(self, |callmem, (key, value)| callmem.with(&format!("CALLMEM_LLM_{tier}_{key}"), value))
    }

    pub fn with_settings(self, toml: &str) -> Self {
        self.write("settings.toml", toml);
        self.with("CALLMEM_CONFIG", "settings.toml")
    }

    /// The results of a command that must be done with gaps.
    #[track_caller]
    pub fn partial(&self, args: &[&str]) -> Vec<Value> {
        let run = self.run(&[args, &["--json"]].concat());
        assert_eq!(run.code, Some(3), "{args:?}: {}", run.stderr);
        run.lines()
    }
}

#[track_caller]
pub fn record<'a>(call: &'a Value, kind: &str) -> &'a Value {
    items(&call["records"]).iter().find(|record| record["type"] == kind).unwrap_or_else(|| panic!("no {kind}: {call}"))
}

/// Why a task is missing.
#[track_caller]
pub fn gap<'a>(call: &'a Value, task: &str) -> &'a str {
    let gap = items(&call["gaps"]).iter().find(|gap| items(&gap["tasks"]).contains(&json!(task)));
    gap.unwrap_or_else(|| panic!("no gap for {task}: {call}"))["reason"].as_str().unwrap()
}
