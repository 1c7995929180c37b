//! What an index must answer, worked out the slow and obvious way, and seeded things to ask it.

use std::collections::BTreeSet;

use callmem_domain::{ConversationKey, CustomerKey};
use callmem_index::{Batch, Bm25, Candidate, Entry, EntryId, Found, Kind, Query, Selection, Statistics, Term, Vector};

use crate::revision;

static CONVERSATIONS: [ConversationKey; 6] = {
    use ConversationKey as Key;
    [Key([0; 16]), Key([1; 16]), Key([2; 16]), Key([3; 16]), Key([4; 16]), Key([5; 16])]
};

/// One tenant's entries.
#[derive(Default)]
pub struct Model(Vec<Candidate>);

impl Model {
    pub fn put(&mut self, batch: &Batch) {
        let Batch { kind, revision, customer, at, .. } = *batch;
        self.0.retain(|it| (it.id.kind, it.id.revision) != (kind, revision) || !batch.numbers.contains(&it.id.number));
        for entry in batch.entries.iter().cloned() {
            self.0.push(Candidate { id: batch.id(&entry), customer, at, entry, similarity: 0.0, is_admitted: false });
        }
    }

    /// Gives how many there were.
    pub fn remove(&mut self, selection: Selection) -> u64 {
        let is_selected = |it: &mut Candidate| match selection {
            Selection::Before(kept) => it.id.revision.conversation == kept.conversation && it.id.revision < kept,
            Selection::Erased { conversations, through } => {
                conversations.contains(&it.id.revision.conversation) && it.id.revision.number <= through
            }
            Selection::Tenant => true,
        };
        self.0.extract_if(.., is_selected).count() as u64
    }

    pub fn nearest(&self, query: &Query, limit: usize) -> impl Iterator<Item = EntryId> {
        ranked(&self.covered(query), |it| Some(it.similarity)).into_iter().take(limit).map(|(_, id)| id)
    }

    /// Fails unless `found` is right. Which of several equal scores make the limit is the adapter's choice.
    pub fn check(&self, query: &Query, limit: usize, found: &Found, step: usize) {
        let mut covered = self.covered(query);
        let with_term = |term| covered.iter().filter(|it| it.entry.terms.contains(term)).count() as u64;
        let statistics = Statistics {
            entries: covered.len() as u64,
            terms: covered.iter().map(|it| it.entry.terms.len() as u64).sum(),
            entries_with_term: query.terms.iter().map(with_term).collect(),
        };
        assert_eq!(found.statistics, statistics, "step {step}");

        let ids = BTreeSet::from_iter(found.candidates.iter().map(|it| it.id));
        let held = BTreeSet::from_iter(covered.iter().map(|it| it.id));
        let around = |id: EntryId| id.neighbours().chain([id]).filter(|id| held.contains(id));
        let bm25 = Bm25::new(&query.terms, &statistics);
        let by_terms = ranked(&covered, |it| Some(bm25.score(&it.entry.terms)).filter(|&score| score > 0.0));
        let mut allowed = BTreeSet::new();
        for ranked in [ranked(&covered, |it| Some(it.similarity)), by_terms] {
            let best = &ranked[..limit.min(ranked.len())];
            let scores = ranked.iter().filter(|&&(_, id)| around(id).all(|id| ids.contains(&id))).map(|it| it.0);
            assert!(scores.take(limit).eq(best.iter().map(|it| it.0)), "step {step}: one of the best is missing");
            let good_enough = ranked.iter().filter(|it| best.last().is_some_and(|last| it.0 >= last.0));
            allowed.extend(good_enough.flat_map(|&(_, id)| around(id)));
        }
        assert!(ids.is_subset(&allowed), "step {step}: {:?} do not belong", ids.difference(&allowed));
        covered.retain(|it| ids.contains(&it.id));
        assert_eq!(found.candidates, covered, "step {step}");
    }

    /// The entries of the query's customers and kinds, as a search would give them.
    fn covered(&self, query: &Query) -> Vec<Candidate> {
        let is_theirs = |it: &Candidate| query.customers.iter().any(|&customer| it.customer == Some(customer));
        let mut covered = self.0.clone();
        covered.retain(|it| query.kinds.contains(&it.id.kind) && (query.customers.is_empty() || is_theirs(it)));
        for it in &mut covered {
            it.similarity = query.vector.cosine(&it.entry.vector);
            it.is_admitted = query.time.contains(&it.at)
                && query.tags.iter().all(|group| group.iter().any(|tag| it.entry.tags.contains(tag)));
        }
        covered.sort_by_key(|it| (it.id, it.entry.chars.start));
        covered
    }
}

fn ranked(covered: &[Candidate], score: impl Fn(&Candidate) -> Option<f32>) -> Vec<(f32, EntryId)> {
    let admitted = covered.iter().filter(|it| it.is_admitted);
    let mut scored = Vec::from_iter(admitted.filter_map(|it| Some((score(it)?, it.id))));
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored
}

/// Draws from so few values that puts overlap, scores tie and filters bite.
pub struct Dice(fastrand::Rng);

impl Dice {
    pub fn seeded(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.0.u32(..bound as u32) as usize
    }

    /// Off centre, as sentence vectors are.
    pub fn vector(&mut self, dimensions: usize) -> Vector {
        Vector::quantise(&Vec::from_iter((0..dimensions).map(|_| self.0.f32() - 0.3)))
    }

    pub fn batch(&mut self) -> Batch {
        let kind = [Kind::Turn, Kind::ALL[self.below(4)]][self.below(2)];
        let (start, length) = (self.below(30), [self.below(8), self.below(45)][self.below(2)]);
        let mut entries = Vec::new();
        for number in start..start + length {
            for passage in 0..[0, 1, 1, 1, 1, 2][self.below(6)] {
                let (vector, mut terms, tags) = (self.vector(12), self.hashes(6), self.hashes(4));
                terms.sort_unstable();
                entries.push(Entry { number, chars: passage * 9..passage * 9 + 9, vector, terms, tags });
            }
        }
        self.0.shuffle(&mut entries);
        Batch {
            kind,
            revision: revision(self.below(5) as u8, 1 + self.below(2) as u32),
            numbers: if self.below(6) == 0 { Batch::ALL } else { start..start + length },
            customer: (kind != Kind::Document).then(|| self.customer()),
            at: self.below(6) as i64 - 2,
            entries,
        }
    }

    pub fn selection(&mut self) -> Selection<'static> {
        let revision = revision(self.below(5) as u8, 2);
        match self.below(16) {
            0 => Selection::Tenant,
            1..10 => {
                let conversations = &CONVERSATIONS[self.below(5)..][..self.below(3)];
                Selection::Erased { conversations, through: 1 + self.below(2) as u32 }
            }
            _ => Selection::Before(revision),
        }
    }

    pub fn query(&mut self) -> Query {
        let start = self.below(6) as i64 - 3;
        Query {
            customers: (0..self.below(4).saturating_sub(1)).map(|_| self.customer()).collect(),
            kinds: Kind::ALL.into_iter().filter(|_| self.below(4) > 0).collect(),
            time: if self.0.bool() { Query::ANY_TIME } else { start..start + self.below(5) as i64 },
            tags: (0..self.below(4).saturating_sub(1)).map(|_| self.hashes(5)).collect(),
            vector: self.vector(12),
            terms: BTreeSet::from_iter(self.hashes(4)).into_iter().collect(),
        }
    }

    fn customer(&mut self) -> CustomerKey {
        CustomerKey([self.below(4) as u8; 16])
    }

    /// Some share their low bits, and some are too large for a signed column.
    fn hashes(&mut self, fewer_than: usize) -> Vec<Term> {
        (0..self.below(fewer_than)).map(|_| (self.below(3) as Term) << 62 | self.below(3) as Term).collect()
    }
}
