//! Which tier does what, what it is asked, and what is believed of its answer. Nothing here does I/O.
//!
//! A call is cut into chunks, and the unit of work is one task on one chunk. All the records of such a unit travel
//! together: to the writer if they are settled, and otherwise in an [`Errand`] to the next tier. Each step ends in a
//! [`Handover`](callmem_domain::Handover) that accounts for every unit it was given, so none can be lost.

mod align;
mod chunk;
mod custom;
mod errand;
pub mod frontier;
mod glossary;
mod question;
pub mod residue;
mod route;
mod snippet;

pub use errand::{Errand, Reading};
pub use route::{Encoded, Tiers, route};
