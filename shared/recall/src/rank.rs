use std::{
    collections::{BTreeMap, HashMap},
    ops::Range,
};

use callmem_index::{Bm25, Candidate, EntryId, Found, Query};

/// An answer often shares no word with the question, but the turn beside it does.
const NEIGHBOUR_WEIGHT: f32 = 0.5;
const CONVERSATION_WEIGHT: f32 = 0.5;
/// Spreads the usual range of fused scores over 0 to 1. It does not change the order.
const SCORE_SCALE: f32 = 6.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Ranked {
    pub id: EntryId,
    /// The turn's best passage.
    pub chars: Range<usize>,
    /// Between 0 and 1, and comparable only within one search.
    pub score: f32,
}

/// The entries' turns, best first: by BM25 and cosine together, lifted by their neighbours and their conversation.
pub fn rank(query: &Query, Found { candidates: entries, statistics }: &Found) -> Vec<Ranked> {
    let bm25 = Bm25::new(&query.terms, statistics);
    let by_terms = z_scores(entries.iter().map(|entry| bm25.score(&entry.entry.terms)).collect());
    let by_meaning = z_scores(entries.iter().map(|entry| entry.similarity).collect());

    let mut turns: BTreeMap<EntryId, (f32, &Candidate)> = BTreeMap::new();
    let mut conversations = HashMap::new();
    for (entry, score) in entries.iter().zip(by_terms.zip(by_meaning).map(|(terms, meaning)| terms + meaning)) {
        if turns.get(&entry.id).is_none_or(|&(best, _)| score > best) {
            turns.insert(entry.id, (score, entry));
        }
        conversations.entry(entry.id.revision).and_modify(|best| *best = score.max(*best)).or_insert(score);
    }

    let in_context = |(&turn, &(own, entry)): (&EntryId, &(f32, &Candidate))| {
        let neighbour =
            turn.neighbours().filter_map(|id| turns.get(&id)).fold(0.0, |best, &(score, _)| score.max(best));
        let fused = own + NEIGHBOUR_WEIGHT * neighbour + CONVERSATION_WEIGHT * conversations[&turn.revision];
        Ranked { id: turn, chars: entry.entry.chars.clone(), score: 0.5 + 0.5 * fused / (fused.abs() + SCORE_SCALE) }
    };
    let mut ranked: Vec<Ranked> = turns.iter().filter(|(_, (_, entry))| entry.is_admitted).map(in_context).collect();
    ranked.sort_by(|a, b| b.score.total_cmp(&a.score));
    ranked
}

/// Puts scores of different kinds on one scale. Sums are wide, so that the order of the entries does not show.
fn z_scores(scores: Vec<f32>) -> impl Iterator<Item = f32> {
    let mean_of =
        |term: &dyn Fn(f64) -> f64| scores.iter().map(|&it| term(it.into())).sum::<f64>() / scores.len() as f64;
    let mean = mean_of(&|score| score);
    let (mean, deviation) = (mean as f32, mean_of(&|score| (score - mean).powi(2)).sqrt() as f32);
    scores.into_iter().map(move |score| if deviation > 1e-4 { (score - mean) / deviation } else { 0.0 })
}

#[cfg(test)]
mod tests {
    use callmem_domain::{ConversationKey, Revision};
    use callmem_index::{Entry, Kind, Statistics, Vector};

    use super::*;

    const ASKED: u64 = 1;

    fn id(conversation: u8, turn: usize) -> EntryId {
        let revision = Revision { conversation: ConversationKey([conversation; 16]), number: 1 };
        EntryId { kind: Kind::Turn, revision, number: turn }
    }

    fn entry(id: EntryId, term: u64, similarity: f32) -> Candidate {
        let entry =
            Entry { number: id.number, chars: 0..9, vector: Vector::quantise(&[]), terms: vec![term], tags: vec![] };
        Candidate { id, customer: None, at: 0, entry, similarity, is_admitted: true }
    }

    fn ranked(entries: &[Candidate]) -> Vec<Ranked> {
        let statistics = Statistics { entries: 9, terms: 9, entries_with_term: vec![1] };
        rank(&Query::new(Vector::quantise(&[]), vec![ASKED]), &Found { candidates: entries.into(), statistics })
    }

    fn order(entries: &[Candidate]) -> Vec<EntryId> {
        ranked(entries).iter().map(|hit| hit.id).collect()
    }

    #[test]
    fn words_and_meaning_both_count() {
        let entries = [entry(id(1, 0), 9, 0.0), entry(id(2, 0), 9, 1.0), entry(id(3, 0), ASKED, 1.0)];
        assert_eq!(order(&entries), [id(3, 0), id(2, 0), id(1, 0)]);
    }

    #[test]
    fn of_equal_turns_the_one_beside_a_match_comes_first_and_then_the_one_in_its_call() {
        let others = [id(1, 0), id(2, 0), id(2, 6)].map(|id| entry(id, 9, 0.0));
        let entries = [&others[..], &[entry(id(2, 5), ASKED, 1.0)]].concat();
        assert_eq!(order(&entries), [id(2, 5), id(2, 6), id(2, 0), id(1, 0)]);
    }

    #[test]
    fn a_turn_is_one_hit_that_points_at_its_best_passage() {
        let mut best = entry(id(1, 0), ASKED, 1.0);
        best.entry.chars = 9..20;
        let hits = ranked(&[entry(id(1, 0), 9, 0.0), best]);
        assert!(matches!(&hits[..], [hit] if hit.chars == (9..20) && (0.5..1.0).contains(&hit.score)));
    }

    #[test]
    fn a_turn_that_is_filtered_out_lifts_its_neighbour_but_is_no_hit() {
        let asked = Candidate { is_admitted: false, ..entry(id(2, 5), ASKED, 1.0) };
        assert_eq!(order(&[entry(id(2, 0), 9, 0.0), asked, entry(id(2, 6), 9, 0.0)]), [id(2, 6), id(2, 0)]);
    }
}
