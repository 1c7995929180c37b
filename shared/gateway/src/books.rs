//! A tenant's spend and log.

use callmem_domain::{Cost, Fingerprint, LlmCall, Tenant};
use callmem_llm::{Reply, Request};
use callmem_runtime::{Failure, Ports};
use callmem_seal::DataKey;
use callmem_store::{Account, Exchange, Logged, today};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    Caps,
    call::{Call, Made},
};

#[derive(Clone, Copy)]
pub struct Books<'a> {
    pub ports: &'a Ports,
    pub tenant: &'a Tenant,
}

/// A call's worst case, charged before it is made. So calls made at once cannot pass a cap together, and one that a
/// crash cuts short is still counted.
#[must_use]
pub struct Reservation {
    account: Account,
    cost: Cost,
}

/// What the log seals.
#[derive(Serialize, Deserialize)]
struct Said<Q = Request, A = Reply> {
    request: Q,
    reply: Option<A>,
}

/// What a logged call asked, and its answer, if it had one of this shape. `key` is the joint key of its sources.
pub fn logged_answer<T: DeserializeOwned>(logged: &Logged, key: &DataKey) -> Result<Option<(Request, T)>, Failure> {
    let Said { request, reply } = logged.open::<Said>(key)?;
    let answer = reply.and_then(|reply| serde_json::from_value(reply.json().ok()?).ok());
    Ok(answer.map(|answer| (request, answer)))
}

impl Books<'_> {
    /// None if the call could take the day's spend past a cap.
    pub async fn reserve(&self, call: &Call<'_>, caps: Caps) -> Result<Option<Reservation>, Failure> {
        let (day, cost) = (today(), call.worst_case());
        let mut tx = self.ports.store.write_spend(self.tenant).await?;
        let spent = tx.spend(&(day..=day)).await?.into_iter().map(|(_, spent)| spent);
        if !caps.allow(spent.chain([cost]).sum()) {
            return Ok(None);
        }
        let account = Account { day, tier: call.ask.tier, task: call.ask.task.into() };
        tx.charge(&account, cost, Cost::default()).await?;
        tx.commit().await?;
        Ok(Some(Reservation { account, cost }))
    }

    /// For a call that was not sent after all.
    pub async fn release(&self, held: Reservation) -> Result<(), Failure> {
        let mut tx = self.ports.store.write_spend(self.tenant).await?;
        tx.charge(&held.account, Cost::default(), held.cost).await?;
        Ok(tx.commit().await?)
    }

    /// Charges what the call did cost. `is_logged_elsewhere` leaves its figures here too.
    pub async fn settle(&self, held: Reservation, call: &LlmCall, is_logged_elsewhere: bool) -> Result<(), Failure> {
        let mut tx = self.ports.store.write_spend(self.tenant).await?;
        tx.charge(&held.account, call.cost(), held.cost).await?;
        if is_logged_elsewhere {
            tx.log_call::<Said>(call, None).await?;
        }
        Ok(tx.commit().await?)
    }

    /// `key` is the joint key of the call's sources, if it has any.
    pub async fn log(&self, call: &Call<'_>, made: &Made, key: Option<&DataKey>) -> Result<(), Failure> {
        let text = &Said { request: &call.ask.request, reply: made.reply.as_ref().ok() };
        let request = text.reply.and(Some(self.fingerprint(call).await?));
        let mut tx = self.ports.store.write_spend(self.tenant).await?;
        // A source may have been erased while the model was thinking.
        let are_sources_there = tx.has_sources(&call.ask.sources).await?;
        let key = key.filter(|_| are_sources_there);
        tx.log_call(&made.figures, key.map(|key| Exchange { sources: &call.ask.sources, key, request, text })).await?;
        Ok(tx.commit().await?)
    }

    /// The reply that the same model last gave to the same request, at today's price.
    pub async fn look_up(&self, call: &Call<'_>) -> Result<Option<Made>, Failure> {
        let request = self.fingerprint(call).await?;
        let Some(logged) = self.ports.store.read(self.tenant).await?.last_reply_to(request).await? else {
            return Ok(None);
        };
        let Some(key) = self.ports.keys.joint(self.tenant, &logged.sources).await? else { return Ok(None) };
        let reply = logged.open::<Said>(&key)?.reply;
        let usd = call.price.of(logged.call.input_tokens, logged.call.output_tokens);
        let figures = LlmCall { outcome: LlmCall::FROM_LOG.into(), usd, ..logged.call };
        Ok(reply.map(|reply| Made { figures, reply: Ok(reply) }))
    }

    async fn fingerprint(&self, call: &Call<'_>) -> Result<Fingerprint, Failure> {
        let request = serde_json::to_vec(&(call.model, &call.ask.request)).map_err(Failure::permanent)?;
        Ok(self.ports.keys.hashes(self.tenant).await?.fingerprint(&request))
    }
}
