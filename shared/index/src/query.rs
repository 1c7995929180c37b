use std::ops::Range;

use callmem_domain::CustomerKey;

use crate::{Entry, EntryId, Kind, Term, Vector};

#[derive(Clone, Debug)]
pub struct Query {
    /// Without any, the whole tenant. Documents are no customer's, so only such a query finds them.
    pub customers: Vec<CustomerKey>,
    pub kinds: Vec<Kind>,
    /// In microseconds since 1970.
    pub time: Range<i64>,
    /// An entry must have a tag from every group.
    pub tags: Vec<Vec<Term>>,
    pub vector: Vector,
    /// Distinct.
    pub terms: Vec<Term>,
}

impl Query {
    pub const ANY_TIME: Range<i64> = i64::MIN..i64::MAX;

    /// A query that admits all of a tenant's entries.
    pub fn new(vector: Vector, terms: Vec<Term>) -> Self {
        Self { customers: Vec::new(), kinds: Kind::ALL.into(), time: Self::ANY_TIME, tags: Vec::new(), vector, terms }
    }

    /// Whether its filters let through an entry with this time and these tags.
    pub(crate) fn admits<Tags: Iterator<Item = Term>>(&self, at: i64, tags: impl Fn() -> Tags) -> bool {
        self.time.contains(&at) && self.tags.iter().all(|group| tags().any(|tag| group.contains(&tag)))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Found {
    /// Each once, in order of id and passage.
    pub candidates: Vec<Candidate>,
    pub statistics: Statistics,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    pub id: EntryId,
    pub customer: Option<CustomerKey>,
    pub at: i64,
    pub entry: Entry,
    /// The cosine of its vector and the query's.
    pub similarity: f32,
    /// False if the query's filters leave it out. It may then lift its neighbours, but is no hit itself.
    pub is_admitted: bool,
}

/// What BM25 needs to know of the entries of a query's customers and kinds, whatever their times and tags.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Statistics {
    pub entries: u64,
    pub terms: u64,
    /// How many entries have each of the query's terms, in its order.
    pub entries_with_term: Vec<u64>,
}
