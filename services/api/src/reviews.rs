//! What is waiting for a person's word, and what people have said.

use std::{fmt, str::FromStr};

use axum::{Extension, Json, extract::State};
use callmem_domain::{Record, RecordType, Review, Revision};
use callmem_http::{
    About, Access, Action, Caller, Limits, Operation, Path, Problem, Query, Routes, Scope,
    reviews::{QueueOptions, ReviewQueue, TurnInDoubt},
    tasks::check_types,
};
use callmem_seal::DataKey;
use callmem_store::{Cursor, Tx};

use crate::Api;

/// Bounds one request's work where few calls have doubts.
const CALLS_A_PAGE: u32 = 200;

pub fn routes() -> Routes<Api> {
    Routes::new()
        .add(
            Operation::get("/v1/reviews", "List the turns to review")
                .needs(Scope::Read)
                .about(About::Tenant)
                .audited(Action::Read),
            queue,
        )
        .add(
            Operation::get("/v1/conversations/{id}/review", "Get a conversation's review")
                .needs(Scope::Read)
                .about(About::Conversation)
                .audited(Action::Read),
            review,
        )
}

async fn review(
    State(api): State<Api>,
    Extension(tenant): Caller,
    Path(id): Path<String>,
) -> Result<Json<Review>, Problem> {
    let conversation = api.ports.keys.hashes(&tenant).await?.conversation(&id);
    let key = api.ports.keys.of_conversations(&tenant, &[conversation]).await?.remove(&conversation);
    let mut tx = api.ports.store.read(&tenant).await?;
    let (row, key) = tx.conversation(conversation).await?.zip(key).ok_or_else(Problem::no_conversation)?;
    Ok(Json(tx.review_of(&key, row.shown).await?.unwrap_or_default()))
}

async fn queue(
    State(api): State<Api>,
    Extension(tenant): Caller,
    Extension(limits): Extension<Limits>,
    access: Access,
    Query(options): Query<QueueOptions>,
) -> Result<Json<ReviewQueue>, Problem> {
    let size = limits.page(options.limit)? as usize;
    check_types(options.kind.as_slice(), &api.ports.tasks(&tenant).await?)?;
    let from: Option<Place> = options.cursor.map(|cursor| cursor.parse()).transpose()?;
    let mut tx = api.ports.store.read(&tenant).await?;
    let later = tx.conversations(None, from.map(|it| it.call), CALLS_A_PAGE).await?;
    let end = later.get(CALLS_A_PAGE as usize - 1).map(|last| Place { call: last.cursor, turn: usize::MAX });
    let begun = match from {
        Some(from) => tx.conversation(from.call.conversation()).await?.map(|row| (row, from.turn)),
        None => None,
    };
    let calls = Vec::from_iter(begun.into_iter().chain(later.into_iter().map(|row| (row, 0))));
    let listed = Vec::from_iter(calls.iter().map(|(row, _)| row.shown.conversation));
    let keys = api.ports.keys.of_conversations(&tenant, &listed).await?;

    let mut turns = Vec::new();
    for (row, first) in calls {
        let Some(key) = keys.get(&row.shown.conversation) else { continue };
        if tx.are_records_settled(&row).await? {
            let doubts = in_doubt(&mut tx, key, row.shown, options.kind, first, size - turns.len()).await?;
            if !doubts.is_empty() {
                access.about(Some(row.customer), Some(row.shown.conversation));
            }
            turns.extend(doubts);
        }
        if let Some(last) = turns.get(size - 1) {
            let cursor = Some(Place { call: row.cursor, turn: last.turn + 1 }.to_string());
            return Ok(Json(ReviewQueue { turns, cursor }));
        }
    }
    Ok(Json(ReviewQueue { turns, cursor: end.map(|end| end.to_string()) }))
}

/// At most `most` of a call's turns in doubt, from the `first` on.
async fn in_doubt(
    tx: &mut Tx,
    key: &DataKey,
    revision: Revision,
    kind: Option<RecordType>,
    first: usize,
    most: usize,
) -> Result<Vec<TurnInDoubt>, Problem> {
    let mut records = tx.records(key, revision).await?;
    records.retain(|it| it.is_in_doubt() && it.span.turn >= first && kind.is_none_or(|kind| it.kind == kind));
    if records.is_empty() {
        return Ok(Vec::new());
    }
    let (header, turns) = (tx.header(key, revision).await?, tx.turns(key, revision).await?);
    let of_turn = |records: &[Record]| {
        let turn = records[0].span.turn;
        Some(TurnInDoubt {
            conversation: header.id.clone(),
            customer: header.customer.clone(),
            started_at: header.started_at,
            turn,
            said: turns.get(turn)?.clone(),
            before: turn.checked_sub(1).map(|before| turns[before].clone()),
            records: records.into(),
        })
    };
    Ok(records.chunk_by(|a, b| a.span.turn == b.span.turn).take(most).filter_map(of_turn).collect())
}

/// Where the next page begins.
#[derive(Clone, Copy)]
struct Place {
    call: Cursor,
    turn: usize,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.call, self.turn)
    }
}

impl FromStr for Place {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let parse = |(call, turn): (&str, &str)| Some(Self { call: call.parse().ok()?, turn: turn.parse().ok()? });
        text.rsplit_once('.').and_then(parse).ok_or_else(Problem::bad_cursor)
    }
}
