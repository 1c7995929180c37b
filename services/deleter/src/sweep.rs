//! A tombstone's work: one store counts what it has, deletes it, and is read back.

mod stores;

use async_trait::async_trait;
use callmem_domain::{Action, Deed, ErasureId, Notice, Stage, Work, erasure::ErasureStatus};
use callmem_runtime::{Failure, Handler, Ports};
use callmem_store::{
    Tx,
    erasure::{Counts, Kind, Tombstone},
};
use futures::{
    StreamExt, TryStreamExt,
    stream::{self, BoxStream},
};
pub use stores::Store;

use crate::{Deleter, erasures::subject};

pub struct Sweeper {
    pub deleter: Deleter,
    pub stage: Stage,
}

#[async_trait]
impl Handler for Sweeper {
    fn stage(&self) -> Stage {
        self.stage
    }

    async fn handle(&self, ports: &Ports, work: &Work) -> Result<(), Failure> {
        let (erasure, store) = (ErasureId::of_tombstone(work.revision), Store::of(self.stage));
        let found = count(ports, work, store).await?;
        let mut tx = ports.store.claim(work).await?;
        tx.record_found(erasure, self.stage, &found).await?;
        tx.commit().await?;

        let mut named = Vec::new();
        for kind in Store::KINDS {
            let (mut pages, mut gathered) = (pages(ports, work, kind), Vec::new());
            while let Some(page) = pages.try_next().await? {
                named.push(kind);
                gathered.extend(page);
                if gathered.len() >= store.removes_at_once() {
                    store.remove(ports, work, kind, &std::mem::take(&mut gathered)).await?;
                }
            }
            if !gathered.is_empty() {
                store.remove(ports, work, kind, &gathered).await?;
            }
        }
        store.scrub(ports, &named).await?;

        let remaining = count(ports, work, store).await?;
        if remaining.total() > 0 {
            let mut tx = ports.store.claim(work).await?;
            tx.record_remaining(erasure, self.stage, &remaining).await?;
            tx.commit().await?;
            return Err(Failure::transient(format!("{} were still there when read back", remaining.total())));
        }
        let mut tx = ports.store.finish(work).await?;
        tx.record_remaining(erasure, self.stage, &remaining).await?;
        if tx.unanswered(erasure).await?.is_empty() {
            self.deleter.complete(&mut tx, erasure).await?;
        }
        Ok(tx.commit().await?)
    }
}

impl Deleter {
    async fn complete(&self, tx: &mut Tx, id: ErasureId) -> Result<(), Failure> {
        let mut erasure = tx.erasure(id).await?.ok_or_else(|| Failure::permanent("the erasure is not in the store"))?;
        erasure.status = ErasureStatus::Complete;
        let receipt = self.receipt_of(tx, &erasure).await?;
        erasure.receipt = Some(serde_json::to_string(&receipt).map_err(Failure::permanent)?);
        tx.put_erasure(&erasure).await?;
        let action = if erasure.scope.is_retention() { Action::Retention } else { Action::Erasure };
        let (customer, conversation) = subject(&erasure);
        let deed = Deed { customer, conversation, ..Deed::unasked(action, "complete") };
        self.ports.audit.record(tx.tenant(), vec![deed]).await?;
        if erasure.scope.is_retention() {
            return Ok(tx.keep_only_tombstones(id, &[]).await?);
        }
        tx.keep_only_tombstones(id, &Kind::LASTING).await?;
        Ok(tx.notify(Notice::ErasureFinished(id)).await?)
    }
}

async fn count(ports: &Ports, work: &Work, store: Store) -> Result<Counts, Failure> {
    let mut counts = store.nothing();
    for kind in Store::KINDS {
        let mut pages = pages(ports, work, kind);
        while let Some(page) = pages.try_next().await? {
            counts += store.count(ports, &work.tenant, kind, &page).await?;
        }
    }
    Ok(counts)
}

/// The erasure's tombstones of one kind. No transaction is held between pages.
fn pages<'a>(ports: &'a Ports, work: &'a Work, kind: Kind) -> BoxStream<'a, Result<Vec<Tombstone>, Failure>> {
    let erasure = ErasureId::of_tombstone(work.revision);
    let pages = stream::try_unfold(None, move |after| async move {
        let page = ports.store.read(&work.tenant).await?.tombstones(erasure, kind, after).await?;
        Ok(page.last().copied().map(|last| (page, Some(last))))
    });
    pages.boxed()
}
