//! A customer's calls as counts and a few digests, so that no read grows with their history.

use std::{
    collections::{BTreeMap, HashMap},
    ops::RangeInclusive,
};

use callmem_domain::{ConversationKey, CustomerKey, Tenant};
use callmem_seal::HashKey;
use callmem_store::{Tx, summaries::Counted};
use callmem_summary::{Activity, Digest, Grain, Mark, Period, RECENT_CALLS};

use crate::{Failure, Ports};

/// The latest calls of a period that are read. For each mark that none of them has, one more is.
const SAMPLE: usize = 8;
/// How many of the latest calls are digested on the spot, if the summarizer has not come to them.
const DIGESTED_ON_READ: usize = 3;

/// What a mark is counted under.
pub fn hashed(hashes: &HashKey, mark: Mark) -> u64 {
    // No search term has a space.
    hashes.term(&format!("mark {}", mark.name()))
}

/// How the digest's call is counted.
pub fn counted(hashes: &HashKey, digest: &Digest, wants_prose: bool) -> Counted {
    let month = *Period::of(digest.started_at, Grain::Month).months().start();
    Counted { month, marks: digest.marks().map(|mark| hashed(hashes, mark)).collect(), wants_prose }
}

pub(super) struct Ledger<'a> {
    pub ports: &'a Ports,
    pub tenant: &'a Tenant,
    pub hashes: HashKey,
    /// Newest first.
    pub recent: Vec<Digest>,
    family: &'a [CustomerKey],
    marks: HashMap<u64, Mark>,
    /// Those of `recent` that no stored count includes.
    uncounted: Vec<Digest>,
}

impl<'a> Ledger<'a> {
    pub async fn open(ports: &'a Ports, tenant: &'a Tenant, family: &'a [CustomerKey]) -> Result<Self, Failure> {
        let hashes = ports.keys.hashes(tenant).await?;
        let marks = Mark::all().map(|mark| (hashed(&hashes, mark), mark)).collect();
        let mut ledger = Self { ports, tenant, hashes, family, marks, recent: Vec::new(), uncounted: Vec::new() };

        let mut tx = ports.store.read(tenant).await?;
        let calls = tx.calls_of(family, None, RECENT_CALLS as u32).await?;
        let conversations: Vec<_> = calls.iter().map(|call| call.shown.conversation).collect();
        let mut stored = ledger.digests(&mut tx, &conversations).await?;
        for revision in calls.iter().map(|call| call.shown) {
            if let Some(digest) = stored.remove(&revision.conversation) {
                ledger.recent.push(digest);
            } else if ledger.uncounted.len() < DIGESTED_ON_READ
                && let Some(key) = ports.keys.of_conversations(tenant, &[revision.conversation]).await?.values().next()
            {
                let (header, turns) = (tx.header(key, revision).await?, tx.turns(key, revision).await?);
                let digest = Digest::of(&header, &turns, &tx.records(key, revision).await?);
                ledger.recent.extend(digest.clone());
                ledger.uncounted.extend(digest);
            }
        }
        Ok(ledger)
    }

    pub async fn period(&self, period: Period) -> Result<Activity, Failure> {
        let mut tx = self.ports.store.read(self.tenant).await?;
        let counted = self.counts(&mut tx, period.months(), period.grain()).await?.remove(&period);
        self.illustrate(&mut tx, counted.unwrap_or(Activity::new(period))).await
    }

    /// The latest periods that have calls, oldest first, after how many calls the earlier ones have.
    pub async fn latest(&self, by: Grain, most: usize) -> Result<(u64, Vec<Activity>), Failure> {
        let mut tx = self.ports.store.read(self.tenant).await?;
        let mut earlier: Vec<Activity> = self.counts(&mut tx, 0..=i64::MAX, by).await?.into_values().collect();
        let mut latest = Vec::new();
        for counted in earlier.split_off(earlier.len().saturating_sub(most)) {
            latest.push(self.illustrate(&mut tx, counted).await?);
        }
        Ok((earlier.iter().map(Activity::calls).sum(), latest))
    }

    async fn counts(
        &self,
        tx: &mut Tx,
        months: RangeInclusive<i64>,
        by: Grain,
    ) -> Result<BTreeMap<Period, Activity>, Failure> {
        let mut periods = BTreeMap::new();
        for counted in tx.mark_counts(self.family, months, by == Grain::Year).await? {
            if let Some(&mark) = self.marks.get(&counted.mark) {
                let period = Period::numbered(counted.month, by);
                periods.entry(period).or_insert(Activity::new(period)).count(mark, counted.calls);
            }
        }
        for call in &self.uncounted {
            // The summarizer may have come to it since.
            if tx.digests(&[self.hashes.conversation(&call.conversation)]).await?.is_empty() {
                let period = Period::of(call.started_at, by);
                let activity = periods.entry(period).or_insert(Activity::new(period));
                call.marks().for_each(|mark| activity.count(mark, 1));
                activity.show(call.clone());
            }
        }
        Ok(periods)
    }

    /// Finds calls to show for the counts. One that turns out to be gone is taken off them.
    async fn illustrate(&self, tx: &mut Tx, mut activity: Activity) -> Result<Activity, Failure> {
        let mut seen: Vec<ConversationKey> = Vec::new();
        let mut wanted = vec![(Mark::Call, SAMPLE)];
        for _ in ["the latest", "one for each mark that those lack"] {
            let known = seen.len();
            for (mark, limit) in wanted {
                let months = activity.period.months();
                for found in tx.latest_marked(self.family, months, hashed(&self.hashes, mark), limit).await? {
                    if !seen.contains(&found) {
                        seen.push(found);
                    }
                }
            }
            let mut digests = self.digests(tx, &seen[known..]).await?;
            for conversation in &seen[known..] {
                if let Some(digest) = digests.remove(conversation) {
                    activity.show(digest);
                    continue;
                }
                let marks = tx.marks(*conversation).await?;
                marks.iter().filter_map(|hash| self.marks.get(hash)).for_each(|&mark| activity.count(mark, -1));
            }
            wanted = activity.unshown().into_iter().map(|mark| (mark, 1)).collect();
        }
        Ok(activity)
    }

    /// Of as many of the conversations as have one that can be read.
    async fn digests(
        &self,
        tx: &mut Tx,
        conversations: &[ConversationKey],
    ) -> Result<BTreeMap<ConversationKey, Digest>, Failure> {
        let keys = self.ports.keys.of_conversations(self.tenant, conversations).await?;
        let mut digests = BTreeMap::new();
        for digest in tx.digests(conversations).await? {
            if let Some(key) = keys.get(&digest.revision.conversation) {
                digests.insert(digest.revision.conversation, digest.open(key)?);
            }
        }
        Ok(digests)
    }
}
