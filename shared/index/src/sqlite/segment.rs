//! A packed segment: what a search needs to know of its entries without reading their blocks.

use std::collections::{BTreeMap, HashMap};

use super::{
    best::{Best, Place},
    block::Block,
    bytes::{Reader, Writer},
    codes::{self, Probe},
    postings::{self, Key, List},
};
use crate::{Bm25, Query};

pub struct Packed {
    pub entries: usize,
    pub terms: usize,
    /// Each block's id, time and size; each entry's number of terms; each entry's code.
    pub data: Vec<u8>,
    pub postings: BTreeMap<i64, Writer>,
}

pub fn pack(blocks: &[Block]) -> Packed {
    let entries = Vec::from_iter(blocks.iter().flat_map(Block::entries));
    let mut data = Writer::default();
    data.number(blocks.len());
    for block in blocks {
        data.array(block.id.to_le_bytes());
        data.array(block.at.to_le_bytes());
        data.number(block.entries().count());
    }
    data.list(entries.iter().map(|entry| (entry.terms().len() as u32).to_le_bytes()));
    codes::write(&mut data, &Vec::from_iter(entries.iter().map(|entry| entry.vector)));
    let terms = entries.iter().map(|entry| entry.terms().len()).sum();
    Packed { entries: entries.len(), terms, data: data.0, postings: postings::encode(&entries) }
}

/// One segment's lists of a query's terms and tags.
pub type Lists = HashMap<Key, List>;

/// Goes through packed segments for one query.
pub struct Sieve<'a> {
    pub query: &'a Query,
    pub bm25: &'a Bm25,
    pub probe: Probe,
    pub shortlist: &'a mut Best,
    pub by_terms: &'a mut Best,
}

impl Sieve<'_> {
    /// Offers every entry that the query admits. `None` if the segment is damaged.
    pub fn pass(&mut self, data: &[u8], lists: &Lists) -> Option<()> {
        let mut data = Reader(data);
        let blocks = data.list::<20>()?;
        let lengths = Vec::from_iter(data.list()?.iter().map(|&length| u32::from_le_bytes(length)));
        let estimates = self.probe.aim(data, lengths.len())?;
        let none = List::default();
        let list = |key| lists.get(&key).unwrap_or(&none);
        let scores = postings::scores(self.bm25, self.query.terms.iter().map(|&term| list(Key::Term(term))), &lengths);

        // How many of the groups of tags, counting from the first, each entry has met.
        let mut met = vec![0; lengths.len()];
        for (before, group) in self.query.tags.iter().enumerate() {
            for (position, _) in group.iter().flat_map(|&tag| list(Key::Tag(tag)).iter()) {
                let met = met.get_mut(position)?;
                *met += usize::from(*met == before);
            }
        }

        let mut first = 0;
        for block in blocks {
            let mut block = Reader(block);
            let (id, at, size) =
                (i64::from_le_bytes(block.array()?), i64::from_le_bytes(block.array()?), block.number()?);
            let met = met.get(first..first + size)?;
            if self.query.time.contains(&at) {
                for position in (0..size).filter(|&position| met[position] == self.query.tags.len()) {
                    let place = Place { at, block: id, position };
                    self.shortlist.offer(estimates.at(first + position), place);
                    if scores[first + position] > 0.0 {
                        self.by_terms.offer(scores[first + position], place);
                    }
                }
            }
            first += size;
        }
        Some(())
    }
}
