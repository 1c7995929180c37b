//! The one list of everywhere that data is kept. A test fails for any table or blob prefix that is not here.

mod index;

/// The blob prefix of raw input.
pub const STAGING_PREFIX: &str = "staging";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Store,
    Keys,
    Index,
    Bus,
    Blobs,
}

/// The most telling thing that a holding has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    /// Unreadable once its key is destroyed.
    SealedText,
    WrappedKeys,
    /// Vectors and hashed terms, which cannot be sealed and so must be deleted.
    Derived,
    OpaqueIds,
    NothingPersonal,
}

/// A table or a blob prefix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Holding {
    pub place: Place,
    pub name: &'static str,
    pub holds: Holds,
}

pub(crate) const fn holding(place: Place, name: &'static str, holds: Holds) -> Holding {
    Holding { place, name, holds }
}

pub fn holdings() -> Vec<Holding> {
    [HOLDINGS, index::HOLDINGS, crate::memory::HOLDINGS, crate::summaries::HOLDINGS, crate::knowledge::HOLDINGS]
        .concat()
}

const HOLDINGS: &[Holding] = {
    use {Holds::*, Place::*};

    &[
        holding(Blobs, STAGING_PREFIX, SealedText),
        holding(Store, "customers", SealedText),
        holding(Store, "revisions", SealedText),
        holding(Store, "turn_pages", SealedText),
        holding(Store, "proposals", SealedText),
        holding(Store, "record_pages", SealedText),
        holding(Store, "errands", SealedText),
        holding(Store, "llm_calls", SealedText),
        holding(Store, "llm_call_sources", OpaqueIds),
        holding(Store, "llm_spend", NothingPersonal),
        holding(Store, "tallies", NothingPersonal),
        holding(Store, "conversations", OpaqueIds),
        holding(Store, "identifiers", OpaqueIds),
        holding(Store, "parts", OpaqueIds),
        holding(Store, "uploads", OpaqueIds),
        holding(Store, "schema_versions", NothingPersonal),
        holding(Keys, "data_keys", WrappedKeys),
        holding(Keys, "schema_versions", NothingPersonal),
        holding(Bus, "messages", OpaqueIds),
        holding(Bus, "dead_letters", OpaqueIds),
        holding(Bus, "schema_versions", NothingPersonal),
    ]
};
