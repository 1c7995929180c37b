//! Beginning an erasure, or showing what one would do.

use callmem_domain::{
    ConversationKey, CustomerKey, ErasureId, Tenant,
    erasure::{ErasureScope, ErasureStatus},
};
use callmem_http::erasure::Receipt;
use callmem_runtime::Failure;
use callmem_sql::now;
use callmem_store::{
    Tx,
    erasure::{Erasure, Kind, Reach},
};
use futures::TryStreamExt;

use crate::{Deleter, receipt::Findings, sweep::Store};

impl Deleter {
    /// Begins the erasure, unless a hold blocks it or it was done before. Gives the one whose receipt answers it.
    /// `tx` is the tenant's alone.
    pub(crate) async fn carry_out(&self, mut tx: Tx, mut erasure: Erasure) -> Result<ErasureId, Failure> {
        let is_new = tx.erasure(erasure.id).await?.is_none();
        let reach = reach(&mut tx, &erasure).await?;
        let earlier = match &reach {
            Some(reach) if !tx.is_blocked(reach).await? => return self.begin(tx, erasure, reach).await,
            Some(_) => {
                erasure.status = ErasureStatus::Held;
                tx.erasure_like(&erasure, &[ErasureStatus::Held]).await?.map(|held| held.id)
            }
            None => {
                erasure.status = ErasureStatus::NotFound;
                done_before(&mut tx, &erasure).await?
            }
        };
        if let Some(earlier) = earlier.filter(|_| is_new) {
            return Ok(earlier);
        }
        tx.put_erasure(&erasure).await?;
        tx.commit().await?;
        Ok(erasure.id)
    }

    pub(crate) async fn begin(&self, mut tx: Tx, mut erasure: Erasure, reach: &Reach) -> Result<ErasureId, Failure> {
        let (tenant, id) = (tx.tenant().clone(), erasure.id);
        let bereft = match reach {
            Reach::Conversation(conversation) => tx.customer_with_prose_of(*conversation).await?,
            _ => None,
        };
        erasure.status = ErasureStatus::Pending;
        erasure.erased_at.get_or_insert_with(now);
        tx.put_erasure(&erasure).await?;
        tx.bury(id, reach).await?;
        tx.commit().await?;

        // The erasure is safe whatever the bus does: the sweeper announces what this cannot.
        let announced = async {
            self.ports.announce(&tenant, id.revision().conversation).await?;
            match bereft {
                Some(customer) => self.ports.reconsider(&tenant, customer).await.map(drop),
                None => Ok(()),
            }
        };
        if let Err(failure) = announced.await {
            tracing::warn!("an erasure has begun, but is not yet announced: {failure}");
        }
        Ok(id)
    }

    /// The receipt of a dry run. It has the status that the erasure would have, if that would not go ahead.
    pub(crate) async fn preview(&self, tenant: &Tenant, mut erasure: Erasure) -> Result<Receipt, Failure> {
        let _turn = self.surveying.lock().await;
        let mut tx = self.ports.store.read(tenant).await?;
        let Some(reach) = reach(&mut tx, &erasure).await? else {
            erasure.status = ErasureStatus::NotFound;
            return self.sign(tenant, &erasure, Findings::default()).await;
        };
        erasure.status = if tx.is_blocked(&reach).await? { ErasureStatus::Held } else { ErasureStatus::Preview };
        let findings = self.survey(tx, &reach).await?;
        self.sign(tenant, &erasure, findings).await
    }

    /// Counts what each store has of what `reach` covers.
    pub(crate) async fn survey(&self, mut tx: Tx, reach: &Reach) -> Result<Findings, Failure> {
        let (tenant, mut found) = (tx.tenant().clone(), Store::ALL.map(Store::nothing));
        let mut findings = Findings::default();
        for kind in Store::KINDS {
            let mut pages = tx.covered(reach, kind);
            while let Some(page) = pages.try_next().await? {
                findings.customers += if kind == Kind::Customer { page.len() as u64 } else { 0 };
                findings.conversations += if kind == Kind::Conversation { page.len() as u64 } else { 0 };
                for (store, found) in Store::ALL.into_iter().zip(&mut found) {
                    *found += store.count(&self.ports, &tenant, kind, &page).await?;
                }
            }
        }
        found.iter().flat_map(|counts| counts.iter()).for_each(|(store, it)| findings.add(store, it, Some(it)));
        Ok(findings)
    }
}

/// What the erasure covers as things stand, unless that is nothing.
pub async fn reach(tx: &mut Tx, erasure: &Erasure) -> Result<Option<Reach>, Failure> {
    let reach = match (erasure.scope, erasure.subject) {
        (ErasureScope::Customer, Some(key)) => Reach::Family(tx.family(CustomerKey(key)).await?.members),
        (ErasureScope::Conversation, Some(key)) => Reach::Conversation(ConversationKey(key)),
        (ErasureScope::Tenant, _) => Reach::Tenant,
        _ => return Ok(None),
    };
    Ok(tx.covers_anything(&reach).await?.then_some(reach))
}

async fn done_before(tx: &mut Tx, erasure: &Erasure) -> Result<Option<ErasureId>, Failure> {
    let kind = if erasure.scope == ErasureScope::Customer { Kind::Customer } else { Kind::Conversation };
    Ok(match erasure.subject {
        Some(key) => tx.last_erasure_of(kind, key).await?,
        None => tx.erasure_like(erasure, &[ErasureStatus::Pending, ErasureStatus::Complete]).await?.map(|it| it.id),
    })
}

/// Whom or what it names, for the audit log.
pub fn subject(erasure: &Erasure) -> (Option<CustomerKey>, Option<ConversationKey>) {
    match erasure.scope {
        ErasureScope::Conversation => (None, erasure.subject.map(ConversationKey)),
        _ => (erasure.subject.map(CustomerKey), None),
    }
}
