use std::collections::{BTreeMap, BTreeSet, HashMap};

use callmem_domain::Tenant;
use callmem_sql::Transaction;
use futures::TryStreamExt;
use sqlx::Row;

use super::{
    Result,
    best::{Best, Place},
    block::{Block, select_blocks},
    codes::Probe,
    damaged, json_list,
    postings::{self, BUCKETS, Key, List},
    segment::{Lists, Sieve},
    shelf::{Shelf, each_block},
};
use crate::{Bm25, Found, Query, Statistics, vector::Angles};

/// How many more entries than are wanted are rescored. Fewer lose recall, and each costs the reading of a block.
const SHORTLIST_MARGIN: usize = 850;

struct Search<'a> {
    tx: Transaction,
    tenant: &'a Tenant,
    query: &'a Query,
    /// The query's kinds, as JSON.
    kinds: String,
    angles: Angles,
    statistics: Statistics,
    nearest: Best,
    by_terms: Best,
    shelf: Shelf,
}

/// The scanned entries that are admitted and have a term. They can be scored only once the statistics are whole.
struct Matches {
    places: Vec<Place>,
    lengths: Vec<u32>,
    /// For each of the query's terms.
    lists: Vec<List>,
}

pub async fn run(tx: Transaction, tenant: &Tenant, query: &Query, limit: usize) -> Result<Found> {
    let mut search = Search {
        tx,
        tenant,
        query,
        kinds: json_list(query.kinds.iter().map(|&kind| kind as i64)),
        angles: Angles::to(&query.vector),
        statistics: Statistics { entries: 0, terms: 0, entries_with_term: vec![0; query.terms.len()] },
        nearest: Best::new(limit),
        by_terms: Best::new(limit),
        shelf: Shelf::default(),
    };
    let matches = search.scan().await?;
    let has_packed = query.customers.is_empty() && search.add_packed_totals().await?;
    if has_packed {
        let lists = search.read_postings().await?;
        let shortlist = search.sift(lists, limit.saturating_add(SHORTLIST_MARGIN)).await?;
        search.rescore(shortlist).await?;
    }
    let scores = postings::scores(&Bm25::new(&query.terms, &search.statistics), &matches.lists, &matches.lengths);
    scores.into_iter().zip(matches.places).for_each(|(score, place)| search.by_terms.offer(score, place));
    search.finish(has_packed).await
}

impl Search<'_> {
    /// Goes through every entry of the customers, or of the tenant's open segments.
    async fn scan(&mut self) -> Result<Matches> {
        let Self { query, statistics, .. } = self;
        let select = if query.customers.is_empty() {
            select_blocks!(
                "segments CROSS JOIN blocks ON segment = segments.id
                 WHERE segments.tenant = $1 AND segments.kind IN (SELECT value FROM json_each($2)) AND is_open = 1"
            )
            .bind(self.tenant.as_str())
            .bind(&self.kinds)
        } else {
            select_blocks!(
                "blocks WHERE tenant = $1 AND kind IN (SELECT value FROM json_each($2))
                 AND customer IN (SELECT value FROM json_each($3))"
            )
            .bind(self.tenant.as_str())
            .bind(&self.kinds)
            .bind(json_list(query.customers.iter().map(|customer| format!("\"{customer}\""))))
        };
        let mut matches = Matches { places: vec![], lengths: vec![], lists: vec![List::default(); query.terms.len()] };
        let mut rows = select.fetch(&mut *self.tx);
        while let Some(row) = rows.try_next().await? {
            let block = Block::read(&row)?;
            for (position, entry) in block.entries().enumerate() {
                let (is_admitted, mut has_term) = (block.is_admitted(&entry, query), false);
                statistics.entries += 1;
                statistics.terms += entry.terms().len() as u64;
                for (asked, term) in query.terms.iter().enumerate() {
                    let count = entry.terms().filter(|found| found == term).count();
                    statistics.entries_with_term[asked] += u64::from(count > 0);
                    if is_admitted && count > 0 {
                        matches.lists[asked].add(matches.places.len(), count);
                        has_term = true;
                    }
                }
                if has_term {
                    matches.places.push(block.place(position));
                    matches.lengths.push(entry.terms().len() as u32);
                }
                if is_admitted {
                    self.nearest.offer(self.angles.cosine(entry.vector), block.place(position));
                }
            }
            self.shelf.offer(block);
        }
        Ok(matches)
    }

    /// Whether any entries are packed.
    async fn add_packed_totals(&mut self) -> Result<bool> {
        let select = sqlx::query_as(
            "SELECT COALESCE(SUM(entries), 0), COALESCE(SUM(terms), 0) FROM segments
             WHERE tenant = $1 AND kind IN (SELECT value FROM json_each($2)) AND is_open = 0",
        );
        let (entries, terms): (i64, i64) =
            select.bind(self.tenant.as_str()).bind(&self.kinds).fetch_one(&mut *self.tx).await?;
        self.statistics.entries += entries as u64;
        self.statistics.terms += terms as u64;
        Ok(entries > 0)
    }

    /// Each packed segment's lists. Their lengths complete the statistics.
    async fn read_postings(&mut self) -> Result<HashMap<i64, Lists>> {
        let terms = self.query.terms.iter().map(|&term| Key::Term(term));
        let mut buckets: BTreeMap<i64, BTreeSet<Key>> = BTreeMap::new();
        for key in terms.clone().chain(self.query.tags.iter().flatten().map(|&tag| Key::Tag(tag))) {
            buckets.entry(key.bucket()).or_default().insert(key);
        }
        let select = sqlx::query(
            "SELECT segments.id, bucket.value, postings.data
             FROM segments CROSS JOIN json_each($3) AS bucket CROSS JOIN postings
             WHERE tenant = $1 AND kind IN (SELECT value FROM json_each($2)) AND is_open = 0
             AND postings.id = segments.id * $4 + bucket.value",
        );
        let select = select.bind(self.tenant.as_str()).bind(&self.kinds).bind(json_list(buckets.keys())).bind(BUCKETS);
        let mut segments: HashMap<i64, Lists> = HashMap::new();
        let mut rows = select.fetch(&mut *self.tx);
        while let Some(row) = rows.try_next().await? {
            let lists = segments.entry(row.try_get(0)?).or_default();
            for &key in buckets.get(&row.try_get(1)?).into_iter().flatten() {
                lists.insert(key, postings::find(row.try_get(2)?, key).ok_or_else(damaged)?);
            }
        }
        for (key, total) in terms.zip(&mut self.statistics.entries_with_term) {
            *total += segments.values().filter_map(|lists| lists.get(&key)).map(List::len).sum::<usize>() as u64;
        }
        Ok(segments)
    }

    /// Scores the packed entries by terms, and gives those whose codes are nearest.
    async fn sift(&mut self, mut lists: HashMap<i64, Lists>, shortlisted: usize) -> Result<Vec<Place>> {
        let (query, mut shortlist) = (self.query, Best::new(shortlisted));
        let (bm25, probe) = (&Bm25::new(&query.terms, &self.statistics), Probe::new(query.vector.as_bytes()));
        let mut sieve = Sieve { query, bm25, probe, shortlist: &mut shortlist, by_terms: &mut self.by_terms };
        let select = sqlx::query(
            "SELECT id, data FROM segments
             WHERE tenant = $1 AND kind IN (SELECT value FROM json_each($2)) AND is_open = 0",
        );
        let mut rows = select.bind(self.tenant.as_str()).bind(&self.kinds).fetch(&mut *self.tx);
        while let Some(row) = rows.try_next().await? {
            sieve.pass(row.try_get(1)?, &lists.remove(&row.try_get(0)?).unwrap_or_default()).ok_or_else(damaged)?;
        }
        Ok(shortlist.places())
    }

    async fn rescore(&mut self, shortlist: Vec<Place>) -> Result<()> {
        let mut by_block: BTreeMap<i64, Vec<Place>> = BTreeMap::new();
        shortlist.into_iter().for_each(|place| by_block.entry(place.block).or_default().push(place));
        each_block(&mut self.tx, by_block.keys().copied(), |block| {
            for &place in by_block.get(&block.id).into_iter().flatten() {
                self.nearest.offer(self.angles.cosine(block.entry(place.position)?.vector), place);
            }
            self.shelf.offer(block);
            Ok(())
        })
        .await
    }

    async fn finish(self, has_packed: bool) -> Result<Found> {
        let Self { mut tx, tenant, query, mut shelf, statistics, .. } = self;
        let mut ids = shelf.ids_around(&mut tx, &[self.nearest.places(), self.by_terms.places()].concat()).await?;
        let mut candidates = shelf.take(&mut ids, query);
        // What is left is beside the first or last entry of a block, and so in another block if anywhere.
        if !ids.is_empty() && (has_packed || !shelf.has_all_offered()) {
            shelf.find(&mut tx, tenant, &ids).await?;
            candidates.extend(shelf.take(&mut ids, query));
        }
        candidates.sort_by_key(|candidate| (candidate.id, candidate.entry.chars.start));
        Ok(Found { candidates, statistics })
    }
}
