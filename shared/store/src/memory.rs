//! What calls say of their customers.

use crate::registry::Holding;

pub(crate) const HOLDINGS: &[Holding] = &[];

/// The tables whose rows go when their revision is replaced.
pub(crate) const OF_REVISIONS: &[&str] = &[];
