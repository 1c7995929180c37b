//! Dates and times as people and programs write them. What a spelling leaves open is asked for, never guessed.

mod spelling;

use callmem_domain::{CallTime, DateOrder, ReadOptions};
use jiff::{
    Timestamp,
    civil::{Date, Time},
    tz::TimeZone,
};

pub(crate) use self::spelling::{SERIALS, time_of_day};
use crate::{FormatError, error::Problem};

/// A date and time, as far as its own spelling settles it.
#[derive(Clone, Debug)]
pub(crate) enum Stamp {
    /// A count since 1970, which says nothing of the caller's calendar.
    Instant(Timestamp),
    Written {
        day: Day,
        time: Time,
        place: Place,
    },
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Day {
    Sure(Date),
    /// Two numbers and a year. At least one reading is a date.
    Either {
        dmy: Option<Date>,
        mdy: Option<Date>,
        is_dotted: bool,
    },
}

#[derive(Clone, Debug)]
pub(crate) enum Place {
    Unsaid,
    Zone(TimeZone),
    /// Such as IST, which several zones use.
    Abbreviated(String),
}

/// When a call began, in any spelling that a file may use.
pub fn read_time(text: &str, options: &ReadOptions) -> Result<CallTime, FormatError> {
    settle(text, options).map_err(|problem| problem.of("started_at"))
}

pub(crate) fn settle(text: &str, options: &ReadOptions) -> Result<CallTime, Problem> {
    Stamp::parse(text).ok_or(Problem::NotTime)?.settle(options)
}

/// The options with any order of day and month that `dates`, which one program wrote, agree on.
pub(crate) fn informed_by(options: &ReadOptions, dates: impl IntoIterator<Item = impl AsRef<str>>) -> ReadOptions {
    let agreed = || {
        let mut orders = dates.into_iter().filter_map(|date| Stamp::parse(date.as_ref())?.order());
        orders.next().filter(|&first| orders.all(|order| order == first))
    };
    ReadOptions { date_order: options.date_order.or_else(agreed), timezone: options.timezone.clone() }
}

impl Stamp {
    pub fn settle(&self, options: &ReadOptions) -> Result<CallTime, Problem> {
        let (day, time, place) = match self {
            Self::Instant(instant) => return Ok(options.local(*instant)),
            Self::Written { day, time, place } => (day, time, place),
        };
        let local = day.settle(options.date_order)?.to_datetime(*time);
        let zone = match (place, &options.timezone) {
            (Place::Zone(zone), _) => zone,
            (_, Some(given)) => given.rules(),
            (_, None) => return Err(Problem::NoOffset),
        };
        let instant = zone.to_timestamp(local).map_err(|_| Problem::NotTime)?;
        let there = zone.to_offset_info(instant);
        match place {
            Place::Abbreviated(said) if said.len() > 2 && said != there.abbreviation() => Err(Problem::OtherZone),
            _ => Ok(CallTime::new(instant, there.offset())),
        }
    }

    /// Seconds since 1970, with whatever is open assumed. That is enough to time one stamp by another.
    pub fn roughly(&self, options: &ReadOptions) -> Option<f64> {
        let assumed = || {
            let Self::Written { day, time, place } = self else { return None };
            let day =
                [options.date_order, None, Some(DateOrder::Mdy)].into_iter().find_map(|it| day.settle(it).ok())?;
            let zone = if let Place::Zone(zone) = place { zone } else { &TimeZone::UTC };
            zone.to_timestamp(day.to_datetime(*time)).ok()
        };
        Some(self.settle(options).ok().map(CallTime::instant).or_else(assumed)?.as_duration().as_secs_f64())
    }

    /// The order of day and month, if only one gives a date.
    fn order(&self) -> Option<DateOrder> {
        match self {
            Self::Written { day: Day::Either { mdy: None, .. }, .. } => Some(DateOrder::Dmy),
            Self::Written { day: Day::Either { dmy: None, .. }, .. } => Some(DateOrder::Mdy),
            _ => None,
        }
    }
}

impl Day {
    fn settle(self, order: Option<DateOrder>) -> Result<Date, Problem> {
        let (dmy, mdy, is_dotted) = match self {
            Self::Sure(date) => return Ok(date),
            Self::Either { dmy, mdy, is_dotted } => (dmy, mdy, is_dotted),
        };
        match (order, dmy, mdy) {
            (Some(DateOrder::Dmy), date, _) | (Some(DateOrder::Mdy), _, date) => date.ok_or(Problem::OtherOrder),
            // Wherever dates have dots, the day comes first.
            (None, Some(dmy), Some(mdy)) if dmy != mdy && !is_dotted => Err(Problem::AmbiguousDate),
            (None, dmy, mdy) => dmy.or(mdy).ok_or(Problem::NotTime),
        }
    }
}
