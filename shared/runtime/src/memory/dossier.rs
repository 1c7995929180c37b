//! Gathering a customer's entries: all of them, or enough to say how things stand.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use callmem_domain::{ConversationKey, CustomerKey, Tenant};
use callmem_memory::{Dossier, Entry, Key, Shelf, Statement, Subject};
use callmem_seal::DataKey;
use callmem_store::{
    Boxed, KeyName, StoreError, Tx,
    memory::{Filing, Locked},
};
use serde::de::DeserializeOwned;

use crate::{Failure, Ports};

/// How many distinct values of a key a bounded read follows back to the start of the history.
const DISTINCT_VALUES: usize = 32;
const RULINGS: usize = 256;
const VERDICTS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// Work that does not grow with the history.
    Bounded,
    Whole,
}

impl Extent {
    fn at_most(self, bound: usize) -> usize {
        if self == Self::Bounded { bound } else { usize::MAX }
    }
}

impl Ports {
    /// Whatever has lost its key is left out, as if it had never been said.
    pub fn dossier<'a>(
        &'a self,
        tenant: &'a Tenant,
        family: &'a [CustomerKey],
        subject: Subject,
        extent: Extent,
    ) -> Boxed<'a, Result<Dossier, Failure>> {
        Box::pin(async move {
            let hashes = self.keys.hashes(tenant).await?;
            let (mut dossier, mut entries, mut verdicts) = (Dossier::default(), Vec::new(), Vec::new());
            let mut tx = self.store.read(tenant).await?;
            for &customer in family {
                let key = match self.keys.get(tenant, KeyName::Customer(customer)).await {
                    Err(StoreError::Missing(_)) => continue,
                    key => key?,
                };
                for shelf in subject.shelves() {
                    entries.extend(take(&mut tx, Filing::new(&hashes, customer, shelf), shelf, extent).await?);
                }
                dossier.rulings.extend(tx.rulings(&key, customer, subject, extent.at_most(RULINGS)).await?);
                if subject == Subject::Facts {
                    verdicts.extend(tx.verdicts(customer, extent.at_most(VERDICTS)).await?);
                }
            }
            drop(tx);

            let sources = entries.iter().map(|it| it.conversation).chain(verdicts.iter().map(|it| it.conversation));
            let keys = self.keys.of_conversations(tenant, &Vec::from_iter(BTreeSet::from_iter(sources))).await?;
            (dossier.entries, dossier.verdicts) = (open(&keys, entries)?, open(&keys, verdicts)?);
            let mut seen = HashSet::new();
            dossier.entries.retain(|entry| seen.insert((entry.id, entry.span(), entry.gist())));
            // A ruling on a merged customer is kept with each id that it bears on.
            dossier.rulings.sort_by_key(|ruling| ruling.made_at());
            dossier.rulings.dedup();
            if extent == Extent::Bounded {
                drop_promises_out_of_sight(&mut dossier.entries);
            }
            Ok(dossier)
        })
    }
}

/// How many of a shelf's newest entries a bounded read takes.
fn depth(shelf: Shelf) -> usize {
    match shelf {
        Shelf::Claims(_) => 16,
        Shelf::Notes | Shelf::Lasting | Shelf::Promises => 32,
        Shelf::Decisions | Shelf::Resolutions => 64,
    }
}

async fn take(tx: &mut Tx, filing: Filing, shelf: Shelf, extent: Extent) -> Result<Vec<Locked<Entry>>, Failure> {
    let limit = extent.at_most(depth(shelf));
    let mut entries = tx.newest_entries(filing, limit).await?;
    // What was said once, long ago, may lie under any number of repeats.
    if entries.len() == limit && !matches!(shelf, Shelf::Promises | Shelf::Resolutions | Shelf::Claims(Key::Reference))
    {
        entries.extend(tx.distinct_entries(filing, DISTINCT_VALUES).await?);
    }
    Ok(entries)
}

fn open<T: DeserializeOwned>(
    keys: &BTreeMap<ConversationKey, DataKey>,
    rows: Vec<Locked<T>>,
) -> Result<Vec<T>, StoreError> {
    rows.into_iter().filter_map(|row| Some(row.open(keys.get(&row.conversation)?))).collect()
}

/// A promise from before the oldest resolution that was read may have been kept by one that was not.
fn drop_promises_out_of_sight(entries: &mut Vec<Entry>) {
    let resolutions = entries.iter().filter(|entry| matches!(entry.statement, Statement::Resolution(_)));
    let mut times: Vec<_> = resolutions.map(Entry::time).collect();
    times.sort_unstable();
    if let Some(&horizon) = times.iter().rev().nth(depth(Shelf::Resolutions) - 1) {
        entries.retain(|entry| entry.time() >= horizon);
    }
}
