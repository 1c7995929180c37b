//! An entry as one row or point, for the adapters on a server.

use callmem_domain::Revision;
use serde::{Deserialize, Serialize};

use crate::{Batch, Candidate, Entry, EntryId, Kind, Query, Term, Vector};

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
        }
    }

    /// Nothing, if it is damaged.
    pub fn into_candidate(self, vector: Vector, query: &Query) -> Option<Candidate> {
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

pub fn signed(hashes: &[Term]) -> Vec<i64> {
    hashes.iter().map(|hash| hash.cast_signed()).collect()
}
