//! A customer's months and years, as hits.

use callmem_http::{
    Problem,
    search::{Hit, SummaryHit},
};
use callmem_recall::{Question, Window};
use callmem_summary::{Grain, Period, PeriodSummary};
use jiff::civil::Date;

use super::{Cited, Scope};

/// With more months than this to choose from, years say more in the same room.
const MOST_MONTHS: usize = 6;

/// Those that the filters admit and, if any are in the time that the question names, only those.
pub async fn summaries(scope: &Scope<'_>, question: &Question) -> Result<Vec<Cited>, Problem> {
    let (Some(customer), Some(&key), true) = (&scope.customer, scope.family.first(), scope.tags.is_empty()) else {
        return Ok(Vec::new());
    };
    let read = async |grain| {
        let mut all = scope.api.ports.period_summaries(scope.tenant, key, grain).await?;
        all.retain(|it| scope.window.is_open() || is_within(it.period, scope.window));
        let is_named = |it: &PeriodSummary| question.window().is_some_and(|named| is_within(it.period, named));
        if all.iter().any(is_named) {
            all.retain(is_named);
        }
        Ok::<_, Problem>(all)
    };
    let mut chosen = read(Grain::Month).await?;
    if chosen.len() > MOST_MONTHS {
        chosen = [read(Grain::Year).await?, chosen.split_off(chosen.len() - MOST_MONTHS)].concat();
    }
    let hit = |summary: PeriodSummary| {
        let text = summary.text();
        let citations = Vec::from_iter(summary.sentences.into_iter().flat_map(|sentence| sentence.citations));
        let hit = Hit::Summary(SummaryHit {
            conversation: citations.first()?.conversation.clone(),
            customer: customer.clone(),
            started_at: None,
            period: Some(summary.period.to_string()),
            text,
            score: 0.0,
            citations,
        });
        Some(Cited { hit, score: 0.0, id: None, before: None })
    };
    Ok(chosen.into_iter().filter_map(hit).collect())
}

fn is_within(period: Period, window: Window) -> bool {
    let days = match period {
        Period::Undated => None,
        Period::Year(year) => Date::new(year, 1, 1).ok().map(|first| (first, first.last_of_year())),
        Period::Month(year, month) => Date::new(year, month, 1).ok().map(|first| (first, first.last_of_month())),
    };
    days.is_some_and(|(first, last)| window.covers(first, last))
}
