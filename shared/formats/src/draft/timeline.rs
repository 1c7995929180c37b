//! From the times that a file gives to seconds since the call began.

use callmem_domain::{CallTime, ReadOptions};
use jiff::SignedDuration;

use super::{Span, turns::Piece};
use crate::{
    dates::{SERIALS, Stamp, time_of_day},
    details::is_blank,
    error::Problem,
};

const HOUR: f64 = 3600.0;
const DAY: f64 = 24.0 * HOUR;
/// Seconds past this, which is ten years, count from 1970 and not from the call's start.
const ABSOLUTE: f64 = 3e8;
/// Nobody takes this many seconds over a word, so bare numbers that say so are milliseconds.
const SLOWEST_WORD: f64 = 50.0;

#[derive(Default)]
pub(super) struct Timeline {
    /// The earliest date and time, and its seconds since 1970.
    first: Option<(f64, Stamp)>,
    /// The latest that was written as a clock, which may be a time of day.
    clock: Option<f64>,
    has_time_of_day: bool,
    /// Whether the numbers of no known unit were all whole, if there were any.
    are_whole: Option<bool>,
}

impl Timeline {
    pub fn seconds(&mut self, text: &str, unit: Option<f64>, options: &ReadOptions) -> Result<Option<f64>, Problem> {
        let text = text.trim();
        if is_blank(text) {
            return Ok(None);
        }
        // No call's first words come eight hours in, so such a number is a spreadsheet's date.
        let may_be_date = unit.is_none() && self.are_whole.is_none() && (self.first.is_some() || text.contains('.'));
        let is_offset =
            |count: &f64| count * unit.unwrap_or(1.0) < ABSOLUTE && !(may_be_date && SERIALS.contains(count));
        if let Some(count) = number(text).filter(is_offset) {
            if unit.is_none() {
                self.are_whole = Some(self.are_whole != Some(false) && count.fract() == 0.0);
            }
            return Ok(Some(count * unit.unwrap_or(1.0)));
        }
        if let Some(mut seconds) = clock(text).or_else(|| time_of_day(text).inspect(|_| self.has_time_of_day = true)) {
            if self.clock.is_some_and(|before| before - seconds > DAY / 2.0) {
                seconds += DAY;
            }
            self.clock = Some(seconds);
            return Ok(Some(seconds));
        }
        if let Some(seconds) = duration(text) {
            return Ok(Some(seconds));
        }
        let stamp = Stamp::parse(text).ok_or(Problem::NotOffset)?;
        let seconds = stamp.roughly(options).ok_or(Problem::NotOffset)?;
        if self.first.as_ref().is_none_or(|(first, _)| seconds < *first) {
            self.first = Some((seconds, stamp));
        }
        Ok(Some(seconds))
    }

    pub fn first_stamp(&self) -> Option<Stamp> {
        self.first.as_ref().map(|(_, stamp)| stamp.clone())
    }

    pub fn settle(&self, pieces: &mut [Piece], started_at: Option<CallTime>) {
        let times = || pieces.iter().flat_map(|piece| [piece.span.start, piece.span.end]).flatten();
        let (least, most) = (times().fold(f64::INFINITY, f64::min), times().fold(0.0, f64::max));
        let words = || pieces.iter().map(|piece| piece.text.len() / 5 + 1).sum::<usize>() as f64;
        let is_milliseconds = self.are_whole == Some(true) && most < ABSOLUTE && most - least > SLOWEST_WORD * words();
        let is_time_of_day = self.has_time_of_day || self.clock.is_some() && least >= HOUR;
        let first = self.first.as_ref().map(|(first, _)| *first);
        // One stamp on every turn dates the call, and times nothing.
        let is_untimed = first == Some(least) && least == most;
        let start = started_at.map(|time| time.instant().as_duration().as_secs_f64());
        let origin = first.map_or(0.0, |first| start.filter(|it| (0.0..HOUR).contains(&(first - it))).unwrap_or(first));
        let settle = |time: f64| match time {
            _ if time >= ABSOLUTE => time - origin,
            _ if is_time_of_day => time - least,
            _ if is_milliseconds => time / 1e3,
            _ => time,
        };
        for Piece { span, .. } in pieces {
            let [start, end] = [span.start, span.end]
                .map(|time| time.filter(|_| !is_untimed).map(|time| (settle(time).max(0.0) * 1e3).round() / 1e3));
            *span = Span { start, end };
        }
    }
}

/// Seconds into a call, written as a number or a clock.
pub(crate) fn offset(text: &str) -> Option<f64> {
    number(text).or_else(|| clock(text)).or_else(|| duration(text)).filter(|&seconds| seconds < ABSOLUTE)
}

/// Whether this is a time that no number in speech could be taken for.
pub(crate) fn is_time(text: &str) -> bool {
    text.contains(':') && (clock(text).or_else(|| time_of_day(text)).is_some() || Stamp::parse(text).is_some())
}

/// `1:02`, `00:01:02.500`, `00:01:02,500`.
pub(crate) fn clock(text: &str) -> Option<f64> {
    let (whole, seconds) = text.rsplit_once(':')?;
    let (hours, minutes) = whole.split_once(':').unwrap_or(("0", whole));
    let [hours, minutes] = [hours, minutes].map(|part| part.parse::<u16>().ok().map(f64::from));
    let seconds = number(seconds).filter(|&it| it < 61.0 && seconds.starts_with(|c: char| c.is_ascii_digit()));
    Some(hours? * HOUR + minutes? * 60.0 + seconds?)
}

/// With a decimal point or comma. Aligners put a first word a little before zero.
fn number(text: &str) -> Option<f64> {
    let count: f64 = text.parse().or_else(|_| text.replacen(',', ".", 1).parse()).ok()?;
    (-1.0..f64::INFINITY).contains(&count).then_some(count.max(0.0))
}

/// `1.5s`, `1m 30s`, `PT1M30S`.
fn duration(text: &str) -> Option<f64> {
    let length: SignedDuration = text.ends_with(char::is_alphabetic).then(|| text.parse().ok())??;
    Some(length.as_secs_f64()).filter(|seconds| (0.0..ABSOLUTE).contains(seconds))
}
