//! One tier's settings.

mod address;

use std::{fmt, ops::RangeInclusive};

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, de::Error as _};

pub(crate) use self::address::Address;
use crate::SettingsError;

/// Where one tier's model is.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Endpoint {
    /// The server, such as `http://127.0.0.1:8080/v1`.
    pub url: String,
    /// The model's name there.
    #[serde(deserialize_with = "text")]
    pub model: String,
    /// The API key.
    #[schemars(with = "String")]
    pub key: Key,
    /// The server's dialect: `openai`, the default, or `anthropic`.
    #[schemars(with = "String")]
    pub api: Api,
    /// The seconds for one attempt, from connecting to the reply's last byte.
    pub timeout_s: f64,
    /// The most requests in flight at once.
    pub concurrency: usize,
    /// Attempts after the first.
    pub retries: u32,
    /// Added to a request's output limit once the model has been seen to think, since thinking counts against it.
    pub thinking_tokens: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::EnumString, strum::Display)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Api {
    #[default]
    OpenAi,
    Anthropic,
}

/// Empty for a server that wants none.
#[derive(Clone, Default, Deserialize)]
#[serde(transparent)]
pub struct Key(#[serde(deserialize_with = "text")] String);

impl Default for Endpoint {
    fn default() -> Self {
        Self {
            url: String::new(),
            model: String::new(),
            key: Key::default(),
            api: Api::default(),
            timeout_s: 60.0,
            concurrency: 4,
            retries: 2,
            thinking_tokens: 4096,
        }
    }
}

impl Endpoint {
    pub(crate) fn check(&self) -> Result<(), SettingsError> {
        for (setting, value) in [("url", &self.url), ("model", &self.model)] {
            if value.trim().is_empty() {
                return Err(SettingsError::new(setting, "is not set"));
            }
        }
        within("timeout_s", self.timeout_s, 0.001..=3600.0)?;
        within("concurrency", self.concurrency, 1..=1024)?;
        within("retries", self.retries, 0..=10)
    }
}

fn within<T>(setting: &'static str, value: T, range: RangeInclusive<T>) -> Result<(), SettingsError>
where
    T: PartialOrd + fmt::Display,
{
    let outside = || SettingsError::new(setting, format!("must be from {} to {}", range.start(), range.end()));
    range.contains(&value).then_some(()).ok_or_else(outside)
}

/// Without the URL, which may hold a password or a key.
impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Endpoint").field("model", &self.model).field("api", &self.api).finish_non_exhaustive()
    }
}

impl Key {
    /// Without the line end that comes along when a key is read from a file.
    pub(crate) fn reveal(&self) -> Option<&str> {
        Some(self.0.trim()).filter(|key| !key.is_empty())
    }
}

impl From<&str> for Key {
    fn from(key: &str) -> Self {
        Self(key.into())
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Key(..)")
    }
}

impl<'de> Deserialize<'de> for Api {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match text(deserializer)?.as_str() {
            "" => Ok(Self::default()),
            name => name.parse().map_err(|_| D::Error::custom("expected openai or anthropic")),
        }
    }
}

/// A key or a name may be written without its quotes. Unlike serde's own, these errors do not show the value.
fn text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected text; put it in double quotes")]
    enum Scalar {
        Text(String),
        Letter(char),
        Flag(bool),
        Natural(u64),
        Negative(i64),
        Fraction(f64),
    }
    Ok(match Scalar::deserialize(deserializer)? {
        Scalar::Text(text) => text.trim().to_owned(),
        Scalar::Letter(letter) => letter.to_string(),
        Scalar::Flag(flag) => flag.to_string(),
        Scalar::Natural(number) => number.to_string(),
        Scalar::Negative(number) => number.to_string(),
        Scalar::Fraction(number) => format!("{number:?}"),
    })
}

#[cfg(test)]
mod tests;
