//! What is indexed, how a question is read, and how what is found is ranked. Nothing here does I/O.

mod drafts;
mod hop;
mod moment;
mod numbering;
mod passages;
mod question;
mod rank;
mod route;
mod tags;
mod terms;

pub use drafts::{Draft, Drafter, fact_line};
pub use hop::Hop;
pub use moment::{Moment, MomentError, Window};
pub use numbering::{numbers_of_turns, ordinal_of, turn_of};
pub use question::Question;
pub use rank::{Ranked, merge, rank, shown_score};
pub use route::{Place, route};
pub use tags::{MAX_METADATA_PAIRS, Tag, metadata_pairs};
