//! Dates as a calendar has them: "March 12th", "the twelfth of March 2026", "12/03/2026".

use jiff::civil::Weekday;

use super::Day;
use crate::{
    region::Region,
    text::{Cursor, Kind, Token, cardinal, is_quantity, ordinal},
};

pub(crate) fn month(token: &Token) -> Option<i8> {
    Some(match token.text.as_str() {
        "january" | "jan" => 1,
        "february" | "feb" | "febuary" => 2,
        "march" | "mar" => 3,
        "april" | "apr" => 4,
        "may" => 5,
        "june" | "jun" => 6,
        "july" | "jul" => 7,
        "august" | "aug" => 8,
        "september" | "sept" | "sep" => 9,
        "october" | "oct" => 10,
        "november" | "nov" => 11,
        "december" | "dec" => 12,
        _ => return None,
    })
}

pub(crate) fn weekday(token: &Token) -> Option<Weekday> {
    Some(match token.text.as_str() {
        "monday" | "mon" => Weekday::Monday,
        "tuesday" | "tue" | "tues" => Weekday::Tuesday,
        "wednesday" | "wed" | "weds" => Weekday::Wednesday,
        "thursday" | "thu" | "thur" | "thurs" => Weekday::Thursday,
        "friday" | "fri" => Weekday::Friday,
        "saturday" | "sat" => Weekday::Saturday,
        "sunday" | "sun" => Weekday::Sunday,
        _ => return None,
    })
}

/// A day with its month, and whether nothing else could be meant.
pub(super) fn read(cursor: &mut Cursor, region: Region) -> Option<(Day, bool)> {
    (cursor.attempt(|cursor| in_figures(cursor, region)))
        .or_else(|| cursor.attempt(month_first))
        .or_else(|| cursor.attempt(day_first))
        .or_else(|| cursor.attempt(holiday))
}

/// The day of a month, and whether it was an ordinal.
pub(super) fn day_number(cursor: &mut Cursor) -> Option<(i8, bool)> {
    cursor.attempt(|cursor| {
        let (day, is_ordinal) = match ordinal(cursor) {
            Some(day) => (day, true),
            // Some transcripts write "16 th".
            None => (cardinal(cursor)?, cursor.eat("st|nd|rd|th")),
        };
        (1..=31).contains(&day).then_some((day as i8, is_ordinal))
    })
}

fn month_first(cursor: &mut Cursor) -> Option<(Day, bool)> {
    let name = cursor.peek()?;
    let month = cursor.take(month)?;
    cursor.eat_glued("-|/");
    let _ = name.text.len() <= 4 && !name.is("may|june|july") && cursor.eat_glued(".");
    cursor.eat("the");
    let counts = is_quantity(*cursor);
    let (day, is_ordinal) = day_number(cursor)?;
    if !is_ordinal && cursor.is_glued() && cursor.sees(":|am|pm") {
        return None;
    }
    let year = year(cursor);
    let is_verb = name.is("may") && cursor.behind(1)?.text.starts_with(char::is_alphabetic) && day <= 2;
    Some((Day::Calendar { day, month, year }, year.is_some() || !is_verb && (is_ordinal || !counts)))
}

fn day_first(cursor: &mut Cursor) -> Option<(Day, bool)> {
    let (day, is_ordinal) = day_number(cursor)?;
    let has_of = cursor.eat("day? of");
    cursor.eat_glued("-|/");
    let month = cursor.take(month)?;
    let is_verb = cursor.follows("may") && !has_of && cursor.sees("be|have|not|need|i|we|take|come|work|get|also");
    // In "a table for 4 March 12th" the day comes after.
    if !is_ordinal && ordinal(&mut { *cursor }).is_some() {
        return None;
    }
    Some((Day::Calendar { day, month, year: year(cursor) }, !is_verb))
}

fn holiday(cursor: &mut Cursor) -> Option<(Day, bool)> {
    let (month, day) = cursor.choose(&[
        ("christmas eve", (12, 24)),
        ("christmas day?", (12, 25)),
        ("boxing day", (12, 26)),
        ("new year|years 's? eve", (12, 31)),
        ("new year|years 's? day", (1, 1)),
        ("valentine|valentines 's? day", (2, 14)),
        ("halloween", (10, 31)),
    ])?;
    Some((Day::Calendar { day, month, year: None }, cursor.follows("eve|day")))
}

/// ", 2026", "twenty twenty-six", "two thousand and nine", "'84".
pub(crate) fn year(cursor: &mut Cursor) -> Option<i16> {
    cursor.attempt(|cursor| {
        let _ = cursor.eat_glued("-|/") || cursor.eat(",|of");
        if cursor.eat("'") {
            return cursor.take(|token| full_year(&token.text));
        }
        let mut year = cardinal(cursor)?;
        if matches!(year, 19 | 20) {
            let is_oh = cursor.eat("oh|o");
            year = year * 100
                + cardinal(cursor).filter(|&rest| if is_oh { rest < 10 } else { (10..100).contains(&rest) })?;
        }
        ((1900..2100).contains(&year) && !cursor.sees("dollars|pounds|euros|bucks|hours")).then_some(year as i16)
    })
}

fn full_year(figures: &str) -> Option<i16> {
    let year: i16 = figures.parse().ok()?;
    match figures.len() {
        2 => Some(year + if year < 50 { 2000 } else { 1900 }),
        4 => (1900..2100).contains(&year).then_some(year),
        _ => None,
    }
}

/// "2026-03-12", "12/03/26", "3/12". The region decides the order only where both would do.
fn in_figures(cursor: &mut Cursor, region: Region) -> Option<(Day, bool)> {
    fn figures<'a>(cursor: &mut Cursor<'a>) -> Option<&'a str> {
        cursor.take(|token| (token.kind == Kind::Figures).then_some(token.text.as_str()))
    }
    if cursor.is_glued() && cursor.follows("/|-|.") {
        return None;
    }
    let is_announced = cursor.follows("on|by|since|until|from|dated");
    let first = figures(cursor)?;
    let mark = cursor.take_if(|token| token.glued && token.is("/|-|."))?.text.as_str();
    let next = |cursor: &mut Cursor<'_>| cursor.is_glued().then(|| figures(cursor).map(str::to_owned)).flatten();
    let second = next(cursor)?;
    let third = cursor.attempt(|cursor| cursor.eat_glued(mark).then(|| next(cursor)).flatten());
    if cursor.attempt(|cursor| cursor.eat_glued(mark).then(|| next(cursor)).flatten()).is_some() {
        return None;
    }

    let number = |figures: &str| figures.parse::<i8>().ok().filter(|_| figures.len() <= 2);
    let (year, month, day) = if first.len() == 4 {
        (Some(full_year(first)?), number(&second)?, number(third.as_ref()?)?)
    } else {
        let year = match &third {
            Some(third) => Some(full_year(third)?),
            None => None,
        };
        let (first, second) = (number(first)?, number(&second)?);
        let is_month_first = second > 12 || first <= 12 && region.writes_month_first();
        if is_month_first { (year, first, second) } else { (year, second, first) }
    };
    let has_long_year = first.len() == 4 || third.is_some_and(|year| year.len() == 4);
    let is_clear = has_long_year || mark == "/" && (year.is_some() || is_announced);
    ((1..=12).contains(&month) && (1..=31).contains(&day)).then_some((Day::Calendar { day, month, year }, is_clear))
}
