//! The one list of everywhere that data is kept. A test fails for any table or blob prefix that is not here.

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

pub const HOLDINGS: &[Holding] = {
    use {Holds::*, Place::*};

    const fn holding(place: Place, name: &'static str, holds: Holds) -> Holding {
        Holding { place, name, holds }
    }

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
        holding(Store, "entries", SealedText),
        holding(Store, "verdicts", SealedText),
        holding(Store, "rulings", SealedText),
        holding(Store, "mentions", Derived),
        holding(Store, "merges", OpaqueIds),
        holding(Store, "assignments", OpaqueIds),
        holding(Store, "call_summaries", SealedText),
        holding(Store, "digests", SealedText),
        holding(Store, "prose", SealedText),
        holding(Store, "marks", Derived),
        holding(Store, "mark_counts", Derived),
        holding(Store, "documents", OpaqueIds),
        holding(Store, "document_texts", SealedText),
        holding(Store, "document_sections", SealedText),
        holding(Store, "schema_versions", NothingPersonal),
        holding(Keys, "data_keys", WrappedKeys),
        holding(Keys, "schema_versions", NothingPersonal),
        holding(Index, "blocks", Derived),
        holding(Index, "segments", Derived),
        holding(Index, "postings", Derived),
        holding(Index, "schema_versions", NothingPersonal),
        holding(Bus, "messages", OpaqueIds),
        holding(Bus, "dead_letters", OpaqueIds),
        holding(Bus, "schema_versions", NothingPersonal),
    ]
};
