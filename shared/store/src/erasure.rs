//! Erasures, from request to receipt, and the holds and retention around them.
//!
//! An erasure begins with one transaction, which lists what it covers as tombstones and deletes the rows that every
//! reader and worker goes by. Each store is then emptied of what the tombstones name.

mod bars;
mod burial;
mod counts;
mod holds;
mod reach;
mod requests;
mod retention;
mod rows;
mod tombstones;

pub use bars::{Arrival, Bar};
pub use counts::{Counts, Line};
pub use holds::Hold;
pub use reach::Reach;
pub use requests::Erasure;
pub use tombstones::{Kind, PAGE, Tombstone};
