//! Labelled calls, and how records are scored against them: by `eval`, by the gate and in a shadow.

pub mod file;
mod labelled;
mod tally;

pub use labelled::Labelled;
pub use tally::{Matching, Tally};
