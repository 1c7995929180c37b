use std::{fmt, str::FromStr};

use jiff::{
    Timestamp,
    civil::{Date, DateTime},
    fmt::temporal::Pieces,
    tz::Offset,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// An instant with the offset it was given in, since "yesterday" is the caller's yesterday.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(extend("format" = "date-time"))]
pub struct CallTime {
    instant: Timestamp,
    offset: Offset,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CallTimeError {
    #[error("not a time like 2026-03-05T10:00:00-05:00")]
    Malformed,
    #[error("the time has no UTC offset; end it with Z or an offset such as -05:00")]
    NoOffset,
}

impl CallTime {
    pub fn new(instant: Timestamp, offset: Offset) -> Self {
        Self { instant, offset }
    }

    pub fn utc(instant: Timestamp) -> Self {
        Self::new(instant, Offset::UTC)
    }

    pub fn instant(self) -> Timestamp {
        self.instant
    }

    pub fn offset(self) -> Offset {
        self.offset
    }

    /// What the caller's clock and calendar showed.
    pub fn local(self) -> DateTime {
        self.offset.to_datetime(self.instant)
    }

    /// The date on the caller's calendar.
    pub fn date(self) -> Date {
        self.local().date()
    }
}

impl FromStr for CallTime {
    type Err = CallTimeError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        let pieces = Pieces::parse(text).map_err(|_| CallTimeError::Malformed)?;
        let offset = pieces.to_numeric_offset().ok_or(CallTimeError::NoOffset)?;
        Ok(Self { instant: text.parse().map_err(|_| CallTimeError::Malformed)?, offset })
    }
}

impl fmt::Display for CallTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.offset == Offset::UTC {
            self.instant.fmt(f)
        } else {
            self.instant.display_with_offset(self.offset).fmt(f)
        }
    }
}

impl TryFrom<String> for CallTime {
    type Error = CallTimeError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<CallTime> for String {
    fn from(time: CallTime) -> Self {
        time.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_its_offset_and_its_own_calendar_day() {
        let time: CallTime = "2026-07-01T22:15:00-07:00".parse().unwrap();
        assert_eq!(time.to_string(), "2026-07-01T22:15:00-07:00");
        assert_eq!(time.date(), jiff::civil::date(2026, 7, 1));
    }

    #[test]
    fn refuses_to_guess_an_offset() {
        assert_eq!("2026-07-01T22:15:00".parse::<CallTime>(), Err(CallTimeError::NoOffset));
        assert_eq!("01/07/2026".parse::<CallTime>(), Err(CallTimeError::Malformed));
    }
}
