//! Terms, passages and fusion; no I/O.

mod passages;
mod rank;
mod terms;

pub use passages::{Passage, passages};
pub use rank::{Ranked, rank};
pub use terms::{entry_terms, query_terms};
