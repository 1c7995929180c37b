//! Months and years of one customer's calls.

use std::{fmt, ops::RangeInclusive, str::FromStr};

use callmem_domain::CallTime;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Sentence;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[derive(Serialize, Deserialize, JsonSchema, strum::Display, strum::EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Grain {
    #[default]
    Month,
    Year,
}

/// On the caller's own calendar. Written `2026-03`, `2026` or `undated`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub enum Period {
    Undated,
    Year(i16),
    Month(i16, i8),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PeriodSummary {
    pub period: Period,
    pub calls: u64,
    pub sentences: Vec<Sentence>,
}

impl Period {
    /// The month or year of a call.
    pub fn of(time: Option<CallTime>, by: Grain) -> Self {
        match (time.map(CallTime::date), by) {
            (Some(date), Grain::Month) if date.year() > 0 => Self::Month(date.year(), date.month()),
            (Some(date), Grain::Year) if date.year() > 0 => Self::Year(date.year()),
            _ => Self::Undated,
        }
    }

    /// The month or year of a month's number.
    pub fn numbered(month: i64, by: Grain) -> Self {
        match ((month / 100) as i16, by) {
            (0, _) => Self::Undated,
            (year, Grain::Month) => Self::Month(year, (month % 100) as i8),
            (year, Grain::Year) => Self::Year(year),
        }
    }

    /// The numbers of its months: March 2026 is 202603, and undated calls are in month 0.
    pub fn months(self) -> RangeInclusive<i64> {
        let number = |year, month| i64::from(year) * 100 + i64::from(month);
        match self {
            Self::Undated => 0..=0,
            Self::Year(year) => number(year, 1)..=number(year, 12),
            Self::Month(year, month) => number(year, month)..=number(year, month),
        }
    }

    pub fn grain(self) -> Grain {
        if matches!(self, Self::Year(_)) { Grain::Year } else { Grain::Month }
    }

    pub(crate) fn holds(self, time: Option<CallTime>) -> bool {
        Self::of(time, self.grain()) == self
    }

    /// "March 2026".
    pub fn title(self) -> String {
        match self {
            Self::Undated => "Undated".into(),
            Self::Year(year) => year.to_string(),
            Self::Month(year, month) => {
                jiff::civil::Date::new(year, month, 1).map_or(self.to_string(), |day| day.strftime("%B %Y").to_string())
            }
        }
    }
}

impl PeriodSummary {
    /// All of it as one paragraph, led by the period's name.
    pub fn text(&self) -> String {
        let sentences: Vec<&str> = self.sentences.iter().map(|sentence| sentence.text.as_str()).collect();
        format!("{}: {}", self.period.title(), sentences.join(" "))
    }
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Undated => write!(f, "undated"),
            Self::Year(year) => write!(f, "{year:04}"),
            Self::Month(year, month) => write!(f, "{year:04}-{month:02}"),
        }
    }
}

impl FromStr for Period {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(match text.split_once('-') {
            Some((year, month)) => Self::Month(year.parse()?, month.parse()?),
            None if text == "undated" => Self::Undated,
            None => Self::Year(text.parse()?),
        })
    }
}

impl TryFrom<String> for Period {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Period> for String {
    fn from(period: Period) -> Self {
        period.to_string()
    }
}
