//! An entry as one row or point, for the adapters on a server.

use callmem_domain::Revision;
use serde::{Deserialize, Serialize};

use crate::{Batch, Candidate, Entry, EntryId, IndexError, Kind, Query, Result, Term, Vector};

/// The length of a server's vectors.
pub const DIMENSIONS: usize = 384;

/// All of an entry but its vector. Hashes are signed, since that is what servers have.
#[derive(Serialize, Deserialize)]
pub struct Passage {
    /// Empty for a document.
    customer: String,
    conversation: String,
    revision: u32,
    kind: usize,
    number: usize,
    chars: [usize; 2],
    at: i64,
    terms: Vec<i64>,
    tags: Vec<i64>,
    /// Of its vector, before it was padded.
    dimensions: usize,
}

impl Passage {
    pub fn new(batch: &Batch, entry: &Entry) -> Self {
        Self {
            customer: batch.customer.map(|customer| customer.to_string()).unwrap_or_default(),
            conversation: batch.revision.conversation.to_string(),
            revision: batch.revision.number,
            kind: batch.kind as usize,
            number: entry.number,
            chars: [entry.chars.start, entry.chars.end],
            at: batch.at,
            terms: signed(&entry.terms),
            tags: signed(&entry.tags),
            dimensions: entry.vector.values().len(),
        }
    }

    /// `padded` may be at any scale. Nothing, if it is damaged.
    pub fn into_candidate(self, padded: &[f32], query: &Query) -> Option<Candidate> {
        let vector = Vector::quantise(&padded[..self.dimensions.min(padded.len())]);
        let Self { number, chars: [start, end], at, .. } = self;
        let unsigned = |hashes: Vec<i64>| hashes.into_iter().map(i64::cast_unsigned).collect();
        let revision = Revision { conversation: self.conversation.parse().ok()?, number: self.revision };
        let entry = Entry { number, chars: start..end, vector, terms: unsigned(self.terms), tags: unsigned(self.tags) };
        Some(Candidate {
            id: EntryId { kind: *Kind::ALL.get(self.kind)?, revision, number },
            customer: if self.customer.is_empty() { None } else { Some(self.customer.parse().ok()?) },
            at,
            similarity: query.vector.cosine(&entry.vector),
            is_admitted: query.admits(at, || entry.tags.iter().copied()),
            entry,
        })
    }
}

/// Filled up with zeros, which changes no angle.
pub fn padded(vector: &Vector) -> Result<Vec<i16>> {
    let mut values = Vec::from_iter(vector.values());
    if values.len() > DIMENSIONS {
        return Err(IndexError::because("a vector has more dimensions than the index"));
    }
    values.resize(DIMENSIONS, 0);
    Ok(values)
}

pub fn signed(hashes: &[Term]) -> Vec<i64> {
    hashes.iter().map(|hash| hash.cast_signed()).collect()
}
