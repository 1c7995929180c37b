use std::collections::{HashMap, hash_map::Entry};

use axum::{Extension, Json, Router, extract::State, routing::post};
use callmem_domain::{Tenant, slice_chars};
use callmem_http::{
    Caller, Code, Problem,
    search::{Hit, Hits, Search, TurnHit},
};
use callmem_index::{Kind, Query, Vector};
use callmem_recall::{Ranked, query_terms, rank};
use callmem_store::{StoreError, TURNS_PER_PAGE};

use crate::Api;

pub const MAX_HITS: usize = 1000;
const DEFAULT_HITS: usize = 10;
const MAX_QUERY_CHARS: usize = 10_000;
/// By meaning and by words, each. Scores are standardised over these, so a few would rank badly.
const MIN_CANDIDATES: usize = 150;

pub fn routes() -> Router<Api> {
    Router::new().route("/v1/search", post(search))
}

async fn search(
    State(api): State<Api>,
    Extension(tenant): Caller,
    Json(search): Json<Search>,
) -> Result<Json<Hits>, Problem> {
    let k = search.k.unwrap_or(DEFAULT_HITS);
    if !(1..=MAX_HITS).contains(&k) {
        return Err(Code::BadRequest.because(format!("k is from 1 to {MAX_HITS}")));
    }
    let query = api.query(&tenant, search).await?;
    let found = api.ports.index.search(&tenant, &query, MIN_CANDIDATES.max(k)).await?;
    Ok(Json(Hits { hits: api.cite(&tenant, rank(&query, &found), k).await? }))
}

impl Api {
    async fn query(&self, tenant: &Tenant, Search { query, customer, .. }: Search) -> Result<Query, Problem> {
        if query.chars().count() > MAX_QUERY_CHARS {
            return Err(Code::TooLarge.because(format!("a query can be at most {MAX_QUERY_CHARS} characters")));
        }
        let hashes = self.ports.keys.hashes(tenant).await?;
        let terms = query_terms(&hashes, &query);
        if terms.is_empty() {
            return Err(Code::BadRequest.because("the query has no words"));
        }
        let vector = self.embedder.run(move |embedder| embedder.embed(&[&query])).await?.concat();
        let customers = customer.iter().map(|id| hashes.customer(id)).collect();
        Ok(Query { customers, kinds: vec![Kind::Turn], ..Query::new(Vector::quantise(&vector), terms) })
    }

    /// The best `k` as hits. The store has the last word: an entry of a revision that it does not show is passed over.
    async fn cite(&self, tenant: &Tenant, ranked: Vec<Ranked>, k: usize) -> Result<Vec<Hit>, Problem> {
        let mut tx = self.ports.store.read(tenant).await?;
        let mut opened = HashMap::new();
        let mut hits = Vec::new();
        for Ranked { id, chars, score } in ranked {
            if tx.conversation(id.revision.conversation).await?.is_none_or(|row| row.shown != id.revision) {
                continue;
            }
            let page = (id.number / TURNS_PER_PAGE) as u32;
            let (header, turns) = match opened.entry((id.revision, page)) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(slot) => {
                    let key = self.ports.conversation_key(tenant, id.revision.conversation).await?;
                    slot.insert((tx.header(&key, id.revision).await?, tx.turn_page(&key, id.revision, page).await?))
                }
            };
            let turn = turns.get(id.number % TURNS_PER_PAGE).ok_or(StoreError::Missing("an indexed turn"))?;
            hits.push(Hit::Turn(TurnHit {
                conversation: header.id.clone(),
                customer: header.customer.clone(),
                started_at: header.started_at,
                turn: id.number,
                role: turn.role,
                start: chars.start,
                end: chars.end,
                text: slice_chars(turn.text.as_str(), chars).ok_or(StoreError::Missing("an indexed passage"))?.into(),
                score,
                start_s: turn.start_s,
                end_s: turn.end_s,
            }));
            if hits.len() == k {
                break;
            }
        }
        Ok(hits)
    }
}
