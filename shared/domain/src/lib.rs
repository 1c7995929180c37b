//! The vocabulary that every other crate shares. Nothing here does I/O.

mod access;
mod call_time;
mod citation;
mod conversation;
pub mod erasure;
mod foreign;
mod handover;
mod hints;
mod ids;
mod llm;
mod notice;
mod read_options;
mod record;
mod record_type;
mod rendition;
mod review;
mod stance;
mod task;
mod text;
mod transcript;
mod trial;
mod work;

pub use access::{Action, AuditOutcome, Deed, Scope};
pub use call_time::{CallTime, CallTimeError};
pub use citation::Citation;
pub use conversation::*;
pub use foreign::{languages_of, without_foreign};
pub use handover::{Cause, Handover, Measure, Tally};
pub use hints::{AgentNames, AudioChannel, Glossary, HintError, Hints, Terms};
pub use ids::{
    AssetId, ConversationKey, CustomerKey, DatasetId, ErasureId, EventId, Fingerprint, IdError, IdentifierKey,
    StagingId, Tenant, WebhookId,
};
pub use llm::{Cost, Gap, LlmCall, LlmTier, estimate_tokens, object_schema};
pub use notice::{EventType, Notice};
pub use read_options::{DateOrder, ReadOptionError, ReadOptions, Zone};
pub use record::{Candidate, Field, Record, Span, Tier, Topic};
pub use record_type::{BuiltIn, NameError, RecordType, TaskName};
pub use rendition::Rendition;
pub use review::Review;
pub use stance::*;
pub use task::{Example, MOST_TASKS, Task, TaskError, TaskField};
pub use text::{MaskedText, first_cut, slice_chars};
pub use transcript::{Details, Identifiers, Languages, MaskedTurn, Metadata, Role, Transcript, Turn};
pub use trial::{Agreement, Trial};
pub use work::{Goal, Revision, Stage, Work};
