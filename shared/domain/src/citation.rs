use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Span;

/// The words that a statement rests on.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Citation {
    pub conversation: String,
    #[serde(flatten)]
    pub span: Span,
}
