//! How each store counts and deletes what a page of tombstones names.

use std::collections::{BTreeMap, HashMap};

use callmem_domain::{AssetId, ConversationKey, CustomerKey, Stage, StagingId, Tenant, Work};
use callmem_index::Selection;
use callmem_runtime::{Failure, Ports};
use callmem_store::{
    KeyName, StoreError,
    erasure::{Counts, Kind, Tombstone},
    registry::{AUDIO_PREFIX, HOLDINGS, PACKS_PREFIX, Place, STAGING_PREFIX},
};
use futures::future::try_join_all;

const BLOBS_AT_ONCE: usize = 16;
const ALL_DEAD_LETTERS: usize = u32::MAX as usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Store {
    Keys,
    Rows,
    Index,
    Blobs,
    Bus,
}

impl Store {
    /// In the order of [`Stage::TOMBSTONES`].
    pub const ALL: [Self; 5] = [Self::Keys, Self::Rows, Self::Index, Self::Blobs, Self::Bus];
    /// The tombstones that name something to delete.
    pub const KINDS: [Kind; 7] =
        [Kind::Customer, Kind::Conversation, Kind::Document, Kind::Staging, Kind::Audio, Kind::LlmCall, Kind::Asset];

    pub fn of(stage: Stage) -> Self {
        Self::ALL[Stage::TOMBSTONES.iter().position(|&it| it == stage).expect("it is a tombstone's stage")]
    }

    /// A count of none under each name that it reports.
    pub fn nothing(self) -> Counts {
        let place = match self {
            Self::Keys => Place::Keys,
            Self::Rows => Place::Store,
            Self::Index => Place::Index,
            Self::Blobs => Place::Blobs,
            Self::Bus => Place::Bus,
        };
        let names = HOLDINGS.iter().filter(|it| it.place == place).filter_map(|it| it.goes.counted_as());
        names.map(|name| (name, 0)).collect()
    }

    pub async fn count(
        self,
        ports: &Ports,
        tenant: &Tenant,
        kind: Kind,
        page: &[Tombstone],
    ) -> Result<Counts, Failure> {
        let mut counts = Counts::default();
        match self {
            Self::Keys => counts.add("keys", ports.keys.count(tenant, &keys(kind, page)).await?),
            Self::Rows => counts = ports.store.read(tenant).await?.count_rows(kind, page).await?,
            Self::Index => {
                for (through, conversations) in &by_revision(kind, page) {
                    let selection = Selection::Erased { conversations, through: *through };
                    counts.add("index", ports.index.count(tenant, selection).await?);
                }
            }
            Self::Blobs => {
                for prefixes in prefixes(kind, page).chunks(BLOBS_AT_ONCE) {
                    let each =
                        try_join_all(prefixes.iter().map(|(_, prefix)| ports.blobs.count(tenant, prefix))).await?;
                    counts.extend(prefixes.iter().map(|&(top, _)| top).zip(each));
                }
            }
            Self::Bus => counts.add("dead_letters", dead_letters(ports, tenant, kind, page).await?.len() as u64),
        }
        Ok(counts)
    }

    /// How many tombstones [`Self::remove`] is best given at once.
    pub fn removes_at_once(self) -> usize {
        // The index packs a segment again each time that it loses anything. These take about 20 MB.
        if self == Self::Index { 250_000 } else { 1 }
    }

    /// Keys and rows are named by ids that may be used again, so they go only while the work is still wanted.
    pub async fn remove(self, ports: &Ports, work: &Work, kind: Kind, page: &[Tombstone]) -> Result<(), Failure> {
        let tenant = &work.tenant;
        match self {
            Self::Keys => {
                let _claim = ports.store.claim(work).await?;
                ports.keys.destroy_all(tenant, &keys(kind, page)).await?;
            }
            Self::Rows => {
                let mut tx = ports.store.claim(work).await?;
                tx.remove_rows(kind, page).await?;
                tx.commit().await?;
            }
            Self::Index => {
                let groups = by_revision(kind, page);
                let selections = groups.iter().flat_map(|(&through, conversations)| {
                    let each = conversations.chunks(Selection::MOST_ERASED);
                    each.map(move |conversations| Selection::Erased { conversations, through })
                });
                let selections = Vec::from_iter(selections);
                if !selections.is_empty() {
                    ports.index.remove_all(tenant, &selections).await?;
                }
            }
            Self::Blobs => {
                for prefixes in prefixes(kind, page).chunks(BLOBS_AT_ONCE) {
                    try_join_all(prefixes.iter().map(|(_, prefix)| ports.blobs.remove_all(tenant, prefix))).await?;
                }
            }
            Self::Bus => ports.bus.remove_dead_letters(&dead_letters(ports, tenant, kind, page).await?).await?,
        }
        Ok(())
    }

    /// Clears away the copies of deleted rows that a database keeps for itself, as far as it lets us.
    ///
    /// It goes by the kinds that were `named`, since a try that follows a crash may have found nothing left to delete.
    pub async fn scrub(self, ports: &Ports, named: &[Kind]) -> Result<(), StoreError> {
        match self {
            // An LLM's log has no key of its own.
            Self::Keys if named.iter().all(|&kind| kind == Kind::LlmCall) => Ok(()),
            Self::Keys => Ok(ports.keys.database().scrub().await?),
            Self::Rows => Ok(ports.store.database().empty_log().await?),
            Self::Index | Self::Blobs | Self::Bus => Ok(()),
        }
    }
}

fn keys(kind: Kind, page: &[Tombstone]) -> Vec<KeyName> {
    let of = |&Tombstone { name, .. }: &Tombstone| match kind {
        Kind::Customer => vec![KeyName::Customer(CustomerKey(name))],
        Kind::Conversation | Kind::Document => vec![KeyName::Conversation(ConversationKey(name))],
        Kind::Staging => vec![KeyName::Staging(StagingId(name)), KeyName::Audio(StagingId(name))],
        Kind::Audio => vec![KeyName::Audio(StagingId(name))],
        Kind::Asset => vec![KeyName::Asset(AssetId(name))],
        Kind::Identifier | Kind::Fingerprint | Kind::LlmCall => Vec::new(),
    };
    page.iter().flat_map(of).collect()
}

/// Each with its first segment, which is also what it is counted as.
fn prefixes(kind: Kind, page: &[Tombstone]) -> Vec<(&'static str, String)> {
    let tops: &[_] = match kind {
        Kind::Staging => &[STAGING_PREFIX, AUDIO_PREFIX],
        Kind::Audio => &[AUDIO_PREFIX],
        Kind::Asset => &[PACKS_PREFIX],
        _ => &[],
    };
    page.iter().flat_map(|it| tops.iter().map(|&top| (top, format!("{top}/{}", StagingId(it.name))))).collect()
}

/// The conversations or documents, by their last revision.
fn by_revision(kind: Kind, page: &[Tombstone]) -> BTreeMap<u32, Vec<ConversationKey>> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for tombstone in page.iter().filter(|_| matches!(kind, Kind::Conversation | Kind::Document)) {
        groups.entry(tombstone.revision).or_default().push(ConversationKey(tombstone.name));
    }
    groups
}

async fn dead_letters(ports: &Ports, tenant: &Tenant, kind: Kind, page: &[Tombstone]) -> Result<Vec<Vec<u8>>, Failure> {
    if kind != Kind::Conversation {
        return Ok(Vec::new());
    }
    let last_revisions: HashMap<_, _> = page.iter().map(|it| (it.name, it.revision)).collect();
    let is_erased = |payload: &Vec<u8>| {
        callmem_schemas::decode(payload).is_ok_and(|Work { tenant: theirs, revision, .. }| {
            theirs == *tenant && last_revisions.get(&revision.conversation.0).is_some_and(|&it| revision.number <= it)
        })
    };
    Ok(ports.bus.dead_letters(ALL_DEAD_LETTERS).await?.into_iter().map(|it| it.payload).filter(is_erased).collect())
}
