use std::{borrow::Cow, str::FromStr};

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};

/// What the sender knows of who is speaking, and of what may be said.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Hints {
    /// The channel that the agent is on. It outranks any roles in the file.
    pub agent_channel: Option<AudioChannel>,
    /// The agents' names or speaker labels. They outrank any roles in the file.
    pub agent_name: Option<AgentNames>,
    /// Names and terms to listen for in a recording, in place of the setting `speech.vocabulary`.
    pub vocabulary: Option<Glossary>,
}

impl Hints {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// What one field of a form says, unless no hint has that name.
    pub fn from_field(name: &str, value: &str) -> Option<Result<Self, HintError>> {
        let (value, none) = (Some(value).filter(|value| !value.trim().is_empty()), Self::default());
        Some(match &*name.to_lowercase().replace('-', "_") {
            "agent_channel" => value.map(str::parse).transpose().map(|agent_channel| Self { agent_channel, ..none }),
            "agent_name" => value.map(str::parse).transpose().map(|agent_name| Self { agent_name, ..none }),
            "vocabulary" => value.map(str::parse).transpose().map(|vocabulary| Self { vocabulary, ..none }),
            _ => return None,
        })
    }

    /// These hints, with whatever they leave open taken from `fallback`.
    pub fn or(self, fallback: Self) -> Self {
        Self {
            agent_channel: self.agent_channel.or(fallback.agent_channel),
            agent_name: self.agent_name.or(fallback.agent_name),
            vocabulary: self.vocabulary.or(fallback.vocabulary),
        }
    }
}

/// Enough for a roster.
pub type AgentNames = Terms<20_000>;
/// Enough to fill the recogniser's prompt.
pub type Glossary = Terms<400>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum HintError {
    #[error("a channel is 1 or left, or 2 or right")]
    Channel,
    #[error("the list is longer than {0} bytes")]
    TooLong(usize),
}

/// 1 is left, and 2 is right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Written", into = "u8")]
pub struct AudioChannel(u8);

/// Names or phrases: a list, or one text with commas between them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Written")]
pub struct Terms<const MAX_BYTES: usize>(Vec<String>);

/// A form or a query has only text, where JSON and TOML have more.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a text, a number or a list of texts")]
enum Written {
    Text(String),
    Number(u64),
    List(Vec<String>),
}

impl Written {
    fn parse<T: FromStr>(self) -> Result<T, T::Err> {
        match self {
            Self::Text(text) => text.parse(),
            Self::Number(number) => number.to_string().parse(),
            Self::List(texts) => texts.join(",").parse(),
        }
    }
}

impl AudioChannel {
    /// The speaker of a turn on this channel.
    pub fn label(number: u8) -> String {
        format!("channel {number}")
    }
}

impl FromStr for AudioChannel {
    type Err = HintError;

    fn from_str(name: &str) -> Result<Self, HintError> {
        match name.trim().to_lowercase().as_str() {
            "1" | "left" => Ok(Self(1)),
            "2" | "right" => Ok(Self(2)),
            _ => Err(HintError::Channel),
        }
    }
}

impl TryFrom<Written> for AudioChannel {
    type Error = HintError;

    fn try_from(written: Written) -> Result<Self, HintError> {
        written.parse()
    }
}

impl From<AudioChannel> for u8 {
    fn from(channel: AudioChannel) -> Self {
        channel.0
    }
}

impl JsonSchema for AudioChannel {
    fn schema_name() -> Cow<'static, str> {
        "AudioChannel".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        schemars::json_schema!({ "type": "integer", "enum": [1, 2], "description": "1 is left, and 2 is right." })
    }
}

impl<const MAX_BYTES: usize> Terms<MAX_BYTES> {
    pub fn as_slice(&self) -> &[String] {
        &self.0
    }
}

impl<const MAX_BYTES: usize> FromStr for Terms<MAX_BYTES> {
    type Err = HintError;

    fn from_str(list: &str) -> Result<Self, HintError> {
        let terms = list.split([',', '\n']).map(str::trim).filter(|term| !term.is_empty());
        let terms: Vec<String> = terms.map(String::from).collect();
        if terms.join(",").len() > MAX_BYTES { Err(HintError::TooLong(MAX_BYTES)) } else { Ok(Self(terms)) }
    }
}

impl<const MAX_BYTES: usize> TryFrom<Written> for Terms<MAX_BYTES> {
    type Error = HintError;

    fn try_from(written: Written) -> Result<Self, HintError> {
        written.parse()
    }
}

impl<const MAX_BYTES: usize> JsonSchema for Terms<MAX_BYTES> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Terms".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        schemars::json_schema!({ "type": ["array", "string"], "items": { "type": "string" }, "maxLength": MAX_BYTES })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json, to_value};

    use super::*;

    #[test]
    fn hints_are_read_as_texts_or_as_json_and_written_in_one_way() {
        let plain = json!({ "agent_channel": 2, "agent_name": ["Ann Lee", "Bo"], "vocabulary": null });
        for given in [plain.clone(), json!({ "agent_channel": "Right", "agent_name": " Ann Lee, Bo," })] {
            assert_eq!(to_value(from_value::<Hints>(given).unwrap()).unwrap(), plain);
        }
        let refusal = |given| from_value::<Hints>(given).unwrap_err().to_string();
        assert!(refusal(json!({ "agent_channel": 0 })).contains("1 or left"));
        assert!(refusal(json!({ "vocabulary": "word,".repeat(100) })).contains("longer than 400 bytes"));
    }
}
