//! Times of day: "2:30 pm", "half past two in the afternoon", "nine fifteen", "noon".

use std::ops::Range;

use super::read_within;
use crate::{
    line::Line,
    text::{Cursor, Kind, Token, cardinal, is_quantity, sentence},
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Half {
    Morning,
    Afternoon,
    /// "Eleven at night", but also "two at night".
    Night,
    /// The hour is on the 24-hour clock.
    Neither,
}

#[derive(Clone, Copy)]
struct Clock {
    hour: i64,
    /// Negative for "ten to".
    minutes: i64,
    half: Option<Half>,
    is_clear: bool,
}

/// The times that can be nothing else.
pub(crate) fn find(line: &Line) -> impl Iterator<Item = Range<usize>> {
    line.scan(|cursor| read(cursor).filter(|clock| clock.is_clear)).into_iter().map(|(tokens, _)| tokens)
}

/// "14:30", or nothing if it could be morning or evening.
pub(crate) fn value(turn: &[Token], tokens: &Range<usize>) -> Option<String> {
    let clock = read_within(turn, tokens, read)?;
    let hour = match (clock.half.or_else(|| half_nearby(turn, tokens, clock)), clock.hour) {
        (_, hour @ (0 | 13..)) | (Some(Half::Neither), hour) | (None, hour @ 12) => hour,
        (Some(Half::Morning), 12) if clock.minutes < 0 => 12,
        (Some(Half::Morning), hour) | (Some(Half::Night), hour @ (..5 | 12)) => hour % 12,
        (Some(Half::Afternoon | Half::Night), hour) => hour % 12 + 12,
        (None, _) => return None,
    };
    let minutes = (hour * 60 + clock.minutes).rem_euclid(24 * 60);
    Some(format!("{:02}:{:02}", minutes / 60, minutes % 60))
}

/// From the end of a range ("between 2 and 4 pm") or the rest of the sentence ("tomorrow morning, say 9").
fn half_nearby(turn: &[Token], tokens: &Range<usize>, clock: Clock) -> Option<Half> {
    let mut cursor = Cursor::new(turn, tokens.end);
    if let Some(end) = cursor.expect("to|and|or|-|until|till").and_then(|()| read(&mut cursor))
        && let Some(half @ (Half::Morning | Half::Afternoon)) = end.half
    {
        let crosses_noon = half == Half::Afternoon && clock.hour % 12 > end.hour % 12;
        return Some(if crosses_noon { Half::Morning } else { half });
    }
    let mut named = sentence(turn, tokens)
        .filter(|&at| !Cursor::new(turn, at).follows("good"))
        .filter_map(|at| part_of_day(&turn[at]));
    named.next().filter(|&first| named.all(|other| other == first))
}

fn part_of_day(token: &Token) -> Option<Half> {
    match token.text.as_str() {
        "morning" => Some(Half::Morning),
        "afternoon" | "evening" => Some(Half::Afternoon),
        "night" | "tonight" => Some(Half::Night),
        _ => None,
    }
}

fn read(cursor: &mut Cursor) -> Option<Clock> {
    let first = cursor.peek()?;
    let can_start = first.is_number() || first.is("half|quarter|noon|midday|midnight") || part_of_day(first).is_some();
    if !can_start || first.glued && cursor.follows(":|.|,|$|£|€|/") {
        return None;
    }
    let is_announced = cursor.follows("at|by|until|till|around|before|after|from");
    // "Evening 6:30".
    let said_first = cursor.take(|token| part_of_day(token).filter(|_| token.text != "tonight"));
    let mut clock = cursor.attempt(off_the_hour).or_else(|| on_the_clock(cursor, is_announced))?;

    clock.is_clear |= cursor.eat("-? ish") && is_announced;
    if cursor.eat("o'clock|oclock") || cursor.eat("o \"? clock") {
        clock.is_clear = true;
    }
    if let Some(half) = meridiem(cursor).filter(|_| clock.hour <= 23) {
        (clock.half, clock.is_clear) = (Some(half), true);
    }
    let said_last = cursor.attempt(|cursor| {
        // "10:50 morning", but "a 3 night stay".
        let may_be_bare = clock.minutes != 0 && !cursor.sees("tonight");
        (cursor.eat("in the") || cursor.eat("at") || may_be_bare).then(|| cursor.take(part_of_day))?
    });
    clock.is_clear |= said_last.is_some() && (is_announced || cursor.peek().is_none_or(Token::is_symbol));
    clock.half = clock.half.filter(|&half| half != Half::Neither).or(said_last).or(said_first).or(clock.half);
    Some(clock)
}

fn meridiem(cursor: &mut Cursor) -> Option<Half> {
    if cursor.sees("am i") && !cursor.is_glued() && cursor.behind(1)?.kind != Kind::Figures {
        return None;
    }
    let half = cursor.choose(&[
        ("am", Half::Morning),
        ("a .? m", Half::Morning),
        ("pm|noon", Half::Afternoon),
        ("p .? m", Half::Afternoon),
        ("midnight", Half::Night),
    ])?;
    let _ = cursor.behind(2).is_some_and(|token| token.is(".")) && cursor.eat_glued(".");
    Some(half)
}

/// "Quarter to five", "ten past noon", "half nine".
fn off_the_hour(cursor: &mut Cursor) -> Option<Clock> {
    let named = cursor.choose(&[("half", 30), ("quarter", 15)]);
    let minutes = named.or_else(|| cardinal(cursor).filter(|minutes| (1..30).contains(minutes)).map(|it| it as i64))?;
    let is_clear = named.is_some() | cursor.eat("minutes|minute|mins");
    let is_range = !is_clear && (cursor.behind(1)?.kind == Kind::Figures || minutes % 5 != 0);
    cursor.eat_glued("-");
    let (sign, is_past) =
        match cursor.choose(&[("past", (1, true)), ("after", (1, false)), ("to|before|till", (-1, false))]) {
            Some((-1, _)) if is_range => return None,
            Some(direction) => direction,
            None if minutes == 30 => (1, false),
            None => return None,
        };
    let clock = named_hour(cursor).or_else(|| {
        let hour =
            (!is_quantity(*cursor)).then(|| cardinal(cursor)).flatten().filter(|hour| (1..=12).contains(hour))?;
        Some(Clock { hour: hour as i64, minutes: 0, half: None, is_clear: false })
    })?;
    Some(Clock { minutes: sign * minutes, is_clear: is_clear || is_past, ..clock })
}

fn named_hour(cursor: &mut Cursor) -> Option<Clock> {
    let hour = cursor.choose(&[("noon|midday", 12), ("midnight", 0)])?;
    Some(Clock { hour, minutes: 0, half: Some(Half::Neither), is_clear: true })
}

/// "9", "9:15", "09.15", "915 am", "nine oh five".
fn on_the_clock(cursor: &mut Cursor, is_announced: bool) -> Option<Clock> {
    if let Some(clock) = named_hour(cursor) {
        return Some(clock);
    }
    let first = cursor.peek()?;
    let number = i64::try_from(cardinal(cursor)?).ok()?;
    let two_figures = |token: &Token| token.text.parse::<i64>().ok().filter(|_| token.text.len() == 2);
    let has_colon = cursor.is_glued() && cursor.sees(":");
    let written = cursor.attempt(|cursor| {
        (cursor.eat_glued(":|.") && cursor.is_glued()).then_some(())?;
        let minutes = cursor.take(two_figures)?;
        cursor.attempt(|cursor| cursor.eat_glued(":").then(|| cursor.take(two_figures)).flatten());
        Some(minutes)
    });
    let spoken = |cursor: &mut Cursor| {
        let _ = first.kind != Kind::Figures && cursor.eat_glued("-");
        let range = if cursor.eat("oh|o") { 1..10 } else { 10..60 };
        let is_alike = (cursor.peek()?.kind == Kind::Figures) == (first.kind == Kind::Figures);
        let minutes = cardinal(cursor).filter(|minutes| range.contains(minutes) && is_alike)?;
        Some(minutes as i64)
    };
    let (hour, minutes) = match written {
        None if number >= 100 && (cursor.sees("am|pm|hours|hrs") || first.text.len() == 4) => {
            (number / 100, number % 100)
        }
        _ => (number, written.or_else(|| cursor.attempt(spoken)).unwrap_or(0)),
    };
    let is_clear = written.is_some()
        && (has_colon || is_announced && cursor.peek().is_none_or(Token::is_symbol) && minutes % 15 == 0);
    let half = first.text.starts_with('0').then_some(Half::Neither);
    (hour < 24 && minutes < 60).then_some(Clock { hour, minutes, half, is_clear })
}
