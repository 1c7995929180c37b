//! From a staged call to a revision.

use callmem_domain::{ConversationKey, Details, Fingerprint, Header, Metadata, Stage, Status, Tenant};
use callmem_http::{Accepted, Code, ImportOptions, Problem};
use callmem_runtime::{Failure, Item, Staging};
use callmem_seal::HashKey;
use callmem_store::{Input, KeyName, Tx};
use serde::Serialize;

use crate::{
    Ingest,
    bars::{Likeness, refuse_if_erased, refuse_if_held},
    decision::{Decision, decide},
};

/// A call whose words or sound are in staging.
pub struct Call {
    /// What its own file says of it.
    pub details: Details,
    /// Of the turns or the recording.
    pub digest: blake3::Hash,
    pub first: Stage,
    pub is_note: bool,
}

impl Call {
    /// From the file alone, so that a flag given later describes the same conversation and does not make another.
    fn derive_id(&self, hashes: &HashKey) -> Result<String, Failure> {
        let derived = match self.first {
            // Sound cannot be guessed, so a recording can have the same id everywhere.
            Stage::Split => self.digest.to_string(),
            // Keyed, as a plain hash beside the masked text would give a PIN away.
            _ => fingerprint(hashes, &(self.digest.as_bytes(), &self.details))?.to_string(),
        };
        Ok(format!("call-{derived:.16}"))
    }
}

impl Ingest {
    /// Either a revision claims the staged input, or it is destroyed.
    pub async fn admit_or_discard(
        &self,
        tenant: &Tenant,
        options: &ImportOptions,
        staged: Result<Call, Problem>,
        staging: &Staging,
    ) -> Result<Accepted, Problem> {
        let admitted = async { self.admit(tenant, options, staged?, staging).await }.await;
        // After a store's failure it is not known whether the revision was committed. The sweeper will know.
        let is_unclaimed = match &admitted {
            Ok((_, decision)) => *decision != Decision::Open,
            Err(problem) => problem.status < 500,
        };
        if is_unclaimed {
            self.ports.discard_upload(tenant, staging.id()).await?;
        }
        admitted.map(|(accepted, _)| accepted)
    }

    async fn admit(
        &self,
        tenant: &Tenant,
        options: &ImportOptions,
        call: Call,
        staging: &Staging,
    ) -> Result<(Accepted, Decision), Problem> {
        staging.put(Item::Settings, &self.recipe.extraction).await?;
        let hashes = self.ports.keys.hashes(tenant).await?;
        let mut details = options.details.clone().or(call.details.clone());
        let (id_derived, customer_derived) = (details.id.is_none(), details.customer.is_none());
        let id = details.id.take().map_or_else(|| call.derive_id(&hashes), Ok)?;
        let conversation = hashes.conversation(&id);

        let mut tx = self.ports.store.write(tenant, conversation).await?;
        let stored = tx.conversation(conversation).await?;
        if options.replace && stored.as_ref().is_some_and(|row| row.is_note) {
            return Err(Code::Conflict.because(format!("conflict: {id} is a note; give the call another id")));
        }
        let customer = self.customer_for(&mut tx, tenant, &hashes, &details, &id).await?;
        let input = Input {
            customer: hashes.customer(&customer.id),
            content: hashes.fingerprint(call.digest.as_bytes()),
            details: fingerprint(&hashes, &details)?,
            recipe: fingerprint(&hashes, &self.recipe)?,
            staging: staging.id(),
        };
        let decision = decide(latest(&mut tx, conversation).await?, &input, options.replace);
        let status = match decision {
            Decision::Open => {
                if let Some(stored) = stored {
                    refuse_if_held(&mut tx, stored.customer, "replaced").await?;
                }
                let likeness = Likeness::of(&hashes, &call, details.started_at);
                // A number may be shared, so it counts only for a call that names nobody.
                let by = if customer_derived { self.hashed(&hashes, &details.identifiers) } else { Vec::new() };
                refuse_if_erased(&mut tx, &likeness.arriving(conversation, input.customer, &by)).await?;
                likeness.keep(&mut tx, conversation).await?;
                let key = self.ports.keys.get_or_create(tenant, KeyName::Conversation(conversation)).await?;
                let header = self.header(id.clone(), customer.id.clone(), details, options.source.as_deref());
                let header = Header { note: call.is_note, ..header };
                let revision = tx.open_revision(&key, conversation, &header, input, call.first).await?;
                self.remember(&mut tx, tenant, revision, input.customer, customer).await?;
                Status::Queued
            }
            Decision::Retry => tx.retry(conversation).await.map(|()| Status::Processing)?,
            Decision::Keep(status) => status,
            Decision::Conflict => {
                let remedy = "give it another id, or ingest it with --replace";
                return Err(
                    Code::Conflict.because(format!("conflict: {id} already has other content or details; {remedy}"))
                );
            }
        };
        if let Some(origin) = options.origin.as_ref().or(options.source.as_ref()).and_then(|it| self.masked(it)) {
            let key = self.ports.conversation_key(tenant, conversation).await?;
            tx.add_origin(&key, &hashes, conversation, &origin).await?;
        }
        tx.commit().await?;

        // The call is safe whatever the bus does: the sweeper announces what this cannot.
        if let Err(failure) = self.ports.announce(tenant, conversation).await {
            tracing::warn!("accepted, but not yet announced: {failure}");
        }
        Ok((
            Accepted { id, status, unchanged: matches!(decision, Decision::Keep(_)), id_derived, customer_derived },
            decision,
        ))
    }

    fn header(&self, id: String, customer: String, details: Details, source: Option<&str>) -> Header {
        let source = source.and_then(|name| self.masked(name));
        let Details { identifiers, started_at, metadata, .. } = details;
        let metadata = self.rules.mask_metadata(metadata);
        Header { id, customer, identifiers, started_at, metadata, source, note: false }
    }

    fn masked(&self, file: &str) -> Option<String> {
        let masked = self.rules.mask_metadata(Metadata::from_iter([("file".into(), file.into())]));
        masked.values().next()?.as_str().map(String::from)
    }
}

async fn latest(tx: &mut Tx, conversation: ConversationKey) -> Result<Option<(Status, Input)>, Failure> {
    let Some(stored) = tx.conversation(conversation).await? else { return Ok(None) };
    Ok(Some((stored.status, tx.input(stored.latest).await?)))
}

fn fingerprint(hashes: &HashKey, value: &impl Serialize) -> Result<Fingerprint, Failure> {
    Ok(hashes.fingerprint(&serde_json::to_vec(value).map_err(Failure::permanent)?))
}
