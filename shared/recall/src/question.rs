//! All that ranking makes of a query's words.

use callmem_extraction::{Extractor, Period};
use callmem_index::Term;
use callmem_seal::HashKey;
use jiff::{Timestamp, civil::Date, tz::TimeZone};

use crate::{
    Moment, Tag, Window,
    terms::{day_form, name_stems, query_terms, stems},
};

/// A shorter value, such as an amount of 40, is only a word: many things are 40.
const SHORTEST_EXACT: usize = 4;
const MOST_PERIODS: usize = 4;
/// People tell of a thing for some time after it happened, and plan it only a little before.
const DAYS_AFTER: f32 = 14.0;
const DAYS_BEFORE: f32 = 3.0;

#[derive(Clone, Debug)]
pub struct Question {
    /// Distinct. There are none if it has no words.
    pub terms: Vec<Term>,
    /// The references, numbers and addresses that it gives.
    pub(crate) exact: Vec<Term>,
    /// The tags of any speakers whom it may name.
    pub(crate) speakers: Vec<Term>,
    pub(crate) periods: Vec<Period>,
    stems: Vec<String>,
}

impl Question {
    pub fn read(text: &str, hashes: &HashKey, rules: &Extractor, today: Date) -> Self {
        let (mut forms, mut periods) = (rules.exact_forms(text), rules.periods(text, today));
        periods.truncate(MOST_PERIODS);
        let exact = forms.iter().filter(|form| form.len() >= SHORTEST_EXACT).map(|form| hashes.term(form)).collect();
        forms.extend(periods.iter().filter(|it| it.first == it.last).map(|it| day_form(it.first)));
        let speakers = name_stems(text).iter().map(|name| Tag::Speaker(name).term(hashes)).collect();
        Self { terms: query_terms(hashes, text, forms), exact, speakers, periods, stems: stems(text) }
    }

    /// From the first day that it names to the last, if it names any.
    pub fn window(&self) -> Option<Window> {
        let first = self.periods.iter().map(|it| it.first).min()?;
        let last = self.periods.iter().map(|it| it.last).max()?;
        Some(Window { since: Some(Moment::Day(first)), until: Some(Moment::Day(last)) })
    }

    /// Whether it asks how things went as a whole, and not for one thing that was said.
    pub fn is_broad(&self) -> bool {
        self.says(
            "summary, summarise, summarize, overview, overall, history, recap, trend, pattern, usually, so far, \
             how often, over time, over the, how has, how have",
        )
    }

    /// Whether it has one of these phrases, with any endings.
    pub(crate) fn says(&self, phrases: &str) -> bool {
        phrases.split(',').map(stems).any(|phrase| self.stems.windows(phrase.len()).any(|words| words == phrase))
    }

    /// 1 for a call on a day that it names, falling to 0 with the distance from such a day.
    pub(crate) fn timeliness(&self, micros: i64) -> f32 {
        let Ok(day) = Timestamp::from_microsecond(micros).map(|at| TimeZone::UTC.to_datetime(at).date()) else {
            return 0.0;
        };
        let nearness = |period: &Period, years_on: i16| {
            let day = day.saturating_add(jiff::Span::new().years(years_on));
            let days = |from: Date, to: Date| (to - from).get_days().max(0) as f32;
            1.0 - days(period.last, day) / DAYS_AFTER - days(day, period.first) / DAYS_BEFORE
        };
        let in_any_year = |period: &Period| {
            let apart = period.first.year() - day.year();
            let shifts = if period.is_yearly { apart - 1..=apart + 1 } else { 0..=0 };
            shifts.map(|years_on| nearness(period, years_on)).fold(0.0, f32::max)
        };
        self.periods.iter().map(in_any_year).fold(0.0, f32::max)
    }
}
