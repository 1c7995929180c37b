//! Summaries that cite their spans, and the check that keeps them true. Nothing here does I/O.

mod call;
mod fidelity;
mod period;
mod sentence;

pub use call::{ActionItem, CallSummary, Ending, Outcome, Talk};
pub use fidelity::{Unfaithful, check_fidelity};
pub use period::{Grain, Period, PeriodSummary};
pub use sentence::{Author, Sentence};
