//! A passage as a point.

use std::collections::{BTreeMap, HashMap};

use callmem_domain::Tenant;
use qdrant_client::{
    Payload,
    qdrant::{self, NamedVectors, PointStruct, Value, VectorsOutput, vector_output},
};
use serde::{Deserialize, Serialize};

use crate::{
    Batch, Bm25, Candidate, IndexError, Query, Result, Statistics, Term, Vector,
    passage::{Passage, padded},
};

pub const DENSE: &str = "meaning";
pub const SPARSE: &str = "terms";
/// The sparse vectors cannot follow a tenant's mean length, so they assume this one. Their order is only a shortlist's.
const USUAL_LENGTH: u64 = 12;

#[derive(Serialize, Deserialize)]
struct Fields {
    tenant: String,
    /// How many terms it has. Qdrant cannot sum, but can count the points of each length.
    length: usize,
    #[serde(flatten)]
    passage: Passage,
}

pub fn all_of(tenant: &Tenant, batch: &Batch) -> Result<Vec<PointStruct>> {
    let usual = Bm25::new(&[], &Statistics { entries: 1, terms: USUAL_LENGTH, entries_with_term: Vec::new() });
    let (mut points, mut passages) = (Vec::new(), HashMap::<usize, usize>::new());
    for entry in &batch.entries {
        let passage = passages.entry(entry.number).and_modify(|passage| *passage += 1).or_default();
        let Batch { kind, revision, .. } = batch;
        // The same again when a put is repeated. Qdrant wants it written as a UUID.
        let name = format!(
            "{tenant}/{}/{}/{}/{}/{passage}",
            revision.conversation, revision.number, *kind as u8, entry.number
        );
        let hash = blake3::hash(name.as_bytes()).to_hex();
        let id = [0..8, 8..12, 12..16, 16..20, 20..32].map(|digits| &hash[digits]).join("-");

        let length = entry.terms.len();
        let mut vectors = NamedVectors::default().add_vector(DENSE, dense(&entry.vector)?);
        if length > 0 {
            let weights = entry.terms.chunk_by(|a, b| a == b).map(|run| (run[0], usual.saturated(run.len(), length)));
            vectors = vectors.add_vector(SPARSE, qdrant::Vector::from(sparse(weights)));
        }
        let fields = Fields { tenant: tenant.to_string(), length, passage: Passage::new(batch, entry) };
        let payload = serde_json::to_value(fields).ok().and_then(|json| Payload::try_from(json).ok());
        points.push(PointStruct::new(id, vectors, payload.ok_or(IndexError::because("an entry is no JSON object"))?));
    }
    Ok(points)
}

/// Without `vectors`, its vector is empty.
pub fn read(payload: HashMap<String, Value>, vectors: Option<VectorsOutput>, query: &Query) -> Result<Candidate> {
    let values = match vectors.and_then(|vectors| vectors.get_vector_by_name(DENSE)) {
        Some(vector_output::Vector::Dense(dense)) => dense.data,
        _ => Vec::new(),
    };
    let fields = serde_json::from_value::<Fields>(Payload::from(payload).into()).ok();
    fields.and_then(|fields| fields.passage.into_candidate(&values, query)).ok_or_else(IndexError::damaged)
}

pub fn dense(vector: &Vector) -> Result<Vec<f32>> {
    Ok(padded(vector)?.into_iter().map(f32::from).collect())
}

/// Its indices have 32 bits and must differ, so two terms may share one. A filter on the whole terms makes up for it.
pub fn sparse(weights: impl IntoIterator<Item = (Term, f32)>) -> Vec<(u32, f32)> {
    let mut merged = BTreeMap::new();
    for (term, weight) in weights {
        *merged.entry((term ^ term >> 32) as u32).or_default() += weight;
    }
    merged.into_iter().collect()
}
