use std::collections::BTreeSet;

use callmem_domain::Tenant;
use futures::future::try_join_all;
use qdrant_client::qdrant::{
    Condition, FacetCountsBuilder, FacetHit, Filter, QueryPointsBuilder, Range, ScrollPointsBuilder,
    SearchParamsBuilder, VectorsSelector, facet_value::Variant,
};

use super::{
    POINTS_AT_ONCE, QdrantIndex,
    point::{self, DENSE, SPARSE},
};
use crate::{Bm25, Candidate, EntryId, Query, Result, Statistics, passage::signed, shortlist::Shortlists};

/// More than a passage has terms, so that the facet leaves no length out.
const LENGTHS: u64 = 4096;
const BEAM: u64 = 256;
/// How many more are taken from the sparse index than are wanted, since its order is not quite BM25's.
const SPARSE_MARGIN: usize = 256;

pub struct Search<'a> {
    index: &'a QdrantIndex,
    query: &'a Query,
    /// Picks out the query's tenant, kinds and customers.
    covered: Vec<Condition>,
    /// At most so many of those have one of its terms.
    matching: u64,
}

impl Shortlists for Search<'_> {
    async fn statistics(&mut self) -> Result<Statistics> {
        let Self { index, query, .. } = *self;
        if query.kinds.is_empty() {
            return Ok(Statistics { entries_with_term: vec![0; query.terms.len()], ..Statistics::default() });
        }
        let with_term = |term| index.count_where(self.covered_and([Condition::matches("terms", term)]));
        let entries_with_term = try_join_all(signed(&query.terms).into_iter().map(with_term)).await?;
        // An exact facet filters once for each length. A quick one may count twice a point that is being moved.
        let facet = FacetCountsBuilder::new(&index.collection, "length").filter(self.covered_and([])).limit(LENGTHS);
        let mut statistics = Statistics { entries: 0, terms: 0, entries_with_term };
        for FacetHit { value, count } in index.client.facet(facet.exact(self.is_exact())).await?.hits {
            if let Some(Variant::IntegerValue(length)) = value.and_then(|value| value.variant) {
                statistics.entries += count;
                statistics.terms += count * length as u64;
            }
        }
        self.matching = statistics.entries_with_term.iter().sum();
        Ok(statistics)
    }

    async fn nearest(&mut self, count: usize, _entries: u64) -> Result<Vec<Candidate>> {
        let Some(admitted) = self.admitted() else { return Ok(Vec::new()) };
        let params = SearchParamsBuilder::default().exact(self.is_exact()).hnsw_ef(BEAM);
        let nearest = self.request(DENSE, admitted, count).query(point::dense(&self.query.vector)?);
        self.ask(nearest.params(params).with_vectors(dense_alone())).await
    }

    async fn best_by_terms(&mut self, count: usize, bm25: &Bm25) -> Result<Vec<Candidate>> {
        let Some(mut admitted) = self.admitted() else { return Ok(Vec::new()) };
        admitted.must.push(Condition::matches("terms", signed(&self.query.terms)));
        if !self.is_exact() && self.matching > self.index.scanned_up_to {
            let weights = point::sparse(self.query.terms.iter().copied().zip(bm25.weights()));
            return self.ask(self.request(SPARSE, admitted, count + SPARSE_MARGIN).query(weights)).await;
        }
        let keep_best = |best: &mut Vec<Candidate>| {
            let score = |it: &Candidate| bm25.score(&it.entry.terms);
            best.sort_by(|a, b| score(b).total_cmp(&score(a)).then(b.at.cmp(&a.at)));
            best.truncate(count);
        };
        self.scroll(ScrollPointsBuilder::new(&self.index.collection).filter(admitted), keep_best).await
    }

    async fn with_ids(&mut self, ids: &BTreeSet<EntryId>) -> Result<Vec<Candidate>> {
        let ids = Vec::from_iter(ids);
        let runs = ids.chunk_by(|a, b| (a.kind, a.revision) == (b.kind, b.revision)).map(|run| {
            Condition::from(Filter::must([
                Condition::matches("conversation", run[0].revision.conversation.to_string()),
                Condition::matches("revision", i64::from(run[0].revision.number)),
                Condition::matches("kind", run[0].kind as i64),
                Condition::matches("number", Vec::from_iter(run.iter().map(|id| id.number as i64))),
            ]))
        });
        let filter = self.covered_and([Filter::should(runs).into()]);
        let scroll = ScrollPointsBuilder::new(&self.index.collection).filter(filter).with_vectors(dense_alone());
        self.scroll(scroll, |_| {}).await
    }
}

impl<'a> Search<'a> {
    pub fn new(index: &'a QdrantIndex, tenant: &Tenant, query: &'a Query) -> Self {
        let kinds = Vec::from_iter(query.kinds.iter().map(|&kind| kind as i64));
        let mut covered = vec![Condition::matches("tenant", tenant.to_string()), Condition::matches("kind", kinds)];
        if !query.customers.is_empty() {
            covered
                .push(Condition::matches("customer", Vec::from_iter(query.customers.iter().map(ToString::to_string))));
        }
        Self { index, query, covered, matching: 0 }
    }

    fn is_exact(&self) -> bool {
        !self.query.customers.is_empty()
    }

    fn covered_and(&self, more: impl IntoIterator<Item = Condition>) -> Filter {
        Filter::must(self.covered.iter().cloned().chain(more))
    }

    /// Nothing, if the query admits nothing.
    fn admitted(&self) -> Option<Filter> {
        let Query { time, tags, .. } = self.query;
        // A double holds every microsecond until the year 2255.
        let range = Range { gte: Some(time.start as f64), lt: Some(time.end as f64), ..Range::default() };
        let time_filter = (*time != Query::ANY_TIME).then(|| Condition::range("at", range));
        let groups = tags.iter().map(|group| Condition::matches("tags", signed(group)));
        (!time.is_empty() && !tags.iter().any(Vec::is_empty)).then(|| self.covered_and(groups.chain(time_filter)))
    }

    fn request(&self, using: &str, filter: Filter, count: usize) -> QueryPointsBuilder {
        QueryPointsBuilder::new(&self.index.collection).using(using).filter(filter).limit(count as u64)
    }

    async fn ask(&self, request: QueryPointsBuilder) -> Result<Vec<Candidate>> {
        let points = self.index.client.query(request.with_payload(true)).await?.result;
        points.into_iter().map(|it| point::read(it.payload, it.vectors, self.query)).collect()
    }

    /// Reads every page, and lets `thin` drop some of what it has after each.
    async fn scroll(&self, all: ScrollPointsBuilder, thin: impl Fn(&mut Vec<Candidate>)) -> Result<Vec<Candidate>> {
        let (mut request, mut kept) = (all.with_payload(true).limit(POINTS_AT_ONCE as u32).build(), Vec::new());
        loop {
            let page = self.index.client.scroll(request.clone()).await?;
            for found in page.result {
                kept.push(point::read(found.payload, found.vectors, self.query)?);
            }
            thin(&mut kept);
            request.offset = page.next_page_offset;
            if request.offset.is_none() {
                return Ok(kept);
            }
        }
    }
}

fn dense_alone() -> VectorsSelector {
    VectorsSelector { names: vec![DENSE.into()] }
}
