//! A search on a server: it gives shortlists by its own arithmetic, and they are settled here by the port's.

use std::collections::BTreeSet;

use crate::{Bm25, Candidate, EntryId, Found, Query, Result, Statistics};

/// How many more are asked for than are wanted, since a server rounds differently.
const MARGIN: usize = 32;

/// One query's view of the entries of its customers and kinds.
pub trait Shortlists {
    async fn statistics(&mut self) -> Result<Statistics>;

    /// The `count` nearest that the query admits, of so many `entries` in all.
    async fn nearest(&mut self, count: usize, entries: u64) -> Result<Vec<Candidate>>;

    /// The `count` best by terms that the query admits.
    async fn best_by_terms(&mut self, count: usize, bm25: &Bm25) -> Result<Vec<Candidate>>;

    /// Every passage of these ids, admitted or not.
    async fn with_ids(&mut self, ids: &BTreeSet<EntryId>) -> Result<Vec<Candidate>>;
}

pub async fn search(mut server: impl Shortlists, query: &Query, limit: usize) -> Result<Found> {
    let statistics = server.statistics().await?;
    let count = limit.min(statistics.entries as usize) + MARGIN;
    let mut ids = BTreeSet::new();
    if statistics.entries > 0 {
        ids.extend(around_best(server.nearest(count, statistics.entries).await?, limit, |it| it.similarity));
    }
    if statistics.entries_with_term.iter().any(|&entries| entries > 0) {
        let bm25 = Bm25::new(&query.terms, &statistics);
        ids.extend(around_best(server.best_by_terms(count, &bm25).await?, limit, |it| bm25.score(&it.entry.terms)));
    }
    let mut candidates = if ids.is_empty() { Vec::new() } else { server.with_ids(&ids).await? };
    candidates.sort_by_key(|candidate| (candidate.id, candidate.entry.chars.start));
    Ok(Found { candidates, statistics })
}

/// The ids of the best, and their neighbours'. Of two with one score the later wins.
fn around_best(shortlist: Vec<Candidate>, limit: usize, score: impl Fn(&Candidate) -> f32) -> Vec<EntryId> {
    let mut scored = Vec::from_iter(shortlist.iter().filter(|it| it.is_admitted).map(|it| (score(it), it.at, it.id)));
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then((b.1, b.2).cmp(&(a.1, a.2))));
    scored.into_iter().take(limit).flat_map(|(_, _, id)| id.neighbours().chain([id])).collect()
}
