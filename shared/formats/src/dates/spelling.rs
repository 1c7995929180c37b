//! Takes a written date and time apart.

use std::ops::Range;

use jiff::{
    SignedDuration, Timestamp,
    civil::{Date, DateTime, Time, date},
    fmt::temporal::Pieces,
    tz::{Offset, TimeZone},
};

use super::{Day, Place, Stamp};

/// A spreadsheet's days, from 1982 to 2091.
pub(crate) const SERIALS: Range<f64> = 30_000.0..70_000.0;
const MAX_BYTES: usize = 100;
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const FILLERS: [&str; 8] = ["st", "nd", "rd", "th", "t", "at", "of", "on"];
/// Those that only one zone uses, with their hours.
const ABBREVIATIONS: [(&str, i8); 9] = [
    ("EST", -5),
    ("EDT", -4),
    ("CDT", -5),
    ("MST", -7),
    ("MDT", -6),
    ("PST", -8),
    ("PDT", -7),
    ("CET", 1),
    ("CEST", 2),
];

impl Stamp {
    pub fn parse(text: &str) -> Option<Self> {
        // JavaScript ends with the zone's name in brackets.
        let text = text.split(" (").next()?.trim();
        if text.len() > MAX_BYTES {
            return None;
        }
        number(text).or_else(|| iso(text)).or_else(|| words(text))
    }

    fn unplaced(local: DateTime) -> Self {
        Self::Written { day: Day::Sure(local.date()), time: local.time(), place: Place::Unsaid }
    }
}

/// Its length tells what a bare number counts.
fn number(text: &str) -> Option<Stamp> {
    let whole = text.split('.').next().filter(|whole| whole.bytes().all(|byte| byte.is_ascii_digit()))?;
    let count: f64 = text.parse().ok()?;
    let since_1970 = |millis: f64| Timestamp::from_millisecond(millis.round() as i64).ok().map(Stamp::Instant);
    match whole.len() {
        5 if SERIALS.contains(&count) => {
            let since = SignedDuration::from_secs((count * 86_400.0).round() as i64);
            date(1899, 12, 30).at(0, 0, 0, 0).checked_add(since).ok().map(Stamp::unplaced)
        }
        10 if whole.starts_with('1') => since_1970(count * 1e3),
        13 if whole.starts_with('1') => since_1970(count),
        16 if whole.starts_with('1') => since_1970(count / 1e3),
        14 => DateTime::strptime("%Y%m%d%H%M%S", whole).ok().map(Stamp::unplaced),
        _ => None,
    }
}

fn iso(text: &str) -> Option<Stamp> {
    let pieces = Pieces::parse(text).ok()?;
    let zone = pieces.to_numeric_offset().map(TimeZone::fixed).or_else(|| pieces.to_time_zone().ok()?);
    let place = zone.map_or(Place::Unsaid, Place::Zone);
    Some(Stamp::Written { day: Day::Sure(pieces.date()), time: pieces.time().unwrap_or_default(), place })
}

/// `3/5/2026 2:30 PM`, `Thu, 5 Mar 2026 14:30:00 -0500`, `Thu Mar 5 14:30:00 EST 2026`.
fn words(text: &str) -> Option<Stamp> {
    let is_digit = |c: char| c.is_ascii_digit();
    let hour_before = |(colon, _)| {
        let start = text[..colon].trim_end_matches(is_digit).len();
        (1..=2).contains(&(colon - start)).then_some(start)
    };
    let Some(start) = text.match_indices(':').find_map(hour_before) else {
        return Some(Stamp::Written { day: day(text)?, time: Time::midnight(), place: Place::Unsaid });
    };
    let (before, rest) = text.split_at(start);
    let after = rest.trim_start_matches(|c| is_digit(c) || matches!(c, ':' | '.' | ','));
    let clock = rest[..rest.len() - after.len()].trim_end_matches(|c| !is_digit(c));
    let (mut date, mut is_afternoon, mut place) = (before.to_owned(), None, Place::Unsaid);
    for word in after.split_whitespace() {
        match (word.to_lowercase().replace(['.', ','], "").as_str(), self::place(word)) {
            ("am", _) => is_afternoon = Some(false),
            ("pm", _) => is_afternoon = Some(true),
            // In `-0500 EST` the first is the more exact, and in `UTC -05:00` the last.
            (_, Some(Place::Abbreviated(_))) if matches!(place, Place::Zone(_)) => {}
            (_, Some(said)) => place = said,
            (_, None) => date.extend([" ", word]),
        }
    }
    Some(Stamp::Written { day: day(&date)?, time: time(clock, is_afternoon)?, place })
}

/// Seconds since midnight, of a time such as `2:30 PM`.
pub(crate) fn time_of_day(text: &str) -> Option<f64> {
    let (clock, half) = text.split_at(text.find(['a', 'p', 'A', 'P']).filter(|_| text.len() < 20)?);
    let is_afternoon = ["am", "pm"].iter().position(|it| half.replace('.', "").eq_ignore_ascii_case(it))? == 1;
    Some(time(clock.trim(), Some(is_afternoon))?.duration_since(Time::midnight()).as_secs_f64())
}

fn time(clock: &str, is_afternoon: Option<bool>) -> Option<Time> {
    let (hour, rest) = clock.split_once(':')?;
    let hour = match (hour.parse::<u8>().ok()?, is_afternoon) {
        (hour, None) => hour,
        (hour @ 0..=12, Some(is_afternoon)) => hour % 12 + if is_afternoon { 12 } else { 0 },
        (hour, Some(is_afternoon)) => is_afternoon.then_some(hour)?,
    };
    format!("{hour:02}:{rest}").parse().ok()
}

fn place(word: &str) -> Option<Place> {
    let fixed = |offset| Place::Zone(TimeZone::fixed(offset));
    let upper = word.to_uppercase();
    let offset = ["UTC", "GMT", "Z"].iter().find_map(|utc| upper.strip_prefix(utc)).unwrap_or(&upper);
    if offset.is_empty() {
        Some(fixed(Offset::UTC))
    } else if let Some(size) = offset.strip_prefix(['+', '-']) {
        let (hours, minutes) = match size.split_once(':') {
            None if size.len() > 2 => size.split_at_checked(size.len() - 2)?,
            parts => parts.unwrap_or((size, "0")),
        };
        let seconds = i32::from(hours.parse::<u8>().ok()?) * 3600 + i32::from(minutes.parse::<u8>().ok()?) * 60;
        Offset::from_seconds(if offset.starts_with('-') { -seconds } else { seconds }).ok().map(fixed)
    } else if let Some((_, hours)) = ABBREVIATIONS.iter().find(|(name, _)| *name == upper) {
        Offset::from_hours(*hours).ok().map(fixed)
    } else if word.contains('/') && word.starts_with(char::is_alphabetic) {
        TimeZone::get(word).ok().map(Place::Zone)
    } else {
        let is_abbreviation = word.len() <= 5 && word.ends_with('T') && word.bytes().all(|it| it.is_ascii_uppercase());
        (is_abbreviation && named(&MONTHS, word).is_none()).then(|| Place::Abbreviated(word.into()))
    }
}

fn day(text: &str) -> Option<Day> {
    let numbers = Vec::from_iter(text.split(|c: char| !c.is_ascii_digit()).filter(|number| !number.is_empty()));
    let is_idle = |word: &str| word.is_empty() || FILLERS.iter().any(|filler| word.eq_ignore_ascii_case(filler));
    let names = text.split(|c: char| !c.is_alphabetic());
    let names = names.filter(|word| !is_idle(word) && named(&WEEKDAYS, word).is_none());
    let months = names.map(|word| named(&MONTHS, word)).collect::<Option<Vec<_>>>()?;
    let date = |year: &str, month: i8, day: &str| {
        let year = match (year.len(), year.parse::<i16>().ok()?) {
            (4, year) => year,
            (2, year) => year + if year < 69 { 2000 } else { 1900 },
            _ => return None,
        };
        Date::new(year, month, day.parse().ok()?).ok()
    };
    match (&months[..], &numbers[..]) {
        (&[month], &[year, day]) if year.len() == 4 => date(year, month, day).map(Day::Sure),
        (&[month], &[day, year]) => date(year, month, day).map(Day::Sure),
        ([], &[year, month, day]) if year.len() == 4 => date(year, month.parse().ok()?, day).map(Day::Sure),
        ([], &[first, second, year]) => {
            let (dmy, mdy) = (date(year, second.parse().ok()?, first), date(year, first.parse().ok()?, second));
            dmy.or(mdy).map(|_| Day::Either { dmy, mdy, is_dotted: text.contains(&format!("{first}.")) })
        }
        _ => None,
    }
}

/// Which of `names`, counting from 1, a word is or is short for.
fn named(names: &[&str], word: &str) -> Option<i8> {
    let word = word.to_lowercase();
    (1..).zip(names).find(|(_, name)| word.len() >= 3 && name.starts_with(&word)).map(|(number, _)| number)
}
