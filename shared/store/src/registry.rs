//! The one list of everywhere that data is kept. A test fails for any table or blob prefix that is not here.
//!
//! Of the index and the bus it names the embedded tables. Whatever another adapter keeps is reached through its port.

/// The blob prefix of raw input.
pub const STAGING_PREFIX: &str = "staging";
/// The blob prefix of kept sound.
pub const AUDIO_PREFIX: &str = "audio";
/// The blob prefix of tenants' packs.
pub const PACKS_PREFIX: &str = "packs";
/// The tables whose `staging` column names keys and blobs of their `conversation`.
pub(crate) const NAMING_STAGING: &[&str] = &["revisions", "live_calls", "recordings"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Store,
    Keys,
    Index,
    Bus,
    Blobs,
    Audit,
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

/// Which erasures remove a holding's rows, and the name that their receipts count them under.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goes {
    /// In the store, by its `conversation` column.
    WithConversation(&'static str),
    /// With any of its sources, which another table lists by these columns. It stands before that table.
    WithSource(&'static str, Sources),
    /// By its `customer` column.
    WithCustomer(&'static str),
    /// By its `document` column, and only with the tenant.
    WithDocument(&'static str),
    WithTenant(&'static str),
    /// It is the record of an erasure, or a setting.
    Never,
}

impl Goes {
    pub fn counted_as(self) -> Option<&'static str> {
        use Goes::*;
        match self {
            WithConversation(name)
            | WithSource(name, _)
            | WithCustomer(name)
            | WithDocument(name)
            | WithTenant(name) => Some(name),
            Never => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sources {
    pub table: &'static str,
    pub columns: &'static str,
}

const OF_LLM_CALLS: Sources = Sources { table: "llm_call_sources", columns: "id" };
const OF_PROSE: Sources = Sources { table: "prose_sources", columns: "customer, subject" };

/// A table or a blob prefix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Holding {
    pub place: Place,
    pub name: &'static str,
    pub holds: Holds,
    pub goes: Goes,
}

pub const HOLDINGS: &[Holding] = {
    use {Goes::*, Holds::*, Place::*};

    const fn holding(place: Place, name: &'static str, holds: Holds, goes: Goes) -> Holding {
        Holding { place, name, holds, goes }
    }

    &[
        holding(Blobs, STAGING_PREFIX, SealedText, WithConversation("staging")),
        holding(Blobs, AUDIO_PREFIX, SealedText, WithConversation("audio")),
        holding(Store, "recordings", OpaqueIds, WithConversation("audio")),
        holding(Store, "customers", SealedText, WithCustomer("customers")),
        holding(Store, "merges", OpaqueIds, WithCustomer("customers")),
        holding(Store, "conversations", OpaqueIds, WithConversation("details")),
        holding(Store, "revisions", SealedText, WithConversation("details")),
        holding(Store, "assignments", OpaqueIds, WithConversation("details")),
        holding(Store, "outcomes", OpaqueIds, WithConversation("details")),
        holding(Store, "live_calls", OpaqueIds, WithConversation("staging")),
        holding(Store, "live_turns", SealedText, WithConversation("staging")),
        holding(Store, "turn_pages", SealedText, WithConversation("turns")),
        holding(Store, "proposals", SealedText, WithConversation("records")),
        holding(Store, "record_pages", SealedText, WithConversation("records")),
        holding(Store, "reviews", SealedText, WithConversation("records")),
        holding(Store, "errands", SealedText, WithConversation("records")),
        holding(Store, "llm_calls", SealedText, WithSource("llm_logs", OF_LLM_CALLS)),
        holding(Store, "llm_call_sources", OpaqueIds, WithSource("llm_logs", OF_LLM_CALLS)),
        holding(Store, "llm_spend", NothingPersonal, WithTenant("spend")),
        holding(Store, "tallies", NothingPersonal, WithTenant("spend")),
        holding(Store, "tasks", SealedText, WithTenant("tasks")),
        holding(Store, "dataset_sources", OpaqueIds, WithConversation("lineage")),
        // It outlasts its sources, to show that they have gone.
        holding(Store, "datasets", NothingPersonal, Never),
        holding(Store, "parts", OpaqueIds, WithConversation("work")),
        // An upload is nobody's until a revision claims it, and is shredded if none does.
        holding(Store, "uploads", OpaqueIds, Never),
        holding(Store, "entries", SealedText, WithConversation("facts")),
        holding(Store, "verdicts", SealedText, WithConversation("facts")),
        holding(Store, "rulings", SealedText, WithCustomer("facts")),
        holding(Store, "identifiers", OpaqueIds, WithConversation("links")),
        holding(Store, "mentions", Derived, WithConversation("links")),
        holding(Store, "call_summaries", SealedText, WithConversation("summaries")),
        holding(Store, "digests", SealedText, WithConversation("summaries")),
        holding(Store, "marks", Derived, WithConversation("summaries")),
        holding(Store, "mark_counts", Derived, WithCustomer("summaries")),
        holding(Store, "day_counts", NothingPersonal, WithTenant("summaries")),
        holding(Store, "prose", SealedText, WithSource("briefs", OF_PROSE)),
        holding(Store, "prose_sources", OpaqueIds, WithSource("briefs", OF_PROSE)),
        holding(Store, "origins", SealedText, WithConversation("details")),
        holding(Store, "imported", OpaqueIds, WithConversation("details")),
        holding(Store, "fingerprints", OpaqueIds, WithConversation("details")),
        holding(Store, "hold_reasons", SealedText, WithCustomer("customers")),
        holding(Store, "holds", OpaqueIds, Never),
        holding(Store, "erasures", OpaqueIds, Never),
        holding(Store, "tombstones", OpaqueIds, Never),
        holding(Store, "erasure_counts", NothingPersonal, Never),
        holding(Store, "retention", NothingPersonal, Never),
        holding(Store, "deliveries", OpaqueIds, WithConversation("webhooks")),
        holding(Store, "events", OpaqueIds, WithConversation("webhooks")),
        holding(Store, "reminders", OpaqueIds, WithConversation("webhooks")),
        holding(Store, "webhooks", NothingPersonal, Never),
        holding(Store, "public_topics", NothingPersonal, Never),
        // Its rows keep a revision's number from being used twice.
        holding(Store, "documents", OpaqueIds, Never),
        holding(Store, "document_texts", SealedText, WithDocument("documents")),
        holding(Store, "document_sections", SealedText, WithDocument("documents")),
        holding(Blobs, PACKS_PREFIX, SealedText, WithTenant("packs")),
        holding(Store, "assets", NothingPersonal, WithTenant("packs")),
        holding(Store, "gate_results", NothingPersonal, WithTenant("packs")),
        holding(Store, "duties", NothingPersonal, WithTenant("packs")),
        holding(Store, "reference_calls", SealedText, WithConversation("reference_calls")),
        holding(Store, "comparisons", SealedText, WithConversation("records")),
        // Whoever erases a tenant needs their key to fetch the receipt.
        holding(Store, "api_keys", SealedText, Never),
        holding(Store, "sessions", SealedText, Never),
        holding(Store, "rebuilds", OpaqueIds, Never),
        holding(Store, "restores", NothingPersonal, Never),
        holding(Store, "schema_versions", NothingPersonal, Never),
        holding(Audit, "audit_entries", OpaqueIds, Never),
        holding(Audit, "audit_heads", NothingPersonal, Never),
        holding(Audit, "schema_versions", NothingPersonal, Never),
        holding(Keys, "data_keys", WrappedKeys, WithConversation("keys")),
        holding(Keys, "master_keys", NothingPersonal, Never),
        holding(Keys, "schema_versions", NothingPersonal, Never),
        holding(Index, "blocks", Derived, WithConversation("index")),
        holding(Index, "segments", Derived, WithConversation("index")),
        holding(Index, "postings", Derived, WithConversation("index")),
        holding(Index, "schema_versions", NothingPersonal, Never),
        // A message whose part has gone is dropped when it is delivered.
        holding(Bus, "messages", OpaqueIds, Never),
        holding(Bus, "dead_letters", OpaqueIds, WithConversation("dead_letters")),
        holding(Bus, "schema_versions", NothingPersonal, Never),
    ]
};
