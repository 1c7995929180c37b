//! A row of whole entries, read where they lie.

use std::{iter, ops::Range};

use callmem_domain::{ConversationKey, CustomerKey, Revision};
use sqlx::{Row, any::AnyRow};

use super::{
    Result,
    best::Place,
    bytes::{Reader, Writer},
    damaged,
};
use crate::{Batch, Entry, EntryId, Kind, Query, Term, Vector};

/// Rescoring one entry reads its whole block.
const MAX_ENTRIES: usize = 32;

/// A statement that gives blocks, from what follows its `FROM`.
macro_rules! select_blocks {
    ($from:literal) => {
        sqlx::query(concat!("SELECT blocks.id, blocks.data FROM ", $from))
    };
}
pub(super) use select_blocks;

pub struct Block {
    pub id: i64,
    pub kind: Kind,
    pub revision: Revision,
    pub customer: Option<CustomerKey>,
    pub at: i64,
    data: Vec<u8>,
    /// Where the entries begin.
    start: usize,
}

pub struct Stored<'a> {
    pub number: usize,
    chars: Range<usize>,
    pub vector: &'a [u8],
    terms: &'a [[u8; 8]],
    tags: &'a [[u8; 8]],
}

/// Cuts entries that are in order of number into blocks, keeping each number's passages together.
pub fn cut<'a, 'e>(mut entries: &'a [&'e Entry]) -> impl Iterator<Item = &'a [&'e Entry]> {
    iter::from_fn(move || {
        let last = entries[..entries.len().min(MAX_ENTRIES)].last()?.number;
        entries.split_off(..entries.partition_point(|entry| entry.number <= last))
    })
}

/// It repeats what the row's columns say, as each column costs more to fetch than an entry does to scan.
pub fn encode(batch: &Batch, entries: &[&Entry]) -> Vec<u8> {
    let mut data = Writer::default();
    data.number(batch.kind as usize);
    data.array(batch.revision.conversation.0);
    data.array(batch.revision.number.to_le_bytes());
    data.list(batch.customer.iter().map(|customer| customer.0));
    data.array(batch.at.to_le_bytes());
    for entry in entries {
        [entry.number, entry.chars.start, entry.chars.end].into_iter().for_each(|number| data.number(number));
        data.list(entry.vector.as_bytes().iter().map(|&byte| [byte]));
        data.list(entry.terms.iter().map(|term| term.to_le_bytes()));
        data.list(entry.tags.iter().map(|tag| tag.to_le_bytes()));
    }
    data.0
}

impl Block {
    /// From a row of [`select_blocks`].
    pub fn read(row: &AnyRow) -> Result<Self> {
        Self::decode(row.try_get(0)?, row.try_get(1)?).ok_or_else(damaged)
    }

    fn decode(id: i64, data: Vec<u8>) -> Option<Self> {
        let mut rest = Reader(&data);
        let kind = *Kind::ALL.get(rest.number()?)?;
        let revision =
            Revision { conversation: ConversationKey(rest.array()?), number: u32::from_le_bytes(rest.array()?) };
        let customer = rest.list()?.first().copied().map(CustomerKey);
        let (at, start) = (i64::from_le_bytes(rest.array()?), data.len() - rest.0.len());
        while !rest.is_empty() {
            Stored::read(&mut rest)?;
        }
        Some(Self { id, kind, revision, customer, at, data, start })
    }

    /// In order of number.
    pub fn entries(&self) -> impl Iterator<Item = Stored<'_>> {
        let mut rest = Reader(&self.data[self.start..]);
        iter::from_fn(move || Stored::read(&mut rest))
    }

    pub fn entry(&self, position: usize) -> Result<Stored<'_>> {
        self.entries().nth(position).ok_or_else(damaged)
    }

    pub fn id_of(&self, entry: &Stored) -> EntryId {
        EntryId { kind: self.kind, revision: self.revision, number: entry.number }
    }

    pub fn place(&self, position: usize) -> Place {
        Place { at: self.at, block: self.id, position }
    }

    pub fn is_admitted(&self, entry: &Stored, query: &Query) -> bool {
        query.admits(self.at, || entry.tags())
    }

    pub fn size(&self) -> usize {
        self.data.len()
    }
}

impl<'a> Stored<'a> {
    fn read(data: &mut Reader<'a>) -> Option<Self> {
        Some(Self {
            number: data.number()?,
            chars: data.number()?..data.number()?,
            vector: data.list::<1>()?.as_flattened(),
            terms: data.list()?,
            tags: data.list()?,
        })
    }

    pub fn terms(&self) -> impl ExactSizeIterator<Item = Term> + use<'a> {
        self.terms.iter().map(|&term| Term::from_le_bytes(term))
    }

    pub fn tags(&self) -> impl Iterator<Item = Term> + use<'a> {
        self.tags.iter().map(|&tag| Term::from_le_bytes(tag))
    }

    pub fn to_entry(&self) -> Entry {
        Entry {
            number: self.number,
            chars: self.chars.clone(),
            vector: Vector::from_bytes(self.vector.into()),
            terms: self.terms().collect(),
            tags: self.tags().collect(),
        }
    }
}
