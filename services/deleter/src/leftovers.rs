//! Destroys what must not be kept: raw input once it is masked, abandoned uploads, and replaced revisions.

use std::time::Duration;

use async_trait::async_trait;
use callmem_domain::{Stage, Work};
use callmem_index::Selection;
use callmem_runtime::{Failure, Handler, Ports};
use callmem_sql::{micros, now};

/// An upload that no revision has claimed after this long lost its process.
pub const UPLOAD_LIFETIME: Duration = Duration::from_secs(60 * 60);

/// Destroys a revision's raw input.
pub struct Shredder;

#[async_trait]
impl Handler for Shredder {
    fn stage(&self) -> Stage {
        Stage::Shred
    }

    async fn handle(&self, ports: &Ports, work: &Work) -> Result<(), Failure> {
        let mut tx = ports.store.read(&work.tenant).await?;
        let (input, recording) = (tx.input(work.revision).await?, tx.recording(work.revision).await?);
        drop(tx);
        if ports.store.is_input_kept().await? {
            return Err(Failure::Outage("a backup is copying the calls that are under way".into()));
        }
        ports.shred(&work.tenant, input.staging).await?;
        // A copy that is not whole by now never will be.
        if recording.is_some_and(|recording| recording.extent().is_none()) {
            ports.destroy_audio(&work.tenant, input.staging).await?;
        }
        Ok(ports.store.finish(work).await?.commit().await?)
    }
}

/// Removes the revisions that one has replaced.
pub struct Retirer;

#[async_trait]
impl Handler for Retirer {
    fn stage(&self) -> Stage {
        Stage::Retire
    }

    async fn handle(&self, ports: &Ports, work: &Work) -> Result<(), Failure> {
        if is_held(ports, work).await? {
            // The hold came after the replacement was accepted. Its release asks for this again.
            return Ok(ports.store.finish(work).await?.commit().await?);
        }
        ports.index.remove(&work.tenant, Selection::Before(work.revision)).await?;
        let recordings = ports.store.read(&work.tenant).await?.recordings_before(work.revision).await?;
        for staging in recordings {
            ports.destroy_audio(&work.tenant, staging).await?;
        }
        let mut tx = ports.store.finish(work).await?;
        tx.remove_revisions_before(work.revision).await?;
        Ok(tx.commit().await?)
    }
}

/// Whether what was replaced is under a legal hold. A live call's earlier revisions only lack its later turns.
async fn is_held(ports: &Ports, Work { tenant, revision, .. }: &Work) -> Result<bool, Failure> {
    let mut tx = ports.store.read(tenant).await?;
    for (replaced, customer) in tx.revisions_before(*revision).await? {
        if tx.is_held(customer).await? {
            return Ok(!tx.header(&ports.conversation_key(tenant, revision.conversation).await?, replaced).await?.live);
        }
    }
    Ok(false)
}

/// Destroys the unclaimed uploads that are older than `age`, unless a backup is copying raw input.
pub async fn sweep_uploads(ports: Ports, age: Duration) -> Result<(), Failure> {
    while !ports.store.is_input_kept().await? {
        let expired = ports.store.expire_uploads(now() - micros(age)).await?;
        if expired.is_empty() {
            break;
        }
        for (tenant, staging) in expired {
            ports.discard_upload(&tenant, staging).await?;
        }
    }
    Ok(())
}
