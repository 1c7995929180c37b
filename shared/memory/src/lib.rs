//! The fold from records to facts and commitments. Nothing here does I/O.

mod claim;
mod commitment;
mod fact;
mod firewall;

pub use claim::{Claim, Key, Label};
pub use commitment::{Commitment, CommitmentStatus};
pub use fact::{Fact, FactStatus};
pub use firewall::claims;
