//! The fold from records to facts and commitments. Nothing here does I/O.
//!
//! Each conversation is read once, on its own, into [`Entry`]s. What is known of a customer is a function of their
//! entries, in any order, so late arrival, merging and erasure need nothing of their own.

mod claim;
mod commitment;
mod entry;
mod fact;
mod facts;
mod firewall;
mod form;
mod mention;
mod ruling;
#[cfg(test)]
mod testing;
mod words;

pub use claim::{Claim, Key, Label, is_a_need};
pub use commitment::{Commitment, CommitmentStatus, DAYS_TO_LAPSE, Remark, commitments, still_owed};
pub use entry::{Entry, Mark, Shelf, Statement, Subject, entries};
pub use fact::{Fact, FactStatus};
pub use facts::{Dispute, Facts};
pub use firewall::{claims, correction};
pub use mention::{Mention, mentions};
pub use ruling::{Outcome, Ruling, Target, Verdict};

/// What is on file about one customer.
#[derive(Clone, Debug, Default)]
pub struct Dossier {
    pub entries: Vec<Entry>,
    pub rulings: Vec<Ruling>,
    pub verdicts: Vec<Verdict>,
}
