//! What LLMs are called, what they cost, and what is left when they fail.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

use crate::RecordType;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Serialize, Deserialize, JsonSchema, Display, EnumString, IntoStaticStr, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum LlmTier {
    /// Short grounded fields.
    Small,
    /// What the encoder was in doubt of.
    Budget,
    /// Fallback, judgement and long prose.
    Frontier,
}

/// Work that no tier could do.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Gap {
    pub turns: Vec<usize>,
    pub tasks: Vec<RecordType>,
    pub reason: String,
    /// What the turns are in, if that is the reason. No retry mends such a gap.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
}

/// What was spent on LLMs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Cost {
    pub llm_calls: u64,
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub usd: f64,
}

/// The figures of one call to an LLM.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LlmCall {
    pub at: Timestamp,
    pub tier: LlmTier,
    pub task: String,
    pub model: String,
    /// `answered`, `from_log`, or what went wrong.
    pub outcome: String,
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub latency_ms: u64,
    pub usd: f64,
}

impl LlmCall {
    pub const ANSWERED: &str = "answered";
    /// A replay took the answer from an earlier call, whose figures these are.
    pub const FROM_LOG: &str = "from_log";

    pub fn cost(&self) -> Cost {
        Cost { llm_calls: 1, input_tokens: self.input_tokens, output_tokens: self.output_tokens, usd: self.usd }
    }
}

impl std::iter::Sum for Cost {
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        let mut total = Self::default();
        costs.for_each(|cost| total += cost);
        total
    }
}

impl std::ops::AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.llm_calls += other.llm_calls;
        self.input_tokens += other.input_tokens;
        self.output_tokens += other.output_tokens;
        // To the billionth, as it is stored, so that sums print as people expect.
        self.usd = ((self.usd + other.usd) * 1e9).round() / 1e9;
    }
}

/// The JSON Schema of an object that has all of these properties and no others, as structured output demands.
pub fn object_schema(properties: Value) -> Value {
    let required = Vec::from_iter(properties.as_object().into_iter().flat_map(|properties| properties.keys()));
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

/// About how many tokens an LLM makes of `text`, for budgets that must be kept without its tokenizer.
pub fn estimate_tokens(text: &str) -> usize {
    #[derive(PartialEq)]
    enum Class {
        Letter,
        Digit,
        Mark,
        Space,
        Foreign,
    }
    let class = |byte: &u8| match byte {
        _ if byte.is_ascii_alphabetic() => Class::Letter,
        _ if byte.is_ascii_digit() => Class::Digit,
        b' ' => Class::Space,
        _ if byte.is_ascii() => Class::Mark,
        _ => Class::Foreign,
    };
    let tokens = |run: &[u8]| match class(&run[0]) {
        Class::Letter => run.len().div_ceil(8),
        // One space goes with the word after it.
        Class::Space => (run.len() - 1).div_ceil(8),
        Class::Digit | Class::Mark | Class::Foreign => run.len().div_ceil(2),
    };
    text.as_bytes().chunk_by(|a, b| class(a) == class(b)).map(tokens).sum()
}
