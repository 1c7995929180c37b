//! Erasing, and what must hold afterwards.

mod around;
mod live;
mod markers;
mod races;
mod reach;
mod receipts;
mod subjects;

use std::collections::BTreeMap;

use callmem_runtime::{Layout, Stores};
use callmem_scripted::{Answer, Api, Scripted, Seen};
use callmem_store::registry::{Goes, HOLDINGS, Place};
use serde_json::{Value, json};
use sqlx::AssertSqlSafe;

use crate::{
    harness::{Callmem, call, each, items},
    llms::{ALL_PROVISIONAL, sound_budget, tasks},
    server::Server,
};

const LATER: &str = "2099-01-01T00:00:00Z";

/// A call of one exchange, on a day of 2026.
fn on(day: &str, id: &str, customer: &str, words: &str) -> Value {
    let mut call = call(id, customer, &["How can I help?", words]);
    call["started_at"] = json!(format!("2026-{day}T10:00:00Z"));
    call
}

fn with_calls(calls: impl IntoIterator<Item = Value>) -> Callmem {
    let callmem = Callmem::new();
    callmem.write_calls("calls.jsonl", calls);
    callmem.lines(&["ingest", "calls.jsonl"]);
    callmem
}

/// Which task a request to an LLM is for, by a field that only its answer has.
fn task_of(seen: &Seen) -> &'static str {
    let fields = ["answers", "sentences", "verdict", "reason", "queries", "relevant", "found"];
    fields.into_iter().find(|field| seen.schema["properties"].get(field).is_some()).unwrap_or("fallback")
}

/// Gives each task an answer that is kept.
fn obliging(seen: &Seen) -> Answer {
    let asked = || serde_json::from_str::<Value>(&seen.data).unwrap();
    Answer::json(match task_of(seen) {
        "answers" => return sound_budget(seen),
        "fallback" => tasks(seen).into_iter().map(|task| (task, json!([]))).collect(),
        "sentences" => {
            let again = |note: &Value| json!({"text": note["text"], "notes": [note["number"]]});
            json!({"sentences": Vec::from_iter(items(&asked()["notes"]).iter().map(again))})
        }
        "verdict" => json!({"verdict": "no_clash", "quote": "number is"}),
        "queries" => json!({"queries": []}),
        "relevant" => json!({"relevant": [1, 2, 3]}),
        "found" => json!({"found": false, "answer": "", "passages": []}),
        _ => json!({}),
    })
}

/// Two calls that give every tier something to do, since their numbers clash and their time is unclear.
fn busy_calls(customer: &str, place: &str) -> [Value; 2] {
    [("01-08", "0147"), ("01-09", "0188")].map(|(day, line)| {
        let words = format!("My number is 312-555-{line}. I want a refund for the parcel that went to {place}.");
        let mut call = on(day, &format!("{customer}-{line}"), customer, &words);
        let promise = json!({"role": "agent", "text": "I'll call you back on Friday at 11:15."});
        call["turns"].as_array_mut().unwrap().push(promise);
        call
    })
}

impl Callmem {
    /// One task that fails its gate goes to the frontier, and the doubts of the rest to the budget tier.
    fn with_every_tier(self, server: &Scripted) -> Self {
        let callmem = self.with("CALLMEM_LADDER_PROVISIONAL", &ALL_PROVISIONAL.replace("product,", ""));
        ["SMALL", "BUDGET", "FRONTIER"].into_iter().fold(callmem, |it, tier| it.with_tier(tier, server, Api::OpenAi))
    }

    /// The receipt of an erasure that must be complete.
    #[track_caller]
    fn erase(&self, whom: &[&str]) -> Value {
        let receipt = self.one(&[&["erase", "--yes"], whom].concat());
        assert_complete(&receipt);
        receipt
    }

    /// The one line of a command that must exit with 1.
    #[track_caller]
    fn refused(&self, args: &[&str]) -> Value {
        let run = self.run(&[args, &["--json"]].concat());
        assert_eq!((run.code, run.lines().len()), (Some(1), 1), "{args:?}: {}{}", run.stdout, run.stderr);
        run.lines().remove(0)
    }

    fn ids(&self) -> Vec<String> {
        let mut ids = Vec::from_iter(each(&self.lines(&["list"]), "id").into_iter().map(String::from));
        ids.sort();
        ids
    }

    /// How many rows there are in each table that an erasure reaches, and how many blobs.
    fn erasable(&self) -> BTreeMap<String, i64> {
        let is_reached = |table: &str| {
            let holding = HOLDINGS.iter().find(|it| format!("{:?}/{}", it.place, it.name) == table).unwrap();
            // The figures of a call whose source has gone are kept, and the index packs its rows as it likes.
            !matches!(holding.goes, Goes::Never | Goes::WithTenant(_))
                && !["llm_calls", "segments"].contains(&holding.name)
        };
        let mut rows = self.rows();
        rows.retain(|table, _| is_reached(table) && table != "Keys/data_keys");
        let of_people = "FROM data_keys WHERE name LIKE '%/%'";
        rows.insert("keys".into(), self.select(Place::Keys, &format!("SELECT COUNT(*) {of_people}"))[0]);
        rows.insert("logged".into(), self.select(Place::Store, "SELECT COUNT(sealed) FROM llm_calls")[0]);
        rows.insert("blobs".into(), self.files("data/blobs").len() as i64);
        rows.retain(|_, count| *count > 0);
        rows
    }

    /// The first column of what a statement gives.
    #[tokio::main(flavor = "current_thread")]
    async fn select<T>(&self, place: Place, statement: &str) -> Vec<T>
    where
        T: for<'r> sqlx::Decode<'r, sqlx::Any> + sqlx::Type<sqlx::Any> + Send + Unpin,
    {
        let stores = Stores::open(&Layout::in_folder(&self.path("data"))).await.unwrap();
        let (_, database) = stores.databases.iter().find(|(it, _)| *it == place).unwrap();
        let found = sqlx::query_scalar(AssertSqlSafe(statement)).fetch_all(database.writer()).await.unwrap();
        stores.close().await;
        found
    }
}

#[track_caller]
fn assert_complete(receipt: &Value) {
    assert_eq!(receipt["status"], "complete", "{receipt}");
    assert!(items(&receipt["stores"]).iter().all(|store| store["remaining"] == 0), "{receipt}");
}

#[track_caller]
fn report<'a>(receipt: &'a Value, store: &str) -> &'a Value {
    items(&receipt["stores"]).iter().find(|it| it["store"] == store).unwrap_or_else(|| panic!("no {store}: {receipt}"))
}

impl Server {
    /// The receipt of an erasure that must be complete.
    #[track_caller]
    fn erase(&self, target: &Value) -> Value {
        let begun = self.post("/v1/erasures", target);
        assert_eq!(begun.status, 202, "{begun:?}");
        self.completed(&begun.json())
    }

    #[track_caller]
    fn completed(&self, receipt: &Value) -> Value {
        let path = format!("/v1/erasures/{}?wait=60", receipt["id"].as_str().unwrap());
        let receipt = (0..5).map(|_| self.get(&path).ok()).find(|it| it["status"] != "pending").expect("it ends");
        assert_complete(&receipt);
        receipt
    }
}
