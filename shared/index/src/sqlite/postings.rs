//! Which of a segment's entries have a term or a tag.

use std::collections::{BTreeMap, HashMap};

use super::{
    block::Stored,
    bytes::{Reader, Writer},
};
use crate::{Bm25, Term};

/// A segment's lists share this many rows: first those of terms, and then those of tags.
pub const BUCKETS: i64 = (TERM_BUCKETS + TAG_BUCKETS) as i64;
const TERM_BUCKETS: u64 = 64;
const TAG_BUCKETS: u64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key {
    Term(Term),
    Tag(Term),
}

impl Key {
    pub fn bucket(self) -> i64 {
        match self {
            Self::Term(term) => (term % TERM_BUCKETS) as i64,
            Self::Tag(tag) => (TERM_BUCKETS + tag % TAG_BUCKETS) as i64,
        }
    }

    fn hash(self) -> Term {
        let (Self::Term(hash) | Self::Tag(hash)) = self;
        hash
    }
}

/// Entries in order, each as three bytes of position and one of how often it has the key.
#[derive(Clone, Default)]
pub struct List(Vec<[u8; 4]>);

impl List {
    /// The position must not be before the last.
    pub fn add(&mut self, position: usize, times: usize) {
        let times = u8::try_from(times).unwrap_or(u8::MAX);
        let [low, middle, high, ..] = position.to_le_bytes();
        match self.0.last_mut() {
            Some([last @ .., count]) if *last == [low, middle, high] => *count = count.saturating_add(times),
            _ => self.0.push([low, middle, high, times]),
        }
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Positions and counts.
    pub fn iter(&self) -> impl Iterator<Item = (usize, usize)> {
        self.0
            .iter()
            .map(|&[low, middle, high, count]| (u32::from_le_bytes([low, middle, high, 0]) as usize, count.into()))
    }
}

/// The rows of these entries' postings, by bucket.
pub fn encode(entries: &[Stored]) -> BTreeMap<i64, Writer> {
    let mut lists: HashMap<Key, List> = HashMap::new();
    for (position, entry) in entries.iter().enumerate() {
        for key in entry.terms().map(Key::Term).chain(entry.tags().map(Key::Tag)) {
            lists.entry(key).or_default().add(position, 1);
        }
    }
    let mut buckets: BTreeMap<i64, Writer> = BTreeMap::new();
    for (key, list) in lists {
        let bucket = buckets.entry(key.bucket()).or_default();
        bucket.array(key.hash().to_le_bytes());
        bucket.list(list.0.into_iter());
    }
    buckets
}

/// The key's list in the row of its bucket, or `None` if the row is damaged.
pub fn find(bucket: &[u8], key: Key) -> Option<List> {
    let mut rest = Reader(bucket);
    while !rest.is_empty() {
        let (hash, list) = (Term::from_le_bytes(rest.array()?), rest.list()?);
        if hash == key.hash() {
            return Some(List(list.into()));
        }
    }
    Some(List::default())
}

/// The scores of entries of these lengths, from the list of each of the query's terms. Zero for those with none.
pub fn scores<'a>(bm25: &Bm25, lists: impl IntoIterator<Item = &'a List>, lengths: &[u32]) -> Vec<f32> {
    let mut scores = vec![0.0; lengths.len()];
    for (term, list) in lists.into_iter().enumerate() {
        for (position, count) in list.iter().take_while(|&(position, _)| position < lengths.len()) {
            scores[position] += bm25.share(term, count, lengths[position] as usize);
        }
    }
    scores
}
