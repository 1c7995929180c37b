//! Looks at each promise once its day has passed.

use callmem_domain::Notice;
use callmem_memory::still_owed;
use callmem_runtime::{
    Failure, Ports, blocking,
    memory::{Extent, Subject},
};
use callmem_store::events::Reminder;
use jiff::Timestamp;

/// The rest wait for the next round.
const AT_ONCE: u32 = 512;

pub async fn remind(ports: Ports) -> Result<(), Failure> {
    for reminder in ports.store.reminders_due(AT_ONCE).await? {
        let notice = match look(&ports, &reminder).await {
            Err(Failure::Permanent(cause)) => {
                tracing::warn!(conversation = %reminder.conversation, "cannot tell whether a promise was kept: {cause}");
                None
            }
            notice => notice?,
        };
        let mut tx = ports.store.write(&reminder.tenant, reminder.conversation).await?;
        if let Some(notice) = tx.mark_seen(&reminder).await?.then_some(notice).flatten() {
            tx.notify(notice).await?;
        }
        tx.commit().await?;
    }
    Ok(())
}

async fn look(ports: &Ports, reminder: &Reminder) -> Result<Option<Notice>, Failure> {
    let (tenant, reminder) = (&reminder.tenant, reminder.clone());
    let row = ports.store.read(tenant).await?.conversation(reminder.conversation).await?;
    let Some(row) = row else { return Ok(None) };
    let family = ports.family(tenant, row.customer).await?;
    let dossier = ports.dossier(tenant, &family, Subject::Commitments, Extent::Whole).await?;
    let overdue = blocking(move || still_owed(&dossier, reminder.promise, reminder.due_at, Timestamp::now())).await?;
    Ok(overdue.map(|commitment| Notice::CommitmentOverdue(row.shown, commitment.id)))
}
