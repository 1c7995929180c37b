use crate::{Statistics, Term};

const SATURATION: f32 = 1.2;
const LENGTH_PENALTY: f32 = 0.75;

/// Scores passages against one query.
pub struct Bm25 {
    weights: Vec<(Term, f32)>,
    mean_length: f32,
}

impl Bm25 {
    pub fn new(query: &[Term], statistics: &Statistics) -> Self {
        let entries = statistics.entries.max(1) as f32;
        let rarity = |&with_term: &u64| ((entries + 1.0) / (with_term as f32 + 0.5)).ln().max(0.0);
        Self {
            weights: query.iter().copied().zip(statistics.entries_with_term.iter().map(rarity)).collect(),
            mean_length: statistics.terms.max(1) as f32 / entries,
        }
    }

    pub fn score(&self, passage: &[Term]) -> f32 {
        let count = |term| passage.iter().filter(|&&found| found == term).count();
        let terms = self.weights.iter().enumerate();
        terms.map(|(asked, &(term, _))| self.share(asked, count(term), passage.len())).sum()
    }

    /// What the query's term at `asked` adds to the score of a passage of `length` terms that has it `count` times.
    pub(crate) fn share(&self, asked: usize, count: usize, length: usize) -> f32 {
        self.weights[asked].1 * self.saturated(count, length)
    }

    /// The same, before the term is weighed.
    pub(crate) fn saturated(&self, count: usize, length: usize) -> f32 {
        let damping = SATURATION * (1.0 - LENGTH_PENALTY + LENGTH_PENALTY * length as f32 / self.mean_length);
        count as f32 * (SATURATION + 1.0) / (count as f32 + damping)
    }

    /// The same, of the columns `weight`, `count` and `length`.
    pub(crate) fn share_in_sql(&self) -> String {
        let relative_length = format!("length::FLOAT8 / {}", self.mean_length);
        let damping = format!("{SATURATION} * (1 - {LENGTH_PENALTY} + {LENGTH_PENALTY} * {relative_length})");
        format!("weight * count * ({SATURATION} + 1) / (count + {damping})")
    }

    /// How much each of the query's terms counts, in its order.
    pub(crate) fn weights(&self) -> impl Iterator<Item = f32> {
        self.weights.iter().map(|&(_, weight)| weight)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rare_terms_and_short_passages_score_higher() {
        let (rare, common) = (1, 2);
        let bm25 = Bm25::new(&[rare, common], &Statistics { entries: 100, terms: 200, entries_with_term: vec![2, 60] });
        assert!((bm25.score(&[rare, 9]) - (101.0f32 / 2.5).ln()).abs() < 1e-5);
        assert!(bm25.score(&[rare, 9]) > bm25.score(&[common, 9]));
        assert!(bm25.score(&[rare, 9]) > bm25.score(&[rare, 9, 9, 9]));
        assert_eq!(bm25.score(&[9]), 0.0);
    }
}
