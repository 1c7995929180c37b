use callmem_domain::{Candidate, RecordType, Span, Stance};

/// What a pack made of a call.
#[derive(Debug, PartialEq)]
pub struct Reading {
    /// In span order.
    pub candidates: Vec<Candidate>,
}

impl Reading {
    /// How the detail at `span` was said, whoever found it. None if its type has no stance, or the pack reads none.
    pub fn stance(&self, _kind: RecordType, _span: Span) -> Option<Stance> {
        None
    }
}
