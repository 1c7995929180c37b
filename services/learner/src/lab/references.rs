//! Reference sets. Each call is sealed by itself, so that an erasure takes it out and leaves the rest.

mod sources;

use std::collections::{BTreeMap, BTreeSet};

use axum::{
    Extension, Json,
    body::Bytes,
    extract::{State, rejection::BytesRejection},
    http::StatusCode,
};
use callmem_domain::{ConversationKey, MaskedTurn, RecordType, Tenant};
use callmem_http::{
    Caller, Code, Path, Payload, Problem, Query,
    models::{Labeller, NewReference, Reference, References, ReviewedReference},
};
use callmem_runtime::Ports;
use callmem_scoring::Labelled;
use callmem_seal::HashKey;
use callmem_store::{
    KeyName, Tx,
    erasure::Kind,
    models::{Asset, AssetKind, SealedCall},
    time,
};
use serde::{Deserialize, Serialize};

use super::{
    Lab,
    assets::{begin_asset, destroy_asset},
    invalid,
};

pub const MOST_BYTES: usize = 16 << 20;
const MOST_CALLS: usize = 2000;
const MOST_SETS: usize = 20;

pub type Set = Asset<Frozen>;

/// A set as it was frozen.
#[derive(Serialize, Deserialize)]
pub struct Frozen {
    pub labeller: Labeller,
    labels: BTreeMap<String, u32>,
    calls: usize,
}

pub struct Call {
    /// What its id stands for, if it has one.
    pub conversation: Option<ConversationKey>,
    pub labels: Labelled<MaskedTurn>,
}

pub async fn add_file(
    State(lab): State<Lab>,
    Extension(tenant): Caller,
    Query(NewReference { name, labeller }): Query<NewReference>,
    file: Result<Bytes, BytesRejection>,
) -> Result<(StatusCode, Json<Reference>), Problem> {
    let (_bench, file) = (lab.bench()?, file.map_err(|rejection| Code::BadRequest.because(rejection))?);
    lab.check_name(&tenant, &name).await?;
    let calls = sources::from_file(&lab, &tenant, file).await?;
    Ok((StatusCode::CREATED, Json(lab.freeze(&tenant, &name, labeller, calls).await?)))
}

pub async fn add_reviewed(
    State(lab): State<Lab>,
    Extension(tenant): Caller,
    Payload(ReviewedReference { name }): Payload<ReviewedReference>,
) -> Result<(StatusCode, Json<Reference>), Problem> {
    let _bench = lab.bench()?;
    lab.check_name(&tenant, &name).await?;
    let calls = sources::from_reviews(&lab.ports, &tenant).await?;
    Ok((StatusCode::CREATED, Json(lab.freeze(&tenant, &name, Labeller::People, calls).await?)))
}

pub async fn list(
    State(Lab { ports, .. }): State<Lab>,
    Extension(tenant): Caller,
) -> Result<Json<References>, Problem> {
    let hashes = ports.keys.hashes(&tenant).await?;
    let (mut tx, mut references) = (ports.store.read(&tenant).await?, Vec::new());
    for set in tx.assets(AssetKind::Reference).await? {
        references.push(describe(&mut tx, &hashes, set).await?);
    }
    Ok(Json(References { references }))
}

pub async fn remove(
    State(Lab { ports, .. }): State<Lab>,
    Extension(tenant): Caller,
    Path(name): Path<String>,
) -> Result<Json<Reference>, Problem> {
    let hashes = ports.keys.hashes(&tenant).await?;
    let mut tx = ports.store.write_models(&tenant).await?;
    let set = find(&mut tx, Some(&name)).await?;
    let (asset, removed) = (set.id, describe(&mut tx, &hashes, set).await?);
    destroy_asset(&ports, tx, asset).await?;
    Ok(Json(removed))
}

/// With no name, the only one.
pub async fn find(tx: &mut Tx, name: Option<&str>) -> Result<Set, Problem> {
    let mut sets: Vec<Set> = tx.assets(AssetKind::Reference).await?;
    sets.retain(|set| name.is_none_or(|name| set.name == name));
    if sets.len() > 1 {
        let names = Vec::from_iter(sets.into_iter().map(|set| set.name)).join(", ");
        return Err(invalid(format!("name the reference set to use: one of {names}")));
    }
    let lacking = || Code::NotFound.because("there is no such reference set; `callmem models reference add` makes one");
    sets.pop().ok_or_else(lacking)
}

/// The calls that it has now, and their checksum.
pub async fn open(ports: &Ports, tenant: &Tenant, set: &Set) -> Result<(Vec<Call>, String), Problem> {
    let (key, hashes) = (ports.keys.get(tenant, KeyName::Asset(set.id)).await?, ports.keys.hashes(tenant).await?);
    let sealed = ports.store.read(tenant).await?.reference_calls(set.id).await?;
    let stored = |call: &SealedCall| call.conversation.filter(|_| call.is_stored);
    let keys = ports.keys.of_conversations(tenant, &Vec::from_iter(sealed.iter().filter_map(stored))).await?;
    let (mut calls, mut digests) = (Vec::new(), Vec::new());
    for call in &sealed {
        let own = stored(call).and_then(|conversation| keys.get(&conversation));
        if own.is_some() == call.is_stored {
            calls.push(Call { conversation: call.conversation, labels: call.open(&key, own)? });
            digests.push(&call.digest);
        }
    }
    Ok((calls, hashes.link(digests)))
}

impl Lab {
    async fn check_name(&self, tenant: &Tenant, name: &str) -> Result<(), Problem> {
        // The same rule keeps a tenant's name safe in a path and on a terminal.
        name.parse::<Tenant>().map_err(|error| invalid(error.to_string().replace("tenant", "reference set")))?;
        let sets: Vec<Set> = self.ports.store.read(tenant).await?.assets(AssetKind::Reference).await?;
        if sets.iter().any(|set| set.name == name) { Err(frozen_already()) } else { Ok(()) }
    }

    /// A call that is there twice is kept once, since it tells no more the second time. An erased one is left out.
    async fn freeze(
        &self,
        tenant: &Tenant,
        name: &str,
        labeller: Labeller,
        calls: Vec<Call>,
    ) -> Result<Reference, Problem> {
        let (Ports { keys, .. }, tasks) = (&self.ports, self.open_tasks(tenant).await?);
        if tasks.iter().all(|&task| labels_of(task, &calls) == 0) {
            return Err(invalid("its calls have no label of any type but the secrets, which are not gated"));
        }
        let hashes = keys.hashes(tenant).await?;
        let (mut tx, asset) = begin_asset(&self.ports, tenant, (AssetKind::Reference, MOST_SETS), name).await?;
        let asset = asset.ok_or_else(frozen_already)?;
        let key = keys.get_or_create(tenant, KeyName::Asset(asset)).await?;
        let own_keys =
            keys.of_conversations(tenant, &Vec::from_iter(calls.iter().flat_map(|it| it.conversation))).await?;
        let (mut kept, mut digests) = (Vec::new(), BTreeSet::new());
        for call in calls {
            let own = match call.conversation {
                Some(named) if tx.conversation(named).await?.is_some() => own_keys.get(&named),
                Some(named) if tx.last_erasure_of(Kind::Conversation, named.0).await?.is_some() => {
                    continue;
                }
                _ => None,
            };
            let json = serde_json::to_vec(&call.labels).map_err(|error| Code::Internal.because(error))?;
            let digest = hashes.fingerprint(&json).to_string();
            if digests.insert(digest.clone()) {
                let sealed = SealedCall::new((&key, own), kept.len(), call.conversation, digest, &call.labels)?;
                tx.add_reference_call(asset, &sealed).await?;
                kept.push(call);
            }
        }
        let labels = tasks.iter().map(|&task| (task.to_string(), labels_of(task, &kept))).filter(|(_, it)| *it > 0);
        tx.describe_asset(asset, &Frozen { labeller, labels: labels.collect(), calls: kept.len() }).await?;
        let set = find(&mut tx, Some(name)).await?;
        let frozen = describe(&mut tx, &hashes, set).await?;
        tx.commit().await?;
        Ok(frozen)
    }
}

pub fn labels_of(task: RecordType, calls: &[Call]) -> u32 {
    calls.iter().map(|call| call.labels.tally(task, &[]).labelled).sum()
}

async fn describe(tx: &mut Tx, hashes: &HashKey, set: Set) -> Result<Reference, Problem> {
    let (digests, Frozen { labeller, labels, calls }) = (tx.reference_digests(set.id).await?, set.about);
    let (left, checksum) = (digests.len(), hashes.link(digests));
    let erased = calls.saturating_sub(left);
    Ok(Reference { name: set.name, labeller, frozen_at: time(set.added_at), labels, calls: left, erased, checksum })
}

fn frozen_already() -> Problem {
    Code::Conflict.because("a reference set has that name, and is frozen; give this one another")
}
