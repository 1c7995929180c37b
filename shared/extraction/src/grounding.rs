//! Whether words that the rules could not read bear out the value that an LLM gives them.
//!
//! The snippet may choose between readings, as "in the evening" does for "seven". It may not supply the number: that
//! has to be in the record's own words, so nothing else that is said nearby can take its place.

use std::{collections::HashSet, ops::Range};

use callmem_domain::{CallTime, RecordType};
use jiff::civil::{Date, Time};
use rust_decimal::{Decimal, prelude::ToPrimitive};

use crate::{
    Extractor,
    line::Line,
    text::{Cursor, Kind, cardinal, ordinal, spell},
    values::{Tense, date, money, month, weekday},
};

/// "The 12th" is a day of this month, the last or the next,
const NEARBY_MONTH_DAYS: i32 = 62;
/// and "Friday" one of the last week, this week or the next two.
const NEARBY_WEEK_DAYS: i32 = 21;
const LONGEST_VALUE: usize = 254;

/// A value that was proposed for some words.
#[derive(Clone, Copy, Debug)]
pub struct Proposed<'a> {
    /// For a commitment, the value is the date that it is due, and its words are its whole sentence.
    pub kind: RecordType,
    pub value: &'a str,
    /// The words that it is the value of.
    pub said: &'a str,
    /// Those, and the words around them.
    pub snippet: &'a str,
    pub started_at: Option<CallTime>,
}

impl Extractor {
    /// The value in its usual form, if it is well formed and the words bear it out.
    pub fn ground(&self, Proposed { kind, value, said, snippet, started_at }: Proposed) -> Option<String> {
        let value = Some(value.trim()).filter(|value| value.len() <= LONGEST_VALUE)?;
        let (said, snippet) = (Words::new(said), Words::new(snippet));
        let (date, today) = (|| Date::strptime("%Y-%m-%d", value).ok(), started_at.map(CallTime::date));
        match kind {
            RecordType::Phone => self.phone(value).filter(|number| self.is_dialled(number, &said, &snippet)),
            RecordType::Email => self.email(value).filter(|address| is_spelled(address, &said, &snippet)),
            RecordType::Money => self.amount(value, &said, &snippet),
            RecordType::Time => {
                let time = Time::strptime("%H:%M", value).ok().filter(|&time| is_told(time, &said))?;
                Some(time.strftime("%H:%M").to_string())
            }
            RecordType::Date => Some(date().filter(|&date| is_named(date, &said, &snippet, today))?.to_string()),
            RecordType::Commitment => {
                let (due, today) = date().zip(today).filter(|(due, today)| today <= due)?;
                self.vague_days(&said, started_at)
                    .iter()
                    .any(|it| is_in_period(due, it, today))
                    .then(|| due.to_string())
            }
            _ => None,
        }
    }

    /// The phrases that speak of a time but of no one day, which are what leaves a promise's date unclear.
    fn vague_days(&self, said: &Words, started_at: Option<CallTime>) -> Vec<Words> {
        let days = said.line.scan(|cursor| date::read(cursor, self.region)).into_iter();
        let vague = days.filter(|(_, (day, _))| day.resolve(started_at.map(CallTime::local), Tense::Future).is_none());
        let words =
            |tokens: Range<usize>| Vec::from_iter(said.line.tokens[tokens].iter().map(|it| &*it.text)).join(" ");
        vague.map(|(tokens, _)| Words::new(&words(tokens))).collect()
    }

    fn is_dialled(&self, number: &str, said: &Words, snippet: &Words) -> bool {
        let own = said.digits();
        let own = own.trim_start_matches('0');
        // What the record's own words lack has to be said in one breath, as an area code is.
        let is_said = |digits: &str| {
            let has = |part: &str| part.is_empty() || snippet.line.numbers.iter().any(|run| run.text.contains(part));
            digits.split_once(own).is_some_and(|(before, after)| has(before) && has(after))
        };
        // A country code need not be said, if it is the region's own.
        let mut national = (2..=4).filter_map(|skipped| number.get(skipped..));
        let is_local = |digits: &str| self.phone(digits).as_deref() == Some(number) && is_said(digits);
        own.len() >= 3 && (is_said(&number[1..]) || national.any(is_local))
    }

    fn amount(&self, value: &str, said: &Words, snippet: &Words) -> Option<String> {
        let (amount, currency) = value.split_once(' ')?;
        let mut amount = Decimal::from_str_exact(amount).ok()?.normalize();
        let cents = amount.checked_mul(Decimal::ONE_HUNDRED).filter(Decimal::is_integer)?.to_u64()?;
        let (whole, change) = (cents / 100, cents % 100);
        // "Two fifty" may be 2.50 or 250.
        let is_said = said.has(whole) && (change == 0 || said.has(change))
            || change == 0 && whole >= 100 && said.has(whole / 100) && said.has(whole % 100);
        let line = &snippet.line;
        let mut named = money::find(line).filter_map(|tokens| money::value(&line.tokens, &tokens, self.region));
        let is_currency = self.region.currency() == Some(currency)
            || named.any(|other| other.split_once(' ').is_some_and(|(_, code)| code == currency));
        amount.rescale(2);
        (is_said && is_currency).then(|| format!("{amount} {currency}"))
    }
}

/// Some text, with every number that can be read in it.
struct Words {
    line: Line,
    numbers: HashSet<u64>,
}

impl Words {
    fn new(text: &str) -> Self {
        let line = Line::new(text);
        let read_at = |at| [cardinal(&mut line.cursor(at)), ordinal(&mut line.cursor(at))];
        let numbers = (0..line.tokens.len()).flat_map(read_at).flatten().collect();
        Self { line, numbers }
    }

    fn has(&self, number: u64) -> bool {
        self.numbers.contains(&number)
    }

    fn says(&self, words: &str) -> bool {
        self.line.tokens.iter().any(|token| token.is(words))
    }

    fn digits(&self) -> String {
        spell(&self.line.tokens).chars().filter(char::is_ascii_digit).collect()
    }

    fn months(&self) -> Vec<i8> {
        self.line.tokens.iter().filter_map(month).collect()
    }

    /// Its letters and digits, both as they are written and as they would be if spelled aloud.
    fn spells(&self, piece: &str) -> bool {
        let written: String =
            self.line.tokens.iter().filter(|it| it.kind != Kind::Symbol).map(|it| &*it.text).collect();
        written.contains(piece) || spell(&self.line.tokens).to_lowercase().contains(piece)
    }
}

fn is_spelled(address: &str, said: &Words, snippet: &Words) -> bool {
    let pieces = || address.split(|c: char| !c.is_alphanumeric()).filter(|piece| !piece.is_empty());
    pieces().all(|piece| snippet.spells(piece)) && pieces().next().is_some_and(|first| said.spells(first))
}

fn is_told(time: Time, said: &Words) -> bool {
    let (hour, minute) = (time.hour() as u64, time.minute() as u64);
    let is_hour = |said: u64, hour: u64| said == hour % 24 || said == (hour + 11) % 12 + 1;
    let named = |cursor: &mut Cursor| {
        let words = [("quarter", 15), ("half", 30), ("noon|midday|midnight", 12)];
        cardinal(cursor).or_else(|| words.into_iter().find_map(|(word, number)| cursor.eat(word).then_some(number)))
    };
    let numbers: Vec<u64> = said.line.scan(named).into_iter().map(|(_, number)| number).filter(|&it| it > 0).collect();
    let is_range = said.says("between|and|or|from");
    match numbers[..] {
        [only] => {
            is_hour(only, hour) && minute == 0 || is_hour(only / 100, hour) && only >= 100 && only % 100 == minute
        }
        _ if is_range => minute == 0 && numbers.iter().any(|&it| is_hour(it, hour)),
        [first, second] if said.says("to|till|before|of") => is_hour(second, hour + 1) && first + minute == 60,
        [first, second] if said.says("past|after|half") => is_hour(second, hour) && first == minute,
        [first, second] => is_hour(first, hour) && second == minute,
        _ => false,
    }
}

fn is_named(date: Date, said: &Words, snippet: &Words, today: Option<Date>) -> bool {
    let days_on = today.map(|today| (date - today).get_days());
    let is_near = |most: i32| days_on.is_some_and(|days| days.abs() <= most);
    let months = Some(said.months()).filter(|own| !own.is_empty()).unwrap_or_else(|| snippet.months());
    let has_month = months.contains(&date.month())
        || months.is_empty() && (is_near(NEARBY_MONTH_DAYS) || said.has(date.month() as u64) && said.numbers.len() > 1);
    let has_year = is_near(366) || snippet.has(date.year().unsigned_abs().into());
    // "Two routers" and "two weeks" are not the 2nd.
    let has_day = said.has(date.day() as u64) && !said.says("day|days|week|weeks|month|months|year|years|hour|hours")
        || said.line.scan(ordinal).iter().any(|&(_, day)| day == date.day() as u64)
        || said.says("end|last") && date == date.last_of_month() && (said.says("month") || !said.months().is_empty());

    let has_weekday = said.line.tokens.iter().any(|token| weekday(token) == Some(date.weekday()));
    let is_counted = days_on.is_some_and(|days| {
        let days = u64::from(days.unsigned_abs());
        let is_span = |&count: &u64| match said.says("week|weeks") {
            true => count.checked_mul(7) == Some(days),
            false if said.says("business|working") => count <= days && days <= count * 7 / 5 + 3,
            false => count == days && said.says("day|days"),
        };
        said.numbers.iter().any(is_span)
    });
    has_day && has_month && has_year || has_weekday && is_near(NEARBY_WEEK_DAYS) || is_counted
}

/// Whether a day lies in "next week", "this weekend", "March" or the like.
fn is_in_period(date: Date, said: &Words, today: Date) -> bool {
    let ahead = i32::from(said.says("next"));
    let weeks_on = ((date - today).get_days() + i32::from(today.weekday().to_monday_zero_offset())) / 7;
    let months_on = i32::from(date.year() - today.year()) * 12 + i32::from(date.month() - today.month());
    said.says("this|next")
        && (said.says("week") && weeks_on == ahead
            || said.says("weekend") && weeks_on <= ahead && date.weekday().to_monday_zero_offset() >= 5
            || said.says("month") && months_on == ahead)
        || said.months().contains(&date.month()) && months_on < 12
}
