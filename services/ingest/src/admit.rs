//! From a staged call to a revision.

use callmem_domain::{ConversationKey, CustomerKey, Details, Fingerprint, Header, Metadata, Stage, Status, Tenant};
use callmem_http::{Accepted, Code, ImportOptions, Problem, imports::Contact};
use callmem_runtime::{Failure, Item, Staging};
use callmem_seal::{HashKey, random};
use callmem_store::{Attempt, Input, KeyName, Outcome, Position, Tx};
use jiff::Timestamp;
use serde::Serialize;

use crate::{
    Ingest,
    bars::{Likeness, refuse_if_erased, refuse_if_held},
    contact::provenance,
    decision::{Decision, decide},
    idempotency::{Sender, conclude, first_outcome},
    quiet::is_quiet,
    upload::Staged,
};

/// A call whose words or sound are in staging.
pub struct Call {
    /// What its own file says of it.
    pub details: Details,
    /// Of the turns or the recording.
    pub digest: blake3::Hash,
    pub first: Stage,
    pub kind: Kind,
    /// If its own file says that it is one of several.
    pub contact: Option<Contact>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Whole,
    Note,
    Live,
}

/// How a call was sent.
#[derive(Clone, Copy)]
pub struct Submission<'a> {
    pub tenant: &'a Tenant,
    /// The one customer whom the sender may know of.
    pub limited_to: Option<CustomerKey>,
    pub options: &'a ImportOptions,
    attempt: Option<Attempt>,
    pub position: Position,
}

impl<'a> Submission<'a> {
    pub fn new(sender: &'a Sender, options: &'a ImportOptions, attempt: Option<Attempt>) -> Self {
        Self {
            tenant: &sender.grant.tenant,
            limited_to: sender.grant.customer,
            options,
            attempt,
            position: Position::ONLY,
        }
    }

    pub fn at(self, position: Position) -> Self {
        Self { position, ..self }
    }
}

impl Call {
    /// From the file alone, so that a flag given later describes the same conversation and does not make another.
    fn derive_id(&self, hashes: &HashKey) -> Result<String, Failure> {
        Ok(call_id(match (self.kind, self.first) {
            (Kind::Live, _) => Fingerprint(random()).to_string(),
            // Sound cannot be guessed, so a recording can have the same id everywhere.
            (_, Stage::Split) => self.digest.to_string(),
            // Keyed, as a plain hash beside the masked text would give a PIN away.
            _ => fingerprint(hashes, &(self.digest.as_bytes(), &self.details))?.to_string(),
        }))
    }
}

impl Ingest {
    /// Either a revision claims the staged input, or it is destroyed.
    pub async fn admit_or_discard(&self, submission: Submission<'_>, staged: Staged) -> Result<Accepted, Problem> {
        let (tenant, Staged { call, staging }) = (submission.tenant, staged);
        let for_turns = if call.kind == Kind::Live { Some(self.ports.new_staging(tenant).await?) } else { None };
        let admitted = self.admit(submission, call, &staging, for_turns.as_ref()).await;
        // After a store's failure it is not known whether the revision was committed. The sweeper will know.
        let is_unclaimed = match &admitted {
            Ok((_, is_claimed)) => !is_claimed,
            Err(problem) => problem.status < 500,
        };
        for unclaimed in for_turns.into_iter().chain([staging]).filter(|_| is_unclaimed) {
            self.discard(tenant, unclaimed.id()).await;
        }
        admitted.map(|(accepted, _)| accepted)
    }

    /// Says too whether the staging was claimed. A live call has another `for_turns`.
    async fn admit(
        &self,
        submission: Submission<'_>,
        call: Call,
        staging: &Staging,
        for_turns: Option<&Staging>,
    ) -> Result<(Accepted, bool), Problem> {
        let Submission { tenant, limited_to, options, attempt, .. } = submission;
        staging.put(Item::Settings, &self.recipe.extraction).await?;
        if !options.hints.is_empty() {
            staging.put(Item::Hints, &options.hints).await?;
        }
        let hashes = self.ports.keys.hashes(tenant).await?;
        let mut details = options.details.clone().or(call.details.clone());
        // Under another id than the contact's, it is a call like any other.
        let contact = options.contact.as_ref().or(call.contact.as_ref());
        let contact = contact.filter(|it| options.details.id.as_ref().is_none_or(|id| *id == it.id));
        let named = contact.map(|it| it.id.clone()).or(details.id.take());
        let mut id = named.clone().map_or_else(|| call.derive_id(&hashes), Ok)?;
        if let Some(own) = limited_to.filter(|_| call.kind != Kind::Note) {
            id = self.id_for_limited_key(tenant, &hashes, own, id).await?;
        }
        let conversation = hashes.conversation(&id);
        let customer_derived = details.customer.is_none();
        let accepted = |id: String, Outcome { status, unchanged, .. }| Accepted {
            id_derived: named.as_ref() != Some(&id) && call.kind != Kind::Note,
            customer_derived,
            ..Accepted::of(id, status, unchanged)
        };

        let mut tx = self.ports.store.write(tenant, conversation).await?;
        if let Some(outcome) = first_outcome(&mut tx, attempt).await? {
            return Ok((accepted(self.id_of_outcome(&mut tx, tenant, outcome).await?, outcome), false));
        }
        let stored = tx.conversation(conversation).await?;
        if let Some(own) = limited_to.filter(|_| stored.is_some())
            && !is_theirs(&mut tx, own, conversation).await?
        {
            return Err(Code::Forbidden.because("this call has been given to another customer"));
        }
        if options.replace && stored.as_ref().is_some_and(|row| row.is_note) {
            return Err(Code::Conflict.because(format!("conflict: {id} is a note; give the call another id")));
        } else if call.kind != Kind::Live && tx.live_call(conversation).await?.is_some() {
            return Err(Code::Conflict.because(format!("conflict: {id} is a live call; close it first")));
        }
        let rivalry = match contact.zip(stored.as_ref()) {
            Some((contact, stored)) => self.join(&mut tx, tenant, stored, contact, &mut details).await?,
            None => None,
        };
        let customer = self.customer_for(&mut tx, &hashes, &details, &id).await?;
        // Or a limited key could claim somebody else's number, and so be given their next call.
        let customer = if limited_to.is_some() { customer.unlinked() } else { customer };
        let input = Input {
            customer: hashes.customer(&customer.id),
            content: hashes.fingerprint(call.digest.as_bytes()),
            details: fingerprint(&hashes, &details)?,
            recipe: self.recipe_for(&hashes, options)?,
            staging: staging.id(),
        };
        let latest = latest(&mut tx, conversation).await?;
        let decision = match rivalry.zip(latest) {
            Some((rivalry, latest)) => rivalry.decide(latest, &input, options.replace),
            None => decide(latest, &input, options.replace),
        };
        let status = match decision {
            Decision::Open => {
                if let Some(stored) = stored {
                    refuse_if_held(&mut tx, stored.customer, "replaced").await?;
                }
                let likeness = Likeness::of(&hashes, &call, details.started_at);
                // A number may be shared, so it counts only for a call that names nobody.
                let by = if customer_derived { self.hashed(&hashes, &details.identifiers) } else { Vec::new() };
                let mut arrival = likeness.arriving(conversation, input.customer, &by);
                match for_turns {
                    // It has no words to be known by until it closes.
                    Some(_) => (arrival.likenesses, arrival.proofs) = Default::default(),
                    None => likeness.keep(&mut tx, conversation).await?,
                }
                refuse_if_erased(&mut tx, &arrival).await?;
                let key = self.ports.keys.get_or_create(tenant, KeyName::Conversation(conversation)).await?;
                let is_quiet = is_quiet(options, details.started_at, Timestamp::now());
                let header = self.header(id.clone(), customer.id.clone(), details, options.source.as_deref());
                let header = Header { note: call.kind == Kind::Note, live: call.kind == Kind::Live, ..header };
                let revision = tx.open_revision(&key, conversation, &header, input, call.first).await?;
                tx.set_quiet(conversation, is_quiet).await?;
                if contact.is_some() || latest.is_some() {
                    tx.set_provenance(conversation, contact.map(|it| provenance(it, rivalry))).await?;
                }
                if self.recipe.keep_audio && call.first == Stage::Split {
                    tx.want_recording(revision, staging.id()).await?;
                }
                self.remember(&mut tx, tenant, revision, input.customer, customer).await?;
                if let Some(staging) = for_turns {
                    tx.begin_live(conversation, staging.id()).await?;
                }
                Status::Queued
            }
            Decision::Retry => tx.retry(conversation).await.map(|()| Status::Processing)?,
            Decision::Keep(status) | Decision::Yield(status) => status,
            Decision::Conflict => {
                let remedy = if call.kind == Kind::Live { "" } else { ", or ingest it with --replace" };
                let cause = format!("conflict: {id} already has other content or details; give it another id{remedy}");
                return Err(Code::Conflict.because(cause));
            }
        };
        let left = latest.filter(|_| decision != Decision::Open).map_or(input, |(_, stored)| stored);
        self.note_file(&mut tx, &hashes, submission, conversation, &left).await?;
        let outranked = matches!(decision, Decision::Yield(_));
        let unchanged = outranked || matches!(decision, Decision::Keep(_));
        let outcome = Outcome { conversation, status, unchanged, turns: 0 };
        conclude(tx, attempt, outcome).await?;
        self.announce(tenant, conversation).await;
        Ok((Accepted { outranked, ..accepted(id, outcome) }, decision == Decision::Open))
    }

    /// What was committed is safe whatever the bus does: the sweeper announces what this cannot.
    pub async fn announce(&self, tenant: &Tenant, conversation: ConversationKey) {
        if let Err(failure) = self.ports.announce(tenant, conversation).await {
            tracing::warn!("accepted, but not yet announced: {failure}");
        }
    }

    /// A limited key's new calls have ids of their customer's own, or a refusal would tell it which others are taken.
    async fn id_for_limited_key(
        &self,
        tenant: &Tenant,
        hashes: &HashKey,
        own: CustomerKey,
        id: String,
    ) -> Result<String, Failure> {
        if is_theirs(&mut self.ports.store.read(tenant).await?, own, hashes.conversation(&id)).await? {
            return Ok(id);
        }
        Ok(call_id(fingerprint(hashes, &(own.0, id))?.to_string()))
    }

    async fn id_of_outcome(&self, tx: &mut Tx, tenant: &Tenant, outcome: Outcome) -> Result<String, Problem> {
        let erased = || Code::Erased.because("erased: what this request made has since been erased");
        let row = tx.conversation(outcome.conversation).await?.ok_or_else(erased)?;
        let key = self.ports.conversation_key(tenant, outcome.conversation).await?;
        Ok(tx.header(&key, row.shown).await?.id)
    }

    /// Hints count as settings do: under others, the same call can replace itself.
    pub fn recipe_for(&self, hashes: &HashKey, options: &ImportOptions) -> Result<Fingerprint, Failure> {
        fingerprint(hashes, &(&self.recipe, &options.hints))
    }

    fn header(&self, id: String, customer: String, details: Details, source: Option<&str>) -> Header {
        let source = source.and_then(|name| self.masked(name));
        let Details { identifiers, started_at, metadata, .. } = details;
        let metadata = self.rules.mask_metadata(metadata);
        Header { id, customer, identifiers, started_at, metadata, source, note: false, live: false }
    }

    pub fn masked(&self, file: &str) -> Option<String> {
        let masked = self.rules.mask_metadata(Metadata::from_iter([("file".into(), file.into())]));
        masked.values().next()?.as_str().map(String::from)
    }
}

fn call_id(hash: String) -> String {
    format!("call-{hash:.16}")
}

/// Whether the conversation is there, and is this customer's both as it is shown and as it is being replaced.
async fn is_theirs(tx: &mut Tx, customer: CustomerKey, conversation: ConversationKey) -> Result<bool, Failure> {
    let Some(row) = tx.conversation(conversation).await? else { return Ok(false) };
    let family = tx.family(customer).await?.members;
    Ok(family.contains(&row.customer) && family.contains(&tx.input(row.latest).await?.customer))
}

async fn latest(tx: &mut Tx, conversation: ConversationKey) -> Result<Option<(Status, Input)>, Failure> {
    let Some(stored) = tx.conversation(conversation).await? else { return Ok(None) };
    Ok(Some((stored.status, tx.input(stored.latest).await?)))
}

pub fn fingerprint(hashes: &HashKey, value: &impl Serialize) -> Result<Fingerprint, Failure> {
    Ok(hashes.fingerprint(&serde_json::to_vec(value).map_err(Failure::permanent)?))
}
