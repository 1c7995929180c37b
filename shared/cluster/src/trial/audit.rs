//! Reads everything back, and sets it beside the ledger.

use std::{collections::BTreeSet, thread::scope};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::ledger::{CALLS_EACH, Call, Ledger};
use crate::{Api, Cluster};

const READERS: usize = 4;

#[derive(Debug, Default)]
pub struct Findings {
    pub accepted: usize,
    pub erasures: usize,
    /// Messages that were delivered more than once, which shows that the kills fell on work in hand.
    pub repeats: u64,
    /// What is missing from a call, a customer's facts or the index.
    pub lost: Vec<String>,
    pub doubled: Vec<String>,
    /// What did not come to `complete`.
    pub stuck: Vec<String>,
    /// What an erasure left.
    pub unerased: Vec<String>,
}

impl Findings {
    pub fn faults(&self) -> [(&'static str, &[String]); 4] {
        [("lost", &self.lost), ("doubled", &self.doubled), ("stuck", &self.stuck), ("not erased", &self.unerased)]
    }

    fn add(&mut self, other: Self) {
        self.lost.extend(other.lost);
        self.doubled.extend(other.doubled);
        self.stuck.extend(other.stuck);
        self.unerased.extend(other.unerased);
    }

    /// A kept call must show once in each place, and an erased one never.
    fn tally(&mut self, call: &Call, place: &str, times: usize) {
        let list = match (call.is_erased, times) {
            (false, 1) | (true, 0) => return,
            (false, 0) => &mut self.lost,
            (false, _) => &mut self.doubled,
            (true, _) => &mut self.unerased,
        };
        list.push(format!("{} is {times} times in {place}", call.id));
    }
}

pub fn audit(cluster: &Cluster, ledger: &Ledger) -> Result<Findings> {
    let Cluster { api, outside, .. } = cluster;
    let mut found = Findings { accepted: ledger.calls.len(), erasures: ledger.erasures.len(), ..Findings::default() };
    found.repeats = outside.deliveries()?.saturating_sub(outside.stream("work")?.last_sequence);
    found.stuck = outside.dead_letters()?;
    let read = |reader| {
        let (mut found, mut customers) =
            (Findings::default(), ledger.calls.chunks(CALLS_EACH).skip(reader).step_by(READERS));
        customers.try_for_each(|calls| audit_customer(api, calls, &mut found)).map(|()| found)
    };
    scope(|threads| {
        for reader in Vec::from_iter((0..READERS).map(|reader| threads.spawn(move || read(reader)))) {
            found.add(reader.join().ok().context("a reader panicked")??);
        }
        anyhow::Ok(())
    })?;
    for id in &ledger.erasures {
        let status = &api.get(&format!("/v1/erasures/{id}"))?.unwrap_or_default()["status"];
        found.unerased.extend((status != "complete").then(|| format!("erasure {id} is {status}")));
    }
    let kept = ledger.calls.iter().filter(|call| !call.is_erased).count() as i64;
    for table in ["conversations", "revisions"] {
        let rows = outside.count(&format!("SELECT COUNT(*) FROM {table}"))?;
        found.doubled.extend((rows > kept).then(|| format!("{rows} {table} for {kept} calls")));
    }
    Ok(found)
}

fn audit_customer(api: &Api, calls: &[Call], found: &mut Findings) -> Result<()> {
    let customer = &calls[0].customer;
    let facts = api.get(&format!("/v1/customers/{customer}/facts?history=true"))?.unwrap_or_default();
    let search = json!({"query": "my new phone number", "customer": customer, "kinds": ["turn"], "k": 50});
    let hits = api.post("/v1/search", &search)?;
    for call in calls {
        let stored = api.get(&format!("/v1/conversations/{}", call.id))?.unwrap_or_default();
        if !stored.is_null() && stored["status"] != "complete" {
            found.stuck.push(format!("{} is {}: {}", call.id, stored["status"], stored["error"]));
        }
        let records = items(&stored["records"]);
        if BTreeSet::from_iter(records.iter().map(Value::to_string)).len() < records.len() {
            found.doubled.push(format!("{} has a record twice", call.id));
        }
        found.tally(call, "its records", records.iter().filter(|record| record["value"] == call.phone).count());
        let phones = items(&facts["facts"]).iter().filter(|fact| fact["value"] == call.phone);
        found.tally(call, "the facts", phones.map(|fact| items(&fact["evidence"]).len()).sum());
        let is_its = |hit: &&Value| hit["conversation"] == call.id && hit["turn"] == 3;
        found.tally(call, "the index", items(&hits["hits"]).iter().filter(is_its).count());
    }
    Ok(())
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}
