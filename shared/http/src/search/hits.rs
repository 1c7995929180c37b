//! What a search gives.

use callmem_domain::{CallTime, Citation, Role, Span};
use callmem_memory::Fact;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Place;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Hits {
    /// Best first.
    pub hits: Vec<Hit>,
    /// Where they were taken from: as asked, or as the router chose.
    #[serde(rename = "in")]
    pub place: Place,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answer: Option<Answer>,
    /// The steps that an LLM should have taken and did not, and why.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[expect(clippy::large_enum_variant, reason = "a search gives few")]
pub enum Hit {
    Turn(TurnHit),
    Fact(FactHit),
    Summary(SummaryHit),
    Document(DocumentHit),
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct TurnHit {
    pub conversation: String,
    pub customer: String,
    pub started_at: Option<CallTime>,
    pub turn: usize,
    pub role: Role,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub speaker: Option<String>,
    /// Where `text` is in the turn, in code points: all of it, unless the turn is long.
    pub start: usize,
    pub end: usize,
    pub text: String,
    pub score: f32,
    pub start_s: Option<f64>,
    pub end_s: Option<f64>,
}

/// A current or disputed fact, and one place where it was said.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct FactHit {
    pub conversation: String,
    pub customer: String,
    pub started_at: Option<CallTime>,
    #[serde(flatten)]
    pub span: Span,
    /// The fact in a line: "billing address: 12 Mill Lane".
    pub text: String,
    pub score: f32,
    #[serde(flatten)]
    pub fact: Fact,
}

/// One sentence of the summary of a call, or of a customer's month or year.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SummaryHit {
    /// The call, or for a period the first call that the sentence cites.
    pub conversation: String,
    pub customer: String,
    pub started_at: Option<CallTime>,
    /// "2026-03" or "2026".
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub period: Option<String>,
    pub text: String,
    pub score: f32,
    pub citations: Vec<Citation>,
}

/// One section of a document.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct DocumentHit {
    pub document: String,
    pub section: usize,
    /// Outermost first.
    pub headings: Vec<String>,
    /// Where `text` is in the document's Markdown, in code points.
    pub start: usize,
    pub end: usize,
    pub text: String,
    pub score: f32,
}

/// What an LLM made of the hits.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename = "answer")]
#[schemars(rename = "Answer")]
pub struct Answer {
    /// False if memory does not hold the answer, which `text` then says.
    pub found: bool,
    pub text: String,
    /// The hits that it rests on, by their place in the list, from 0.
    pub hits: Vec<usize>,
    /// What those hits cite of calls.
    pub citations: Vec<Citation>,
    /// The documents among them.
    pub documents: Vec<String>,
}

impl Hit {
    pub fn text(&self) -> &str {
        match self {
            Self::Turn(TurnHit { text, .. })
            | Self::Fact(FactHit { text, .. })
            | Self::Summary(SummaryHit { text, .. })
            | Self::Document(DocumentHit { text, .. }) => text,
        }
    }

    /// Whose call it is from, and when that began. A document is from none.
    pub fn caller(&self) -> Option<(&str, Option<CallTime>)> {
        match self {
            Self::Turn(TurnHit { customer, started_at, .. })
            | Self::Fact(FactHit { customer, started_at, .. })
            | Self::Summary(SummaryHit { customer, started_at, .. }) => Some((customer, *started_at)),
            Self::Document(_) => None,
        }
    }

    pub fn score_mut(&mut self) -> &mut f32 {
        match self {
            Self::Turn(TurnHit { score, .. })
            | Self::Fact(FactHit { score, .. })
            | Self::Summary(SummaryHit { score, .. })
            | Self::Document(DocumentHit { score, .. }) => score,
        }
    }

    /// The words of calls that it rests on. A document has none.
    pub fn citations(&self) -> Vec<Citation> {
        let one = |conversation: &String, span| vec![Citation { conversation: conversation.clone(), span }];
        match self {
            Self::Turn(hit) => one(&hit.conversation, Span { turn: hit.turn, start: hit.start, end: hit.end }),
            Self::Fact(hit) => one(&hit.conversation, hit.span),
            Self::Summary(hit) => hit.citations.clone(),
            Self::Document(_) => Vec::new(),
        }
    }
}
