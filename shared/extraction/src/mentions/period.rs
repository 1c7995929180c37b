//! The times that people ask about: "in March 2026", "on 4 May", "last week".

use jiff::{Span, ToSpan, civil::Date};

use crate::{
    region::Region,
    text::{Cursor, cardinal},
    values::{Day, Tense, date, month, year},
};

/// Whole days, from the first to the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Period {
    pub first: Date,
    pub last: Date,
    /// No year was said. These are the latest such days, and those of any earlier year may be meant.
    pub is_yearly: bool,
}

impl Period {
    fn new(first: Date, last: Date) -> Self {
        Self { first, last, is_yearly: false }
    }

    fn month_of(day: Date) -> Self {
        Self::new(day.first_of_month(), day.last_of_month())
    }

    fn year_of(day: Date) -> Self {
        Self::new(day.first_of_year(), day.last_of_year())
    }
}

pub(super) fn read(cursor: &mut Cursor, region: Region, today: Date) -> Option<Period> {
    (cursor.attempt(|cursor| up_to_today(cursor, today)))
        .or_else(|| cursor.attempt(|cursor| by_calendar(cursor, today)))
        .or_else(|| cursor.attempt(|cursor| one_day(cursor, region, today)))
        .or_else(|| cursor.attempt(|cursor| named_month(cursor, today)))
        .or_else(|| cursor.attempt(named_year))
}

/// "The past three months", "the last week".
fn up_to_today(cursor: &mut Cursor, today: Date) -> Option<Period> {
    cursor.expect("the last|past")?;
    let count = i64::try_from(cardinal(cursor).unwrap_or(1)).ok()?;
    let units =
        [("day|days", 1.day()), ("week|weeks", 1.week()), ("month|months", 1.month()), ("year|years", 1.year())];
    let length: Span = cursor.choose(&units).filter(|_| !cursor.sees("of"))?;
    Some(Period::new(today.checked_sub(length.checked_mul(count).ok()?).ok()?, today))
}

/// "Last week", "this year".
fn by_calendar(cursor: &mut Cursor, today: Date) -> Option<Period> {
    let back: i8 = cursor.choose(&[("this", 0), ("last", 1)])?;
    let period = if cursor.eat("week") {
        let monday = today.checked_sub((today.weekday().to_monday_zero_offset() + 7 * back).days()).ok()?;
        Period::new(monday, monday.checked_add(6.days()).ok()?)
    } else if cursor.eat("month") {
        Period::month_of(today.checked_sub(back.months()).ok()?)
    } else {
        cursor.expect("year")?;
        Period::year_of(today.checked_sub(back.years()).ok()?)
    };
    (!cursor.sees("of")).then_some(period)
}

fn one_day(cursor: &mut Cursor, region: Region, today: Date) -> Option<Period> {
    let (day, is_clear) = date::read(cursor, region)?;
    let date = day.resolve(Some(today.into()), Tense::Past).filter(|&date| is_clear || date == today)?;
    Some(Period { is_yearly: matches!(day, Day::Calendar { year: None, .. }), ..Period::new(date, date) })
}

/// "May" and "March" are other things too, so a month needs a year or a word that leads to it.
fn named_month(cursor: &mut Cursor, today: Date) -> Option<Period> {
    let is_last = cursor.follows("last");
    let is_led = is_last || cursor.follows("in|during|of|since|from|until|this|early|late|mid|around|before|after");
    let month = cursor.take(month)?;
    if let Some(year) = year(cursor) {
        return Date::new(year, month, 1).ok().map(Period::month_of);
    }
    let is_this_year = month < today.month() || month == today.month() && !is_last;
    let first = Date::new(today.year() - i16::from(!is_this_year), month, 1).ok().filter(|_| is_led)?;
    Some(Period { is_yearly: !is_last, ..Period::month_of(first) })
}

fn named_year(cursor: &mut Cursor) -> Option<Period> {
    cursor.expect("in|during|throughout|of")?;
    Date::new(year(cursor)?, 1, 1).ok().map(Period::year_of)
}
