//! The ends of a filter by time.

use std::{ops::Range, str::FromStr};

use callmem_domain::CallTime;
use jiff::{SignedDuration, civil::Date};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// No clock is further than this from UTC.
const WIDEST_OFFSET: SignedDuration = SignedDuration::from_hours(14);
const DAY: SignedDuration = SignedDuration::from_hours(24);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub enum Moment {
    /// A whole day on each caller's own calendar.
    Day(Date),
    Instant(CallTime),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("not a day like 2026-03-05, nor a time with its offset like 2026-03-05T10:00:00-05:00")]
pub struct MomentError;

/// From one moment to another, both included.
#[derive(Clone, Copy, Debug, Default)]
pub struct Window {
    pub since: Option<Moment>,
    pub until: Option<Moment>,
}

impl Window {
    pub fn is_open(self) -> bool {
        self.since.is_none() && self.until.is_none()
    }

    pub fn is_backwards(self) -> bool {
        match (self.since, self.until) {
            (Some(Moment::Day(since)), Some(Moment::Day(until))) => since > until,
            _ => self.micros().is_empty(),
        }
    }

    /// An undated call is in no window that has an end.
    pub fn admits(self, time: Option<CallTime>) -> bool {
        let order = |moment| {
            time.map(|time| match moment {
                Moment::Day(day) => time.date().cmp(&day),
                Moment::Instant(instant) => time.instant().cmp(&instant.instant()),
            })
        };
        self.since.is_none_or(|since| order(since).is_some_and(|it| it.is_ge()))
            && self.until.is_none_or(|until| order(until).is_some_and(|it| it.is_le()))
    }

    /// Whether it reaches from the one day to the other.
    pub fn covers(self, first: Date, last: Date) -> bool {
        let day = |moment| match moment {
            Moment::Day(day) => day,
            Moment::Instant(time) => time.date(),
        };
        self.since.is_none_or(|since| day(since) <= first) && self.until.is_none_or(|until| last <= day(until))
    }

    /// The instants at which a call that it admits can lie, in microseconds since 1970.
    pub fn micros(self) -> Range<i64> {
        let end = |moment, beyond_midnight: SignedDuration| match moment {
            Moment::Day(day) => midnight(day) + beyond_midnight.as_micros() as i64,
            Moment::Instant(time) => time.instant().as_microsecond(),
        };
        self.since.map_or(i64::MIN, |since| end(since, -WIDEST_OFFSET))
            ..self.until.map_or(i64::MAX, |until| end(until, DAY + WIDEST_OFFSET) + 1)
    }
}

fn midnight(day: Date) -> i64 {
    day.duration_since(Date::constant(1970, 1, 1)).as_micros() as i64
}

impl FromStr for Moment {
    type Err = MomentError;

    fn from_str(text: &str) -> Result<Self, MomentError> {
        // A date would parse from a time without its offset, and lose the time.
        let day = text.trim().parse().ok().filter(|_| !text.trim().contains(['T', 't', ' ']));
        day.map(Self::Day).or_else(|| text.parse().ok().map(Self::Instant)).ok_or(MomentError)
    }
}

impl TryFrom<String> for Moment {
    type Error = MomentError;

    fn try_from(text: String) -> Result<Self, MomentError> {
        text.parse()
    }
}

impl From<Moment> for String {
    fn from(moment: Moment) -> Self {
        match moment {
            Moment::Day(day) => day.to_string(),
            Moment::Instant(time) => time.to_string(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_is_the_callers_own_and_an_instant_is_exact() {
        let late: CallTime = "2026-03-05T23:30:00-08:00".parse().unwrap();
        let admits = |since: &str, until: &str| {
            let window = Window { since: since.parse().ok(), until: until.parse().ok() };
            assert!(!window.admits(None));
            window.admits(Some(late)) && window.micros().contains(&late.instant().as_microsecond())
        };
        assert!(admits("2026-03-05", "2026-03-05") && admits("2026-03-06T07:30:00Z", "2026-03-06T07:30:00Z"));
        assert!(!admits("2026-03-06", "") && !admits("", "2026-03-04") && !admits("", "2026-03-06T07:29:59Z"));
    }

    #[test]
    fn a_time_needs_its_offset() {
        assert_eq!("2026-03-05T10:00".parse::<Moment>(), Err(MomentError));
    }
}
