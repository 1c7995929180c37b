//! The tenant's documents.

use crate::registry::Holding;

pub(crate) const HOLDINGS: &[Holding] = &[];
