use super::{Holding, Holds::*, Place::Index, holding};

pub const HOLDINGS: &[Holding] = &[
    holding(Index, "blocks", Derived),
    holding(Index, "segments", Derived),
    holding(Index, "postings", Derived),
    holding(Index, "schema_versions", NothingPersonal),
];
