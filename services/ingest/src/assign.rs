//! A person says whose call it is.

use axum::{Extension, Json, extract::State};
use callmem_domain::{Stage, Status};
use callmem_formats::check_id;
use callmem_http::{
    Access, Caller, Code, Path, Payload, Problem,
    memory::{Assignment, Changed},
};
use callmem_store::erasure::Arrival;

use crate::{
    Ingest,
    bars::{refuse_if_erased, refuse_if_held},
};

pub async fn assign(
    State(ingest): State<Ingest>,
    Extension(tenant): Caller,
    access: Access,
    Path(id): Path<String>,
    Payload(assignment): Payload<Assignment>,
) -> Result<Json<Changed<Assignment>>, Problem> {
    check_id(&assignment.customer).map_err(|cause| Code::InvalidInput.because(cause))?;
    access.customer(&assignment.customer).await?;
    let (ports, hashes) = (&ingest.ports, ingest.ports.keys.hashes(&tenant).await?);
    let (conversation, customer) = (hashes.conversation(&id), hashes.customer(&assignment.customer));
    let news = ports.news_of_assigning(&tenant, conversation, customer).await?;

    let mut tx = ports.store.write(&tenant, conversation).await?;
    let row = tx.conversation(conversation).await?.ok_or_else(Problem::no_conversation)?;
    let refusal = match row.status {
        _ if row.customer == customer && row.shown == row.latest => {
            return Ok(Json(Changed { result: assignment, pending: Vec::new() }));
        }
        Status::Complete | Status::Partial | Status::Open => None,
        Status::Failed => Some("the conversation has failed; retry it first"),
        _ => Some("the conversation is still being worked on; assign it once that is done"),
    };
    refusal.map_or(Ok(()), |cause| Err(Code::Conflict.because(cause)))?;

    let key = ports.conversation_key(&tenant, conversation).await?;
    let mut header = tx.header(&key, row.shown).await?;
    refuse_if_held(&mut tx, row.customer, "assigned").await?;
    let started_at = header.started_at.map(|time| time.instant().as_microsecond());
    refuse_if_erased(&mut tx, &Arrival { customer: Some(customer), started_at, ..Arrival::default() }).await?;
    header.customer.clone_from(&assignment.customer);
    tx.assign(&key, row.shown, &header, customer).await?;
    let owner = ingest.stated(&hashes, header.customer, &header.identifiers);
    ingest.remember(&mut tx, &tenant, row.shown, customer, owner).await?;
    tx.notify_facts_of(&news).await?;
    // The index and the summaries follow from there.
    tx.ask_for(row.shown, Stage::Fold).await?;
    tx.review(conversation).await?;
    tx.commit().await?;
    ports.announce(&tenant, conversation).await?;

    let pending = ports.reconsider(&tenant, row.customer).await?.into_iter().collect();
    Ok(Json(Changed { result: assignment, pending }))
}
