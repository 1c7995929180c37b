use super::{Holding, Holds::*, Place::Index, holding};

pub const HOLDINGS: &[Holding] =
    &[holding(Index, "entries", Derived), holding(Index, "schema_versions", NothingPersonal)];
