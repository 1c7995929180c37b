//! The deep search: a reranker, a second hop, summaries for broad questions, and an LLM if there is one.

mod hop;
mod periods;

use callmem_http::{
    Problem,
    search::{Hit, Hits, Place, Search},
};
use callmem_index::Kind;
use callmem_recall::rank;

use super::{
    assistant::Assistant,
    cite::{Cited, Citer},
    retrieve::{Asked, Scope},
};

const RERANKED: usize = 40;
const RERANKED_FOR_A_FOLLOW_UP: usize = 8;
const RERANKED_SUMMARIES: usize = 12;
/// For each unit of the reranker's log-odds. It was trained on web pages, and alone does worse on talk than the mix.
const RERANKER_WEIGHT: f32 = 0.5;
const WORDS_BEFORE: usize = 25;

pub async fn find(scope: &Scope<'_>, search: &Search, asked: &Asked) -> Result<Hits, Problem> {
    let mut deep = Deep { scope, citer: Citer::new(scope), pool: Vec::new() };
    let mut place = deep.gather(&search.query, asked, RERANKED).await?;
    if place != Place::Knowledge {
        deep.hop(asked).await?;
        if asked.question.is_broad() && scope.kinds.contains(&Kind::Summary) {
            deep.sum_up(&search.query, asked).await?;
        }
    }

    let mut assistant = Assistant::new(scope, &search.query);
    for query in assistant.follow_ups(&deep.pool).await? {
        // A follow-up without words is the LLM's fault, not the request's.
        let Ok(asked) = scope.read(&query).await else { continue };
        if deep.gather(&query, &asked, RERANKED_FOR_A_FOLLOW_UP).await? != place {
            place = Place::All;
        }
    }
    let mut best = assistant.sift(deep.pool).await?;
    best.truncate(scope.k);
    let answer = if search.answer { assistant.answer(&best).await? } else { None };
    Ok(Hits { hits: best.into_iter().map(Cited::into_hit).collect(), place, answer, gaps: assistant.gaps })
}

struct Deep<'a> {
    scope: &'a Scope<'a>,
    citer: Citer<'a>,
    /// Best first, without repeats.
    pool: Vec<Cited>,
}

impl Deep<'_> {
    /// Adds the hits for one query, of which the first `reranked` are read by the reranker.
    async fn gather(&mut self, query: &str, asked: &Asked, reranked: usize) -> Result<Place, Problem> {
        let count = if self.pool.is_empty() { reranked.max(self.scope.k) } else { reranked };
        let (place, mut found) = self.citer.find(asked, count).await?;
        self.rerank(query, &mut found, reranked).await?;
        self.add(found);
        Ok(place)
    }

    /// Puts the summaries that best fit a broad question at the top, in up to half of the places.
    async fn sum_up(&mut self, query: &str, asked: &Asked) -> Result<(), Problem> {
        let ranked = rank(&asked.question, self.scope.in_calls(asked, &[Kind::Summary]).await?);
        let mut of_calls = self.citer.best(ranked, RERANKED_SUMMARIES).await?;
        self.rerank(query, &mut of_calls, RERANKED_SUMMARIES).await?;
        let mut of_periods = periods::summaries(self.scope, &asked.question).await?;
        self.rerank(query, &mut of_periods, usize::MAX).await?;
        for summaries in [&mut of_periods, &mut of_calls] {
            summaries.sort_by(|a, b| b.score.total_cmp(&a.score));
        }
        self.promote(of_periods.into_iter().chain(of_calls).take(self.scope.k.div_ceil(2)).collect(), 0);
        Ok(())
    }

    /// Those past the first `count` are taken to be as poor as the worst that was read, so they stay behind.
    async fn rerank(&self, query: &str, found: &mut [Cited], count: usize) -> Result<(), Problem> {
        if found.is_empty() {
            return Ok(());
        }
        let (query, passages) = (query.to_owned(), Vec::from_iter(found.iter().take(count).map(passage)));
        let odds = self.scope.api.reranker.run(move |reranker| reranker.score(&query, &passages)).await?;
        let worst = odds.iter().copied().fold(f32::INFINITY, f32::min);
        for (cited, odds) in found.iter_mut().zip(odds.into_iter().chain(std::iter::repeat(worst))) {
            cited.score += RERANKER_WEIGHT * odds;
        }
        Ok(())
    }

    /// Adds these, in their order, no further down than behind the first `behind` hits.
    fn promote(&mut self, mut promoted: Vec<Cited>, behind: usize) {
        const STEP: f32 = 0.001;
        let floor = self.pool.get(behind).or(self.pool.last()).map_or(0.0, |cited| cited.score);
        for (cited, steps) in promoted.iter_mut().rev().zip(1u16..) {
            cited.score = floor + STEP * f32::from(steps);
        }
        self.add(promoted);
    }

    fn add(&mut self, found: Vec<Cited>) {
        let mut all = [std::mem::take(&mut self.pool), found].concat();
        all.sort_by(|a, b| b.score.total_cmp(&a.score));
        all.into_iter().for_each(|cited| cited.join(&mut self.pool));
    }
}

/// A hit as a model reads it.
pub fn passage(Cited { hit, before, .. }: &Cited) -> String {
    let voice = |speaker: &Option<String>, role| speaker.clone().unwrap_or_else(|| format!("{role}"));
    match hit {
        Hit::Turn(turn) => {
            let lead = before.as_ref().filter(|_| turn.start == 0).map(|before| {
                let line = format!("{}: {} ", voice(&before.speaker, before.role), before.text.as_str());
                let start = line.rmatch_indices(' ').nth(WORDS_BEFORE).map_or(0, |(space, _)| space + 1);
                line[start..].to_owned()
            });
            format!("{}{}: {}", lead.unwrap_or_default(), voice(&turn.speaker, turn.role), turn.text)
        }
        Hit::Document(section) => format!("{}\n{}", section.headings.join(" > "), section.text),
        Hit::Fact(_) | Hit::Summary(_) => hit.text().into(),
    }
}
