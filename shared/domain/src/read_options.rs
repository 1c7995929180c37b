use std::{fmt, str::FromStr};

use jiff::{Timestamp, fmt::temporal::DateTimeParser, tz::TimeZone};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::CallTime;

/// What settles a time that is not written out in full.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ReadOptions {
    /// The zone of times that have no offset.
    pub timezone: Option<Zone>,
    /// How to read a date such as 03/05/2026.
    pub date_order: Option<DateOrder>,
}

impl ReadOptions {
    /// These options, with whatever they leave open taken from `fallback`.
    pub fn or(self, fallback: Self) -> Self {
        Self { timezone: self.timezone.or(fallback.timezone), date_order: self.date_order.or(fallback.date_order) }
    }

    /// A machine's time, on the caller's calendar if that is known.
    pub fn local(&self, instant: Timestamp) -> CallTime {
        match &self.timezone {
            Some(Zone { rules, .. }) => CallTime::new(instant, rules.to_offset(instant)),
            None => CallTime::utc(instant),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum DateOrder {
    /// The day comes first.
    Dmy,
    /// The month comes first.
    Mdy,
}

/// A time zone, such as `America/New_York` or `UTC`, or an offset, such as `-05:00`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub struct Zone {
    name: String,
    rules: TimeZone,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadOptionError {
    #[error("a time zone is a name such as America/New_York or UTC, or an offset such as -05:00")]
    Zone,
    #[error("a date order is dmy or mdy")]
    DateOrder,
}

impl Zone {
    pub fn rules(&self) -> &TimeZone {
        &self.rules
    }
}

impl FromStr for Zone {
    type Err = ReadOptionError;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let name = name.trim();
        let rules = DateTimeParser::new().parse_time_zone(if name == "Z" { "UTC" } else { name });
        // `UTC+2` parses too, as a POSIX rule that means two hours behind.
        let is_plain = |rules: &TimeZone| rules.iana_name().is_some() || name.starts_with(['+', '-']);
        Ok(Self { name: name.into(), rules: rules.ok().filter(is_plain).ok_or(ReadOptionError::Zone)? })
    }
}

impl FromStr for DateOrder {
    type Err = ReadOptionError;

    fn from_str(order: &str) -> Result<Self, Self::Err> {
        match order.trim().to_lowercase().as_str() {
            "dmy" => Ok(Self::Dmy),
            "mdy" => Ok(Self::Mdy),
            _ => Err(ReadOptionError::DateOrder),
        }
    }
}

impl fmt::Display for Zone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name.fmt(f)
    }
}

impl TryFrom<String> for Zone {
    type Error = ReadOptionError;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        name.parse()
    }
}

impl From<Zone> for String {
    fn from(zone: Zone) -> Self {
        zone.name
    }
}
