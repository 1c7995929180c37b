//! The list of erasures, and a person's word on those that callers have asked for.

use axum::{Extension, Json, extract::State};
use callmem_domain::{
    Citation, ConversationKey, CustomerKey, ErasureId, RecordType, Tenant,
    erasure::{ErasureScope, ErasureStatus},
};
use callmem_http::{
    Access, Caller, Code, Limits, Path, Problem, Query,
    erasure::{ErasureOptions, Erasures, Listed, Quote, Receipt},
};
use callmem_runtime::Failure;
use callmem_store::{Tx, erasure::Erasure};

use crate::{
    Deleter,
    erasures::subject,
    routes::{no_erasure, parse_cursor, parse_id},
    time,
};

pub async fn list(
    State(deleter): State<Deleter>,
    Extension(tenant): Caller,
    Extension(limits): Extension<Limits>,
    access: Access,
    Query(ErasureOptions { status, cursor, limit }): Query<ErasureOptions>,
) -> Result<Json<Erasures>, Problem> {
    let (size, mut tx) = (limits.page(limit)? as usize, deleter.ports.store.read(&tenant).await?);
    let rows = tx.erasures(status.as_slice(), parse_cursor(cursor)?, size).await?;
    let cursor = rows.get(size - 1).map(|last| format!("{}.{}", last.requested_at, last.id));
    let mut erasures = Vec::new();
    for row in rows {
        let listed = deleter.listed(&mut tx, &row).await?;
        if listed.customer.is_some() {
            access.about(row.subject.map(CustomerKey), row.spoken_in);
        }
        erasures.push(listed);
    }
    Ok(Json(Erasures { erasures, cursor }))
}

pub async fn approve(
    State(deleter): State<Deleter>,
    Extension(tenant): Caller,
    access: Access,
    Path(id): Path<String>,
) -> Result<Json<Receipt>, Problem> {
    let (tx, erasure) = deleter.to_decide(&tenant, &access, &id).await?;
    let id = match erasure.status {
        ErasureStatus::Requested => deleter.carry_out(tx, erasure).await?,
        ErasureStatus::Declined => {
            return Err(Code::Conflict.because("it was declined; erase the customer by their id"));
        }
        _ => {
            drop(tx);
            erasure.id
        }
    };
    deleter.known_receipt(&tenant, id).await
}

pub async fn decline(
    State(deleter): State<Deleter>,
    Extension(tenant): Caller,
    access: Access,
    Path(id): Path<String>,
) -> Result<Json<Receipt>, Problem> {
    let (mut tx, erasure) = deleter.to_decide(&tenant, &access, &id).await?;
    if !matches!(erasure.status, ErasureStatus::Requested | ErasureStatus::Held | ErasureStatus::Declined) {
        return Err(Code::Conflict.because(format!("it is {}, and can no longer be declined", erasure.status)));
    }
    let id = erasure.id;
    tx.put_erasure(&Erasure { status: ErasureStatus::Declined, ..erasure }).await?;
    tx.commit().await?;
    deleter.known_receipt(&tenant, id).await
}

impl Deleter {
    pub(crate) async fn known_receipt(&self, tenant: &Tenant, id: ErasureId) -> Result<Json<Receipt>, Problem> {
        self.receipt(tenant, id).await?.map(Json).ok_or_else(no_erasure)
    }

    async fn to_decide(&self, tenant: &Tenant, access: &Access, id: &str) -> Result<(Tx, Erasure), Problem> {
        let id = parse_id(id)?;
        let mut tx = self.ports.store.write_alone(tenant).await?;
        let erasure = tx.erasure(id).await?.ok_or_else(no_erasure)?;
        note_subject(access, &erasure);
        Ok((tx, erasure))
    }

    async fn listed(&self, tx: &mut Tx, erasure: &Erasure) -> Result<Listed, Failure> {
        let mut listed = Listed {
            id: erasure.id.to_string(),
            scope: erasure.scope,
            status: erasure.status,
            requested_at: time(erasure.requested_at),
            due_at: self.due_at(erasure),
            customer: None,
            said: Vec::new(),
        };
        // Once it has run, the same id is somebody who has come back, and must not be tied to it.
        let subject =
            erasure.subject.filter(|_| erasure.scope == ErasureScope::Customer && erasure.erased_at.is_none());
        if let Some(customer) = subject.map(CustomerKey).filter(|_| erasure.status != ErasureStatus::NotFound) {
            listed.customer = self.ports.id_if_known(tx, customer).await?;
        }
        if let Some(conversation) = erasure.spoken_in {
            listed.said = self.said_in(tx, conversation).await?;
        }
        Ok(listed)
    }

    async fn said_in(&self, tx: &mut Tx, conversation: ConversationKey) -> Result<Vec<Quote>, Failure> {
        let keys = self.ports.keys.of_conversations(tx.tenant(), &[conversation]).await?;
        let mut said = Vec::new();
        for (revision, header) in tx.shown_headers(&keys).await? {
            let records = tx.records(&keys[&conversation], revision).await?.into_iter();
            said.extend(records.filter(|record| record.kind == RecordType::ErasureRequest).map(|record| Quote {
                text: record.text,
                citation: Citation { conversation: header.id.clone(), span: record.span },
            }));
        }
        Ok(said)
    }
}

pub fn note_subject(access: &Access, erasure: &Erasure) {
    let (customer, conversation) = subject(erasure);
    access.about(customer, conversation);
}
