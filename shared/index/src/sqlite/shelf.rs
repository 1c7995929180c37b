//! The blocks that a search has in hand, and the candidates that it takes from them.

use std::collections::{BTreeSet, HashMap};

use callmem_domain::Tenant;
use callmem_sql::Transaction;
use futures::TryStreamExt;

use super::{
    Result,
    best::Place,
    block::{Block, select_blocks},
    damaged, json_list,
};
use crate::{Candidate, EntryId, Query, vector::Angles};

/// Beyond this many bytes, scanned blocks are dropped, and the few that turn out to be needed are read again.
const MAX_KEPT: usize = 16 << 20;

#[derive(Default)]
pub struct Shelf {
    blocks: HashMap<i64, Block>,
    offered: usize,
}

impl Shelf {
    pub fn offer(&mut self, block: Block) {
        self.offered += block.size();
        if self.has_all_offered() {
            self.blocks.insert(block.id, block);
        }
    }

    pub fn has_all_offered(&self) -> bool {
        self.offered <= MAX_KEPT
    }

    /// The ids of the entries at these places, and their neighbours'.
    pub async fn ids_around(&mut self, tx: &mut Transaction, places: &[Place]) -> Result<BTreeSet<EntryId>> {
        let missing = places.iter().map(|place| place.block).filter(|id| !self.blocks.contains_key(id));
        let missing = BTreeSet::from_iter(missing);
        if !missing.is_empty() {
            let keep = |block: Block| {
                self.blocks.insert(block.id, block);
                Ok(())
            };
            each_block(tx, missing, keep).await?;
        }
        let mut ids = BTreeSet::new();
        for place in places {
            let block = self.blocks.get(&place.block).ok_or_else(damaged)?;
            let id = block.id_of(&block.entry(place.position)?);
            ids.extend(id.neighbours().chain([id]));
        }
        Ok(ids)
    }

    /// Takes the entries that have these ids, and leaves the ids that are in no block here.
    pub fn take(&mut self, ids: &mut BTreeSet<EntryId>, query: &Query) -> Vec<Candidate> {
        let angles = Angles::to(&query.vector);
        let is_covered = |block: &Block| {
            query.customers.is_empty() || block.customer.is_some_and(|customer| query.customers.contains(&customer))
        };
        let mut candidates = Vec::new();
        for (_, block) in self.blocks.drain().filter(|(_, block)| is_covered(block)) {
            let id = |number| EntryId { kind: block.kind, revision: block.revision, number };
            let wanted = Vec::from_iter(ids.range(id(0)..id(usize::MAX)).map(|id| id.number));
            if !wanted.is_empty() {
                candidates.extend(block.entries().filter(|entry| wanted.contains(&entry.number)).map(|entry| {
                    Candidate {
                        id: id(entry.number),
                        customer: block.customer,
                        at: block.at,
                        similarity: angles.cosine(entry.vector),
                        is_admitted: block.is_admitted(&entry, query),
                        entry: entry.to_entry(),
                    }
                }));
            }
        }
        candidates.iter().for_each(|candidate| _ = ids.remove(&candidate.id));
        candidates
    }

    /// Reads the blocks that could hold these ids.
    pub async fn find(&mut self, tx: &mut Transaction, tenant: &Tenant, ids: &BTreeSet<EntryId>) -> Result<()> {
        let tuples = ids.iter().map(|EntryId { kind, revision, number }| {
            format!("[\"{}\",{},{},{number}]", revision.conversation, revision.number, *kind as i64)
        });
        let select = select_blocks!(
            "blocks WHERE id IN (
                 SELECT found.id FROM json_each($2) CROSS JOIN blocks AS found
                 WHERE tenant = $1 AND conversation = value ->> 0 AND revision = value ->> 1 AND kind = value ->> 2
                 AND last_number >= value ->> 3 AND first_number <= value ->> 3)"
        );
        for row in select.bind(tenant.as_str()).bind(json_list(tuples)).fetch_all(&mut **tx).await? {
            let block = Block::read(&row)?;
            self.blocks.insert(block.id, block);
        }
        Ok(())
    }
}

pub async fn each_block(
    tx: &mut Transaction,
    ids: impl IntoIterator<Item = i64>,
    mut visit: impl FnMut(Block) -> Result<()>,
) -> Result<()> {
    let select = select_blocks!("blocks WHERE id IN (SELECT value FROM json_each($1))");
    let mut rows = select.bind(json_list(ids)).fetch(&mut **tx);
    while let Some(row) = rows.try_next().await? {
        visit(Block::read(&row)?)?;
    }
    Ok(())
}
