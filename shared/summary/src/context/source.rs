use callmem_domain::Citation;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a piece of context rests on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Source {
    Call(Citation),
    Document { document: String, section: usize, start: usize, end: usize },
}

impl Source {
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Call(a), Self::Call(b)) if a.conversation == b.conversation && a.span.overlaps(b.span))
    }

    pub(super) fn holds(&self, other: &Self) -> bool {
        let (Self::Call(outer), Self::Call(inner)) = (self, other) else { return self == other };
        self.overlaps(other) && outer.span.start <= inner.span.start && inner.span.end <= outer.span.end
    }
}
