use callmem_domain::{Citation, LlmTier};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What wrote a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Author {
    /// No LLM: it quotes, or it counts.
    Extractive,
    Small,
    Budget,
    Frontier,
}

impl From<LlmTier> for Author {
    fn from(tier: LlmTier) -> Self {
        match tier {
            LlmTier::Small => Self::Small,
            LlmTier::Budget => Self::Budget,
            LlmTier::Frontier => Self::Frontier,
        }
    }
}

/// A statement and the words that it rests on. Within one call, those are bare spans.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "SentenceWith{C}s")]
pub struct Sentence<C = Citation> {
    pub text: String,
    pub tier: Author,
    pub citations: Vec<C>,
}

impl<C: PartialEq> Sentence<C> {
    pub(crate) fn extractive(text: String, cited: impl IntoIterator<Item = C>) -> Self {
        Self::new(text, Author::Extractive, cited)
    }

    pub(crate) fn new(text: String, tier: Author, cited: impl IntoIterator<Item = C>) -> Self {
        let mut citations = Vec::new();
        for citation in cited {
            if !citations.contains(&citation) {
                citations.push(citation);
            }
        }
        Self { text, tier, citations }
    }
}
