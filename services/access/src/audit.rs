//! Reading and checking the audit log.

use axum::{Extension, Json, extract::State};
use callmem_domain::Deed;
use callmem_http::{
    About, Caller, Code, Limits, Operation, Problem, Query, Routes, Scope,
    audit::{AuditEntries, AuditEntry, AuditOptions, Verdict, VerifyOptions},
};
use callmem_runtime::Ports;
use callmem_store::audit::{Entry, Head, Walk};

pub fn routes() -> Routes<Ports> {
    let admin = |path, summary| Operation::get(path, summary).needs(Scope::Admin).about(About::Tenant).unaudited();
    Routes::new()
        .add(admin("/v1/audit", "List audit entries"), list)
        .add(admin("/v1/audit/verify", "Verify the audit log"), verify)
}

async fn list(
    State(ports): State<Ports>,
    Extension(tenant): Caller,
    Extension(limits): Extension<Limits>,
    Query(AuditOptions { customer, newest_first, cursor, limit }): Query<AuditOptions>,
) -> Result<Json<AuditEntries>, Problem> {
    let after = cursor.map(|cursor| cursor.parse()).transpose().map_err(|_| Problem::bad_cursor())?;
    let from = if newest_first { Walk::Before(after.unwrap_or(i64::MAX)) } else { Walk::After(after.unwrap_or(0)) };
    let size = limits.page(limit)?;
    let family = match customer {
        Some(id) => ports.family(&tenant, ports.keys.hashes(&tenant).await?.customer(&id)).await?,
        None => Vec::new(),
    };
    let entries = ports.audit.log.entries(&tenant, &family, from, size).await?;
    let cursor = entries.get(size as usize - 1).map(|last| last.number.to_string());
    Ok(Json(AuditEntries { entries: entries.into_iter().map(describe).collect(), cursor }))
}

async fn verify(
    State(ports): State<Ports>,
    Extension(tenant): Caller,
    Query(VerifyOptions { head }): Query<VerifyOptions>,
) -> Result<Json<Verdict>, Problem> {
    let known = head.map(|head| head.parse::<Head>()).transpose().map_err(|cause| Code::BadRequest.because(cause))?;
    Ok(Json(match ports.audit.log.verify(&tenant, known.as_ref()).await? {
        Ok(head) => {
            let entries = Some(head.as_ref().map_or(0, |head| head.number as u64));
            Verdict { ok: true, entries, head: head.map(|head| head.to_string()), fault: None }
        }
        Err(fault) => Verdict { ok: false, entries: None, head: None, fault: Some(fault.to_string()) },
    }))
}

fn describe(Entry { number, at, deed }: Entry) -> AuditEntry {
    let Deed { actor, action, operation, outcome, customer, conversation } = deed;
    let (customer, conversation) = (customer.map(|it| it.to_string()), conversation.map(|it| it.to_string()));
    AuditEntry { number, at: callmem_store::time(at), actor, action, operation, outcome, customer, conversation }
}
