//! From what the index found to an order. Weights are in standard deviations of one kind of score.

use std::collections::{BTreeMap, HashMap};

use callmem_index::{Bm25, Candidate, EntryId, Found, Kind, Term};

use crate::{Question, turn_of};

/// An answer often shares no word with the question, but the turn beside it does.
const NEIGHBOUR_WEIGHT: f32 = 0.5;
const CONVERSATION_WEIGHT: f32 = 0.5;
const SPEAKER_LIFT: f32 = 3.0;
const DATE_LIFT: f32 = 4.0;
/// Enough that nothing without the reference asked for comes before something with it.
const EXACT_LIFT: f32 = 12.0;
/// Spreads the usual range of scores over 0 to 1. It does not change the order.
const SCORE_SCALE: f32 = 6.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Ranked {
    /// The best passage of its id.
    pub candidate: Candidate,
    /// Comparable only within one search.
    pub score: f32,
}

/// A score as users see it, between 0 and 1.
pub fn shown_score(score: f32) -> f32 {
    0.5 + 0.5 * score / (score.abs() + SCORE_SCALE)
}

/// What was found among calls and among documents, as if by one search.
pub fn merge(mut calls: Found, documents: Found) -> Found {
    let (sum, more) = (&mut calls.statistics, documents.statistics);
    (sum.entries, sum.terms) = (sum.entries + more.entries, sum.terms + more.terms);
    sum.entries_with_term.resize(sum.entries_with_term.len().max(more.entries_with_term.len()), 0);
    sum.entries_with_term.iter_mut().zip(more.entries_with_term).for_each(|(sum, more)| *sum += more);
    calls.candidates.extend(documents.candidates);
    calls
}

/// Best first: by BM25 and cosine together, lifted by their surroundings and by what else the question names.
pub fn rank(question: &Question, Found { candidates, statistics }: Found) -> Vec<Ranked> {
    let bm25 = Bm25::new(&question.terms, &statistics);
    let by_terms = z_scores(candidates.iter().map(|it| bm25.score(&it.entry.terms)).collect());
    let by_meaning = z_scores(candidates.iter().map(|it| it.similarity).collect());
    let mean_length = statistics.terms.max(1) as f32 / statistics.entries.max(1) as f32;

    let mut own: HashMap<EntryId, f32> = HashMap::new();
    let mut conversations = HashMap::new();
    let mut best: BTreeMap<EntryId, Ranked> = BTreeMap::new();
    for (candidate, score) in candidates.into_iter().zip(by_terms.zip(by_meaning).map(|(a, b)| a + b)) {
        let (id, raise) = (candidate.id, |best: &mut f32| *best = score.max(*best));
        own.entry(id).and_modify(raise).or_insert(score);
        conversations.entry(id.revision).and_modify(raise).or_insert(score);
        let score = score + lift(question, &candidate, mean_length);
        if candidate.is_admitted && best.get(&id).is_none_or(|best| score > best.score) {
            best.insert(id, Ranked { candidate, score });
        }
    }

    for (id, Ranked { score, .. }) in &mut best {
        // What has no neighbours stands in for them, or it could never compete with turns.
        let beside = turn_of(*id).map_or(vec![*id], |turn| turn.neighbours().collect());
        let neighbour = beside.iter().filter_map(|id| own.get(id)).fold(0.0, |best, score| score.max(best));
        *score += NEIGHBOUR_WEIGHT * neighbour + CONVERSATION_WEIGHT * conversations[&id.revision];
    }
    prefer_turns(&mut best);
    let mut ranked = Vec::from_iter(best.into_values());
    ranked.sort_by(|a, b| b.score.total_cmp(&a.score));
    ranked
}

fn lift(question: &Question, Candidate { id, at, entry, .. }: &Candidate, mean_length: f32) -> f32 {
    let has_any = |held: &[Term], wanted: &[Term]| f32::from(wanted.iter().any(|term| held.contains(term)));
    let timeliness = if id.kind == Kind::Document { 0.0 } else { question.timeliness(*at) };
    // Both BM25 and cosine favour a short turn that echoes the question over a longer one that answers it.
    let substance =
        if id.kind == Kind::Turn { (entry.terms.len() as f32 / mean_length).ln().clamp(-1.5, 1.0) } else { 0.0 };
    EXACT_LIFT * has_any(&entry.terms, &question.exact)
        + SPEAKER_LIFT * has_any(&entry.tags, &question.speakers)
        + DATE_LIFT * timeliness
        + substance
}

/// A sentence drawn from one turn says nothing that the turn does not, so it gives the turn its place. A fact has its
/// status to add, and stays if it is the better.
fn prefer_turns(best: &mut BTreeMap<EntryId, Ranked>) {
    for id in Vec::from_iter(best.keys().copied().filter(|id| id.kind != Kind::Turn)) {
        let score = best[&id].score;
        let turn = turn_of(id).and_then(|turn| best.get_mut(&turn));
        if let Some(turn) = turn.filter(|turn| id.kind == Kind::Summary || turn.score >= score) {
            turn.score = score.max(turn.score);
            best.remove(&id);
        }
    }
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
mod tests;
