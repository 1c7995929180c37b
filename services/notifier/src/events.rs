//! From a stored event to what is sent of it.

use callmem_domain::{EventId, Notice, Tenant};
use callmem_http::webhooks::{Envelope, Event, EventData};
use callmem_runtime::{Failure, Ports};
use callmem_store::time;
use callmem_store::{KeyName, StoreError, events};

pub async fn stored(ports: &Ports, tenant: &Tenant, id: EventId) -> Result<Option<events::Event>, Failure> {
    Ok(ports.store.read(tenant).await?.event(id).await?)
}

pub fn envelope(tenant: &Tenant, event: &events::Event) -> Envelope {
    let (event_type, timestamp) = (event.notice.event_type(), time(event.happened_at));
    Envelope { id: event.id.to_string(), event_type, timestamp, tenant: tenant.to_string() }
}

/// With its ids as the user gave them, unless what it is about has gone.
pub async fn unsealed(ports: &Ports, tenant: &Tenant, event: &events::Event) -> Result<Option<Event>, Failure> {
    let mut data = EventData::default();
    match &event.notice {
        Notice::ConversationFinished(revision, status) => {
            (data.revision, data.status) = (Some(revision.number), Some(*status));
        }
        Notice::FactChanged(_) => {}
        Notice::ModelDrifted(task, pack) => (data.task, data.pack) = (Some(*task), Some(pack.clone())),
        Notice::CommitmentOverdue(_, commitment) => data.commitment = Some(commitment.clone()),
        Notice::ErasureRequested(erasure) | Notice::ErasureFinished(erasure) => {
            data.erasure = Some(erasure.to_string())
        }
    }
    if let Some(conversation) = event.notice.conversation() {
        let key = match ports.keys.get(tenant, KeyName::Conversation(conversation)).await {
            Err(StoreError::Missing(_)) => return Ok(None),
            key => key?,
        };
        let mut tx = ports.store.read(tenant).await?;
        let Some(row) = tx.conversation(conversation).await? else { return Ok(None) };
        let header = tx.header(&key, row.shown).await?;
        (data.customer, data.conversation) = (Some(header.customer), Some(header.id));
    }
    Ok(Some(Event { envelope: envelope(tenant, event), data }))
}
