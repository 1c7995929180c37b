use std::ops::Range;

use callmem_domain::{CustomerKey, Revision};

use crate::{IndexError, Vector};

/// The keyed hash of a word's stem, or of a value to filter by.
pub type Term = u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Turn,
    Fact,
    Summary,
    Document,
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::Turn, Self::Fact, Self::Summary, Self::Document];
}

/// A turn, a fact, a sentence of a summary or a section of a document. Each of its passages is an [`Entry`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntryId {
    pub kind: Kind,
    pub revision: Revision,
    pub number: usize,
}

impl EntryId {
    /// The turns on either side of a turn. Other kinds have none.
    pub fn neighbours(self) -> impl Iterator<Item = Self> {
        let numbers = [self.number.checked_sub(1), self.number.checked_add(1)].into_iter().flatten();
        numbers.filter(move |_| self.kind == Kind::Turn).map(move |number| Self { number, ..self })
    }
}

/// One passage.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// That of its [`EntryId`].
    pub number: usize,
    pub chars: Range<usize>,
    pub vector: Vector,
    /// Sorted, with repeats.
    pub terms: Vec<Term>,
    /// What it can be filtered by, such as its role or its conversation's topics.
    pub tags: Vec<Term>,
}

/// All the entries that a range of numbers is to have.
#[derive(Clone, Debug, PartialEq)]
pub struct Batch {
    pub kind: Kind,
    pub revision: Revision,
    /// [`Batch::ALL`] replaces every entry of this kind and revision.
    pub numbers: Range<usize>,
    /// A document has none.
    pub customer: Option<CustomerKey>,
    /// When it was said, in microseconds since 1970.
    pub at: i64,
    pub entries: Vec<Entry>,
}

impl Batch {
    pub const ALL: Range<usize> = 0..u32::MAX as usize;

    pub fn id(&self, entry: &Entry) -> EntryId {
        EntryId { kind: self.kind, revision: self.revision, number: entry.number }
    }

    /// What every adapter refuses, since no later put could replace it.
    pub(crate) fn check(&self) -> Result<(), IndexError> {
        let fits = |entry: &Entry| self.numbers.contains(&entry.number) && Self::ALL.contains(&entry.number);
        self.entries.iter().all(fits).then_some(()).ok_or(IndexError::because("an entry is outside its batch's range"))
    }
}
