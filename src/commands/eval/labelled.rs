//! Recall and precision of records, against calls whose spans are labelled.

use std::collections::{BTreeMap, BTreeSet};

use callmem_domain::RecordType;
use callmem_http::Conversation;
use callmem_scoring::{Labelled, Tally};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Call;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Spans {
    pub set: String,
    pub calls: usize,
    /// By record type, and `topic` for the topics of requests.
    pub types: BTreeMap<String, Figures>,
    /// All types but requests together.
    pub all_entities: Figures,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Figures {
    pub labelled: u32,
    pub r#false: u32,
    pub recall: f64,
    pub precision: f64,
    /// The share of those found whose edges are the label's.
    pub exact: f64,
}

/// Named by its place in the set, so that two calls may have one id, or the same words.
pub fn as_input((place, call): (usize, &Labelled)) -> Call {
    Call { line: call.line, json: json!({"id": format!("call-{}", place + 1), "turns": call.turns}) }
}

pub fn score(set: String, labelled: &[Labelled], extracted: &[Conversation]) -> Spans {
    let (mut tallies, mut all) = (BTreeMap::<String, Tally>::new(), Tally::default());
    for (labels, Conversation { records, .. }) in labelled.iter().zip(extracted) {
        for &kind in BTreeSet::from_iter(&labels.labelled).into_iter().filter(|&&kind| kind != RecordType::Request) {
            let tally = labels.tally(kind, records);
            *tallies.entry(kind.to_string()).or_default() += tally;
            all += tally;
        }
        for (name, tally) in ["request", "topic"].into_iter().zip(labels.tally_requests(records).unwrap_or_default()) {
            *tallies.entry(name.into()).or_default() += tally;
        }
    }
    let counted = tallies.into_iter().filter(|(_, tally)| tally.labelled + tally.wrong > 0);
    let types = counted.map(|(name, tally)| (name, tally.into())).collect();
    Spans { set, calls: labelled.len(), types, all_entities: all.into() }
}

impl From<Tally> for Figures {
    fn from(tally: Tally) -> Self {
        let (recall, precision, exact) = (tally.recall(), tally.precision(), tally.exactness());
        Self { labelled: tally.labelled, r#false: tally.wrong, recall, precision, exact }
    }
}
