//! The deleter's operations, and the two that begin an erasure and follow it.

use std::str::FromStr;

use axum::{Extension, Json, extract::State, http::StatusCode};
use callmem_domain::{
    Action, ErasureId, Scope, Tenant,
    erasure::{ErasureScope, ErasureStatus},
};
use callmem_http::{
    About, Access, Caller, Code, Named, Operation, Path, Payload, Problem, Query, Routes,
    erasure::{Receipt, ReceiptKey, ReceiptOptions, Target},
};
use callmem_runtime::Failure;
use callmem_store::erasure::Erasure;

use crate::{Deleter, holds, log, originals, requests, retention};

impl Deleter {
    /// A key that is limited to one customer has none of these: it could release that customer's own hold.
    pub fn routes(self) -> Routes {
        use {
            Action::{Hold, Read, Release, Retention},
            Operation as Op,
        };
        let erasing = |named: Named| named.needs(Scope::Erase).about(About::Tenant);
        let administering = |named: Named| named.needs(Scope::Admin).about(About::Tenant);
        let begin = erasing(Op::post("/v1/erasures", "Erase a customer, a conversation or the tenant"));
        Routes::new()
            .add(begin.audited(Action::Erasure).answers(StatusCode::ACCEPTED), erase)
            .add(erasing(Op::get("/v1/erasures", "List erasures, and requests for them")).audited(Read), requests::list)
            .add(erasing(Op::get("/v1/erasures/{id}", "Get an erasure's receipt so far")).unaudited(), receipt)
            .add(
                erasing(Op::post("/v1/erasures/{id}/approve", "Approve a caller's request")).audited(Action::Erasure),
                requests::approve,
            )
            .add(
                erasing(Op::post("/v1/erasures/{id}/decline", "Decline a waiting erasure")).audited(Action::Erasure),
                requests::decline,
            )
            .add(erasing(Op::post("/v1/originals", "List the original files")).audited(Read), originals::list)
            .add(erasing(Op::get("/v1/receipt-key", "Get the key that checks receipts")).unaudited(), key)
            .add(erasing(Op::get("/v1/erasure-log", "Get the erasure log")).audited(Read), log::of_tenant)
            .add(erasing(Op::put("/v1/customers/{id}/hold", "Place a legal hold")).audited(Hold), holds::place)
            .add(
                erasing(Op::delete("/v1/customers/{id}/hold", "Release a legal hold")).audited(Release),
                holds::release,
            )
            .add(erasing(Op::get("/v1/holds", "List the legal holds in force")).audited(Read), holds::list)
            .add(administering(Op::get("/v1/retention", "Get the retention policy")).unaudited(), retention::show)
            .add(administering(Op::put("/v1/retention", "Set the retention policy")).audited(Retention), retention::set)
            .add(erasing(Op::post("/v1/retention/run", "Run a round of retention")).audited(Retention), retention::run)
            .with_state(self)
    }

    /// The erasure that a request asks for, not yet stored.
    pub(crate) async fn erasure_of(
        &self,
        tenant: &Tenant,
        access: &Access,
        target: &Target,
    ) -> Result<Erasure, Problem> {
        let hashes = self.ports.keys.hashes(tenant).await?;
        let erasure = match (&target.customer, &target.conversation, target.whole_tenant) {
            (Some(id), None, false) => Erasure::new(ErasureScope::Customer, Some(hashes.customer(id).0)),
            (None, Some(id), false) => Erasure::new(ErasureScope::Conversation, Some(hashes.conversation(id).0)),
            (None, None, true) => Erasure::new(ErasureScope::Tenant, None),
            _ => return Err(Code::InvalidInput.because("give exactly one of customer, conversation and whole_tenant")),
        };
        requests::note_subject(access, &erasure);
        Ok(erasure)
    }

    /// Waits while an erasure is pending, for so long at most. Says whether it no longer is.
    pub(crate) async fn outwait(&self, tenant: &Tenant, id: ErasureId, seconds: u64) -> Result<bool, Failure> {
        let mut wait = self.ports.wait(seconds);
        loop {
            let erasure = self.ports.store.read(tenant).await?.erasure(id).await?;
            let is_done = erasure.is_none_or(|it| it.status != ErasureStatus::Pending);
            if is_done || wait.is_over() {
                return Ok(is_done);
            }
            wait.pause().await;
        }
    }
}

async fn erase(
    State(deleter): State<Deleter>,
    Extension(tenant): Caller,
    access: Access,
    Payload(target): Payload<Target>,
) -> Result<(StatusCode, Json<Receipt>), Problem> {
    let erasure = deleter.erasure_of(&tenant, &access, &target).await?;
    let receipt = if target.dry_run {
        Json(deleter.preview(&tenant, erasure).await?)
    } else {
        let id = deleter.carry_out(deleter.ports.store.write_alone(&tenant).await?, erasure).await?;
        deleter.known_receipt(&tenant, id).await?
    };
    Ok((StatusCode::ACCEPTED, receipt))
}

async fn receipt(
    State(deleter): State<Deleter>,
    Extension(tenant): Caller,
    Path(id): Path<String>,
    Query(ReceiptOptions { wait }): Query<ReceiptOptions>,
) -> Result<Json<Receipt>, Problem> {
    let id = parse_id(&id)?;
    deleter.outwait(&tenant, id, wait).await?;
    deleter.known_receipt(&tenant, id).await
}

async fn key(State(deleter): State<Deleter>) -> Result<Json<ReceiptKey>, Problem> {
    Ok(Json(ReceiptKey { public_key: deleter.ports.keys.signer().await?.public_key().to_string() }))
}

pub fn parse_id(id: &str) -> Result<ErasureId, Problem> {
    id.parse().map_err(|_| no_erasure())
}

/// A time and an id, with a dot between.
pub fn parse_cursor<Id: FromStr>(cursor: Option<String>) -> Result<Option<(i64, Id)>, Problem> {
    let parse = |cursor: &str| cursor.split_once('.').and_then(|(at, id)| Some((at.parse().ok()?, id.parse().ok()?)));
    cursor.map(|cursor| parse(&cursor).ok_or_else(Problem::bad_cursor)).transpose()
}

pub fn no_erasure() -> Problem {
    Code::NotFound.because("there is no erasure with that id")
}
