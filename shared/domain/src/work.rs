use strum::{Display, EnumString, IntoStaticStr, VariantArray};

use crate::{ConversationKey, Tenant};

/// A step of the pipeline, named for the event that starts it. The name is also its subject on the bus, but
/// for the parts of live calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, IntoStaticStr, VariantArray)]
pub enum Stage {
    /// Cut a recording into pieces.
    #[strum(serialize = "audio.received")]
    Split,
    /// Hear one piece.
    #[strum(serialize = "piece.ready")]
    Transcribe,
    /// Join what was heard into turns.
    #[strum(serialize = "pieces.heard")]
    Assemble,
    /// Open a revision of a live call, with the turns that it has so far.
    #[strum(serialize = "turns.appended")]
    Advance,
    /// Mask the turns and point at spans.
    #[strum(serialize = "transcript.ready")]
    Extract,
    /// Ask the budget tier about one batch of doubts.
    #[strum(serialize = "residue.ready")]
    Residue,
    /// Have the frontier redo some tasks on one chunk.
    #[strum(serialize = "fallback.needed")]
    Fallback,
    /// Store the records that pass the firewall.
    #[strum(serialize = "records.ready")]
    Write,
    /// Draw from the records what they say of the customer.
    #[strum(serialize = "records.settled")]
    Fold,
    /// Make one page of turns searchable.
    #[strum(serialize = "memory.changed")]
    Index,
    /// Keep a copy of the recording, with its secrets silenced.
    #[strum(serialize = "recording.wanted")]
    Keep,
    /// Destroy the raw input, now that its masked form is stored.
    #[strum(serialize = "staging.spent")]
    Shred,
    /// Remove what is left of the revisions that this one replaced.
    #[strum(serialize = "revision.replaced")]
    Retire,
    /// Sum up the call.
    #[strum(serialize = "summary.wanted")]
    Summarize,
    /// Make the call's summary searchable.
    #[strum(serialize = "summary.ready")]
    IndexSummary,
    /// Bring the customer's period summaries and narrative up to date.
    #[strum(serialize = "customer.changed")]
    Reflect,
    /// Ask an LLM to settle a clash of facts.
    #[strum(serialize = "facts.disputed")]
    Judge,
    /// Let the verdicts count that are about what was really said.
    #[strum(serialize = "verdicts.ready")]
    Settle,
    /// Compare the call's records with what the candidate packs find.
    #[strum(serialize = "shadow.sampled")]
    Shadow,
    /// Compare them with what the frontier finds, where a promoted pack did the work.
    #[strum(serialize = "drift.sampled")]
    Drift,
    /// Destroy an erasure's keys.
    #[strum(serialize = "tombstone.keys")]
    EraseKeys,
    /// Delete an erasure's rows.
    #[strum(serialize = "tombstone.store")]
    EraseStore,
    /// Delete an erasure's vectors and terms.
    #[strum(serialize = "tombstone.index")]
    EraseIndex,
    /// Delete an erasure's staged input and sound.
    #[strum(serialize = "tombstone.blobs")]
    EraseBlobs,
    /// Delete an erasure's dead letters.
    #[strum(serialize = "tombstone.bus")]
    EraseBus,
}

impl Stage {
    /// An erasure's work: a lane for each store, so that one that is down holds up no other.
    pub const TOMBSTONES: [Self; 5] =
        [Self::EraseKeys, Self::EraseStore, Self::EraseIndex, Self::EraseBlobs, Self::EraseBus];

    /// It is tried until it is done.
    pub fn is_tombstone(self) -> bool {
        Self::TOMBSTONES.contains(&self)
    }

    /// Where the parts of live calls go, if they have this stage, so that they wait behind no backlog.
    pub fn live_subject(self) -> Option<String> {
        use Stage::*;
        let has_lane = matches!(self, Extract | Residue | Fallback | Write | Fold | Index | Shred | Retire);
        has_lane.then(|| format!("live.{self}"))
    }

    /// Every subject that carries this stage's parts.
    pub fn subjects(self) -> impl Iterator<Item = String> {
        [self.to_string()].into_iter().chain(self.live_subject())
    }

    /// Background work. It gives way to the rest, and a conversation is complete without it.
    pub fn is_background(self) -> bool {
        matches!(self, Self::Summarize | Self::IndexSummary | Self::Reflect | Self::Judge | Self::Settle)
            || self.is_trial()
    }

    /// Background work that changes nothing of its conversation, so that nobody waits for it.
    pub fn is_trial(self) -> bool {
        matches!(self, Self::Shadow | Self::Drift)
    }
}

/// One version of a conversation. Replacing a conversation opens the next, counting from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Revision {
    pub conversation: ConversationKey,
    pub number: u32,
}

/// One part of one stage for one revision: all that an event says.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Work {
    pub tenant: Tenant,
    pub revision: Revision,
    pub stage: Stage,
    pub part: u32,
}

/// How far a pipeline takes its calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// Unmasked turns, which stay in staging. For scratch stores only.
    Transcript,
    /// Masked turns and their records.
    Records,
    /// Those, and the index.
    Memory,
}
