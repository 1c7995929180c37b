//! Months and years of one customer's calls.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::Sentence;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Grain {
    #[default]
    Month,
    Year,
}

/// On the caller's own calendar. Written `2026-03`, `2026` or `undated`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Period {
    Undated,
    Year(i16),
    Month(i16, i8),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PeriodSummary {
    pub period: Period,
    pub calls: u64,
    pub sentences: Vec<Sentence>,
}

impl Period {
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
