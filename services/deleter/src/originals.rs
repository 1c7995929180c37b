//! Where the calls that an erasure would cover were sent from.

use std::collections::BTreeSet;

use axum::{Extension, Json, extract::State};
use callmem_domain::ConversationKey;
use callmem_http::{
    Access, Caller, Payload, Problem,
    erasure::{Originals, Target},
};
use callmem_store::erasure::Kind;
use futures::TryStreamExt;

use crate::{Deleter, erasures::reach};

const MOST: usize = 100_000;

pub async fn list(
    State(deleter): State<Deleter>,
    Extension(tenant): Caller,
    access: Access,
    Payload(target): Payload<Target>,
) -> Result<Json<Originals>, Problem> {
    let (ports, erasure) = (&deleter.ports, deleter.erasure_of(&tenant, &access, &target).await?);
    let _turn = deleter.surveying.lock().await;
    let mut listing = ports.store.read(&tenant).await?;
    let Some(reach) = reach(&mut listing, &erasure).await? else { return Ok(Json(Originals::default())) };

    let (mut pages, mut originals) = (listing.covered(&reach, Kind::Conversation), BTreeSet::new());
    while let Some(page) = pages.try_next().await?.filter(|_| originals.len() <= MOST) {
        let conversations = Vec::from_iter(page.iter().map(|it| ConversationKey(it.name)));
        let keys = ports.keys.of_conversations(&tenant, &conversations).await?;
        originals.extend(ports.store.read(&tenant).await?.origins(&keys).await?);
    }
    Ok(Json(Originals { more: originals.len() > MOST, originals: originals.into_iter().take(MOST).collect() }))
}
