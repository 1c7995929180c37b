//! What has been kept for as long as its tenant wants it is erased like anything else.

use axum::{Extension, Json, extract::State};
use callmem_domain::{
    ErasureId, Tenant,
    erasure::{ErasureStatus, Retained},
};
use callmem_http::{
    Access, Caller, Code, Payload, Problem, Scope,
    erasure::{ExpiryOptions, Receipts, Retention},
};
use callmem_runtime::Failure;
use callmem_sql::now;
use callmem_store::{
    Tx,
    erasure::{Erasure, PAGE, Reach},
};
use strum::VariantArray;

use crate::Deleter;

const MAX_DAYS: u32 = 36_500;
const PATIENCE_S: u64 = 60;
const MICROS_A_DAY: i64 = 86_400_000_000;

pub async fn show(State(deleter): State<Deleter>, Extension(tenant): Caller) -> Result<Json<Retention>, Problem> {
    let days = deleter.ports.store.read(&tenant).await?.retention().await?;
    let [transcript, audio, llm_log] =
        [Retained::Transcript, Retained::Audio, Retained::LlmLog].map(|kind| days.get(&kind).copied());
    Ok(Json(Retention { transcript, audio, llm_log }))
}

pub async fn set(
    State(deleter): State<Deleter>,
    Extension(tenant): Caller,
    access: Access,
    Payload(retention): Payload<Retention>,
) -> Result<Json<Retention>, Problem> {
    // A short period erases as surely as asking to.
    access.grant().require(Scope::Erase)?;
    let Retention { transcript, audio, llm_log } = retention;
    let mut tx = deleter.ports.store.write_customers(&tenant).await?;
    for (kind, days) in [(Retained::Transcript, transcript), (Retained::Audio, audio), (Retained::LlmLog, llm_log)] {
        if days.is_some_and(|days| !(1..=MAX_DAYS).contains(&days)) {
            return Err(Code::InvalidInput.because(format!("{kind} is kept for 1 to {MAX_DAYS} days, or for ever")));
        }
        tx.set_retention(kind, days).await?;
    }
    tx.commit().await?;
    Ok(Json(retention))
}

pub async fn run(
    State(deleter): State<Deleter>,
    Extension(tenant): Caller,
    Payload(ExpiryOptions { dry_run }): Payload<ExpiryOptions>,
) -> Result<Json<Receipts>, Problem> {
    let mut receipts = Vec::new();
    if dry_run {
        let _turn = deleter.surveying.lock().await;
        for &kind in Retained::VARIANTS {
            let mut tx = deleter.ports.store.read(&tenant).await?;
            let Some(reach) = expired(&mut tx, kind, u32::MAX).await? else { continue };
            let preview = Erasure { status: ErasureStatus::Preview, ..Erasure::new(kind.expired(), None) };
            receipts.push(deleter.sign(&tenant, &preview, deleter.survey(tx, &reach).await?).await?);
        }
    } else if let Some(id) = deleter.expire_some(&tenant).await? {
        receipts.extend(deleter.receipt(&tenant, id).await?);
    }
    Ok(Json(Receipts { receipts }))
}

impl Deleter {
    pub(crate) async fn expire_everywhere(self) -> Result<(), Failure> {
        for tenant in self.ports.store.tenants_with_retention().await? {
            while let Some(id) = self.expire_some(&tenant).await? {
                // One at a time, so that a long backlog never stands before what a person has asked for.
                if !self.outwait(&tenant, id, PATIENCE_S).await? {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Begins the erasure of a page of what has expired, if anything has.
    async fn expire_some(&self, tenant: &Tenant) -> Result<Option<ErasureId>, Failure> {
        for &kind in Retained::VARIANTS {
            if expired(&mut self.ports.store.read(tenant).await?, kind, 1).await?.is_some() {
                let mut tx = self.ports.store.write_alone(tenant).await?;
                if let Some(reach) = expired(&mut tx, kind, PAGE as u32).await? {
                    return self.begin(tx, Erasure::new(kind.expired(), None), &reach).await.map(Some);
                }
            }
        }
        Ok(None)
    }
}

async fn expired(tx: &mut Tx, kind: Retained, limit: u32) -> Result<Option<Reach>, Failure> {
    let Some(&days) = tx.retention().await?.get(&kind) else { return Ok(None) };
    let (before, spared) = (now() - i64::from(days) * MICROS_A_DAY, tx.held_customers().await?);
    let reach = Reach::Expired { kind, before, spared, limit };
    Ok(tx.covers_anything(&reach).await?.then_some(reach))
}
