//! Live calls: opened, appended to, and closed.

mod chores;
mod revise;

use axum::{
    Json,
    body::{Body, to_bytes},
    extract::State,
    http::StatusCode,
};
use callmem_domain::{ConversationKey, ReadOptions, Stage, Status};
use callmem_http::{Accepted, Access, Code, ImportOptions, Path, Problem, Query, calls::Appended};
use callmem_runtime::Failure;
use callmem_store::{KeyName, LiveCall, Outcome, Tx};
pub use chores::{LiveSettings, start};

use crate::{
    Ingest,
    admit::{Call, Kind},
    idempotency::{Sender, conclude, first_outcome},
    invalid,
    send::only_call,
    upload::{Staged, unreadable},
};

/// Each is over twenty hours of talk.
const MAX_TURNS: usize = 20_000;
const MAX_MIB: usize = 4;

pub async fn open(
    State(ingest): State<Ingest>,
    access: Access,
    sender: Sender,
    Query(reading): Query<ReadOptions>,
    body: Body,
) -> Result<(StatusCode, Json<Accepted>), Problem> {
    let details = callmem_formats::read_details(&whole(body).await?, &reading).map_err(invalid)?;
    // The first revision has no turns, and nothing to do but be rid of its staging.
    let call = Call { details, digest: blake3::hash(b"live"), first: Stage::Shred, kind: Kind::Live, contact: None };
    let staged = Staged { call, staging: ingest.ports.new_staging(&sender.grant.tenant).await? };
    let accepted = ingest.submit(&access, &sender, "open", ImportOptions::default(), staged).await?;
    Ok((StatusCode::ACCEPTED, Json(accepted)))
}

pub async fn append(
    State(ingest): State<Ingest>,
    sender: Sender,
    Path(id): Path<String>,
    body: Body,
) -> Result<(StatusCode, Json<Appended>), Problem> {
    // By the reader of whole calls, so that the closed call has the very turns that it would have.
    let turns = only_call(whole(body).await?, ReadOptions::default()).await?.transcript.turns;
    let list = serde_json::to_vec(&turns).map_err(Failure::permanent)?;
    let attempt = ingest.attempt(&sender, ("append", &id, &turns)).await?;
    let (ports, tenant) = (&ingest.ports, &sender.grant.tenant);
    let conversation = ports.keys.hashes(tenant).await?.conversation(&id);

    let mut tx = ports.store.write(tenant, conversation).await?;
    let status = status_of(&mut tx, conversation).await?;
    let outcome = match first_outcome(&mut tx, attempt).await? {
        Some(outcome) => outcome,
        None => {
            let call = with_room(tx.live_call(conversation).await?, turns.len(), list.len())?;
            let key = ports.keys.get(tenant, KeyName::Staging(call.staging)).await?;
            tx.append_turns(&key, call, turns.len(), &list).await?;
            let status = if status == Status::Failed { status } else { Status::Processing };
            let outcome = Outcome { conversation, status, unchanged: false, turns: call.turns + turns.len() };
            conclude(tx, attempt, outcome).await?;
            ingest.announce(tenant, conversation).await;
            outcome
        }
    };
    Ok((StatusCode::ACCEPTED, Json(Appended { id, status: outcome.status, turns: outcome.turns })))
}

/// A conversation that is not open is left as it is.
pub async fn close(
    State(ingest): State<Ingest>,
    access: Access,
    Path(id): Path<String>,
) -> Result<(StatusCode, Json<Accepted>), Problem> {
    let (ports, tenant) = (&ingest.ports, &access.grant().tenant);
    let conversation = ports.keys.hashes(tenant).await?.conversation(&id);
    let unchanged = !ingest.close(tenant, conversation, i64::MAX).await?;
    let status = status_of(&mut ports.store.read(tenant).await?, conversation).await?;
    Ok((StatusCode::ACCEPTED, Json(Accepted::of(id, status, unchanged))))
}

/// The route's guard has bounded it.
async fn whole(body: Body) -> Result<Vec<u8>, Problem> {
    Ok(to_bytes(body, usize::MAX).await.map_err(unreadable)?.into())
}

async fn status_of(tx: &mut Tx, conversation: ConversationKey) -> Result<Status, Problem> {
    Ok(tx.conversation(conversation).await?.ok_or_else(Problem::no_conversation)?.status)
}

fn with_room(call: Option<LiveCall>, turns: usize, bytes: usize) -> Result<LiveCall, Problem> {
    let call = call.ok_or_else(|| Code::Conflict.because("the conversation is closed, and takes no more turns"))?;
    if call.turns + turns > MAX_TURNS || call.bytes + bytes > MAX_MIB << 20 {
        let limit = format!("a live call can have at most {MAX_TURNS} turns, in {MAX_MIB} MiB");
        return Err(Code::TooLarge.because(format!("{limit}; close it, and open another for the rest")));
    }
    Ok(call)
}
