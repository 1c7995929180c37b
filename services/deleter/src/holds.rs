//! Legal holds, and the erasures that wait for them.

use axum::{Extension, Json, extract::State};
use callmem_domain::{CustomerKey, ErasureId, Tenant, erasure::ErasureStatus};
use callmem_http::{
    Access, Caller, Code, Limits, Path, Payload, Problem, Query,
    erasure::{Hold, HoldOptions, Holds, NewHold, Released},
    memory::unknown_customer,
};
use callmem_runtime::Failure;
use callmem_sql::now;
use callmem_store::{KeyName, Tx, erasure as store};

use crate::{Deleter, erasures::reach, routes::parse_cursor, time};

const MAX_REASON_CHARS: usize = 1000;
const ALL: usize = u32::MAX as usize;

/// Placing it again changes only its reason.
pub async fn place(
    State(deleter): State<Deleter>,
    Extension(tenant): Caller,
    access: Access,
    Path(id): Path<String>,
    Payload(NewHold { reason }): Payload<NewHold>,
) -> Result<Json<Hold>, Problem> {
    if reason.as_ref().is_some_and(|reason| reason.chars().nth(MAX_REASON_CHARS).is_some()) {
        return Err(Code::TooLarge.because(format!("a reason can be at most {MAX_REASON_CHARS} characters")));
    }
    let (mut tx, customer) = deleter.turn_to(&tenant, &access, &id).await?;
    let earlier =
        tx.holds_in_force(Some(customer), None, u32::MAX).await?.into_iter().find(|hold| hold.customer == customer);
    let hold = earlier.unwrap_or(store::Hold::on(customer));
    tx.put_hold(hold).await?;
    if let Some(reason) = &reason {
        tx.put_hold_reason(&deleter.ports.keys.get(&tenant, KeyName::Customer(customer)).await?, hold, reason).await?;
    }
    let placed = deleter.describe(&mut tx, hold).await?;
    tx.commit().await?;
    Ok(Json(placed))
}

pub async fn release(
    State(deleter): State<Deleter>,
    Extension(tenant): Caller,
    access: Access,
    Path(id): Path<String>,
) -> Result<Json<Released>, Problem> {
    let (mut tx, customer) = deleter.turn_to(&tenant, &access, &id).await?;
    let mut released = Released { holds: Vec::new(), receipts: Vec::new() };
    for hold in tx.holds_in_force(Some(customer), None, u32::MAX).await? {
        let hold = store::Hold { released_at: Some(now()), ..hold };
        tx.put_hold(hold).await?;
        released.holds.push(deleter.describe(&mut tx, hold).await?);
    }
    if released.holds.is_empty() {
        return Err(Code::NotFound.because("the customer is under no legal hold"));
    }
    let waiting = tx.erasures(&[ErasureStatus::Held], None, ALL).await?;
    let family = tx.family(customer).await?.members;
    let replaced = tx.retire_replaced(&family).await?;
    tx.commit().await?;
    for conversation in replaced {
        deleter.ports.announce(&tenant, conversation).await?;
    }

    // Another process may be the one to begin them, and one may answer another.
    deleter.resume_held(&tenant).await?;
    for erasure in waiting.iter().rev() {
        let receipt = deleter.receipt(&tenant, erasure.id).await?.filter(|it| it.status != ErasureStatus::Held);
        if let Some(receipt) = receipt.filter(|new| released.receipts.iter().all(|it| it.id != new.id)) {
            released.receipts.push(receipt);
        }
    }
    Ok(Json(released))
}

pub async fn list(
    State(deleter): State<Deleter>,
    Extension(tenant): Caller,
    Extension(limits): Extension<Limits>,
    Query(HoldOptions { customer, cursor, limit }): Query<HoldOptions>,
) -> Result<Json<Holds>, Problem> {
    let (size, hashes) = (limits.page(limit)?, deleter.ports.keys.hashes(&tenant).await?);
    let (mut tx, mut holds) = (deleter.ports.store.read(&tenant).await?, Vec::new());
    let page = tx.holds_in_force(customer.map(|id| hashes.customer(&id)), parse_cursor(cursor)?, size).await?;
    let cursor = page.get(size as usize - 1).map(|last| format!("{}.{}", last.placed_at, last.customer));
    for hold in page {
        // A hold that came from a log may be on somebody whom the restored backup did not know yet.
        if tx.has_customer(hold.customer).await? {
            holds.push(deleter.describe(&mut tx, hold).await?);
        }
    }
    Ok(Json(Holds { holds, cursor }))
}

impl Deleter {
    /// Begins each erasure that no hold blocks any longer, oldest first.
    pub(crate) async fn resume_held(&self, tenant: &Tenant) -> Result<(), Failure> {
        let held = self.ports.store.read(tenant).await?.erasures(&[ErasureStatus::Held], None, ALL).await?;
        for erasure in held.iter().rev() {
            // Looked at first without stopping the tenant's writers, since most are still blocked.
            if unblocked(&mut self.ports.store.read(tenant).await?, erasure.id).await?.is_some() {
                let mut tx = self.ports.store.write_alone(tenant).await?;
                if let Some(erasure) = unblocked(&mut tx, erasure.id).await? {
                    self.carry_out(tx, erasure).await?;
                }
            }
        }
        Ok(())
    }

    /// The tenant's turn alone, so that no replacement is being accepted, or erasure begun, while a hold changes.
    async fn turn_to(&self, tenant: &Tenant, access: &Access, id: &str) -> Result<(Tx, CustomerKey), Problem> {
        let customer = self.ports.keys.hashes(tenant).await?.customer(id);
        access.about(Some(customer), None);
        let mut tx = self.ports.store.write_alone(tenant).await?;
        if tx.has_customer(customer).await? { Ok((tx, customer)) } else { Err(unknown_customer()) }
    }

    async fn describe(&self, tx: &mut Tx, hold: store::Hold) -> Result<Hold, Failure> {
        let key = self.ports.keys.get(tx.tenant(), KeyName::Customer(hold.customer)).await?;
        Ok(Hold {
            customer: tx.customer_id(&key, hold.customer).await?,
            reason: tx.hold_reason(&key, hold).await?,
            placed_at: time(hold.placed_at),
            released_at: hold.released_at.map(time),
        })
    }
}

async fn unblocked(tx: &mut Tx, id: ErasureId) -> Result<Option<store::Erasure>, Failure> {
    let Some(erasure) = tx.erasure(id).await?.filter(|it| it.status == ErasureStatus::Held) else { return Ok(None) };
    match reach(tx, &erasure).await? {
        Some(reach) if tx.is_blocked(&reach).await? => Ok(None),
        _ => Ok(Some(erasure)),
    }
}
