//! Summaries that cite their spans, and the check that keeps them true. Nothing here does I/O.
//!
//! Everything is first said without an LLM, by quoting and counting. An LLM is only ever asked to reword that, and
//! what it writes is checked against it.

mod brief;
mod call;
mod context;
mod digest;
mod fidelity;
mod history;
mod period;
mod prompt;
mod sentence;
mod wording;

pub use brief::{Brief, Known, RECENT_CALLS, RecentCall};
pub use call::{ActionItem, CallSummary, Ending, Outcome, Talk};
pub use context::{Context, Piece, Source};
pub use digest::{Digest, Mark};
pub use fidelity::{Unfaithful, check_fidelity};
pub use history::{Activity, Draft, NARRATED_YEARS, Prose};
pub use period::{Grain, Period, PeriodSummary};
pub use prompt::Prompt;
pub use sentence::{Author, Sentence};
