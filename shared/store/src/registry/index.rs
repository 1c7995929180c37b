use super::{Holding, Holds::*, Place::Index, holding};

pub const HOLDINGS: &[Holding] = &[
    holding(Index, "entries", Derived),
    holding(Index, "postings", Derived),
    holding(Index, "postings_data", Derived),
    holding(Index, "postings_idx", Derived),
    holding(Index, "postings_docsize", Derived),
    holding(Index, "postings_config", NothingPersonal),
    holding(Index, "schema_versions", NothingPersonal),
];
