//! `POST /v1/context`.

use axum::{Extension, Json, extract::State};
use callmem_domain::{MaskedTurn, Tenant, Turn};
use callmem_http::{
    Access, Caller, Code, Payload, Problem,
    briefs::{ContextRequest, MAX_BUDGET},
    search::{Hit, Hits, Place, Search},
};
use callmem_reading::Reader;
use callmem_runtime::blocking;
use callmem_summary::{Context, Piece, Source};

use crate::Api;

/// About what one hit takes.
const TOKENS_A_HIT: usize = 50;
const LEAST_HITS: usize = 10;
const MOST_HITS: usize = 100;
const LEADING_HITS: usize = 3;
/// How long a live call's latest turns are waited for. Somebody is on the line.
const PATIENCE_S: u64 = 2;

pub async fn fill(
    State(api): State<Api>,
    Extension(tenant): Caller,
    access: Access,
    Payload(ContextRequest { query, customer, budget, live, conversation, now }): Payload<ContextRequest>,
) -> Result<Json<Context>, Problem> {
    if budget > MAX_BUDGET {
        return Err(Code::BadRequest.because(format!("the budget is at most {MAX_BUDGET} tokens")));
    }
    let (owner, mut turns, unread) = match conversation {
        Some(id) => {
            access.conversation(&id).await?;
            api.call_so_far(&tenant, &id).await.map(|(owner, turns, unread)| (Some(owner), turns, unread))?
        }
        None => (None, Vec::new(), 0),
    };
    let customer = access.confine(customer.or(owner)).await?;
    let known = match &customer {
        Some(id) => Some(api.known(&tenant, id, now).await?),
        None => None,
    };
    let (hits, live) = tokio::try_join!(api.hits_for(&tenant, query, customer, budget), api.mask_live(live))?;
    turns.extend(live);
    let fill = move || Context::fill(budget, hits.iter().map(piece).collect(), &turns, known.as_ref());
    let gap = (unread > 0).then(|| format!("the call's latest turns are not masked yet: {unread} left out"));
    Ok(Json(Context { gaps: Vec::from_iter(gap), ..blocking(fill).await? }))
}

fn piece(hit: &Hit) -> Piece {
    match hit {
        Hit::Turn(turn) => Piece::of_turn(turn.role, turn.started_at, &turn.text, hit.citations()),
        Hit::Fact(found) => Piece::of_fact(&found.fact),
        Hit::Summary(summary) => Piece::of_summary(summary.started_at, &summary.text, hit.citations()),
        Hit::Document(it) => {
            let source =
                Source::Document { document: it.document.clone(), section: it.section, start: it.start, end: it.end };
            Piece::of_document(&it.headings, &it.text, source)
        }
    }
}

impl Api {
    /// The most useful first.
    async fn hits_for(
        &self,
        tenant: &Tenant,
        query: String,
        customer: Option<String>,
        budget: usize,
    ) -> Result<Vec<Hit>, Problem> {
        // A silent turn still has its brief.
        if !query.contains(char::is_alphanumeric) {
            return Ok(Vec::new());
        }
        // A caller who is not known must not be answered from other people's calls.
        let place = if customer.is_some() { Place::All } else { Place::Knowledge };
        let k = Some((budget / TOKENS_A_HIT).clamp(LEAST_HITS, MOST_HITS));
        let search = Search { query, customer, k, place, ..Search::default() };
        let Hits { mut hits, place: chosen, .. } = self.find(tenant, search.clone()).await?;
        let leading = hits.len().min(LEADING_HITS);
        // A turn that matches as well as a fact may give a value that has since changed.
        hits[..leading].sort_by_key(|hit| !matches!(hit, Hit::Fact(_)));

        let passed_over = match chosen {
            Place::Calls if self.ports.store.read(tenant).await?.has_documents().await? => Place::Knowledge,
            Place::Knowledge if place == Place::All => Place::Calls,
            _ => return Ok(hits),
        };
        // The best of the place that the router passed over is still worth more than the tail of the other.
        let others = self.find(tenant, Search { place: passed_over, k: Some(LEADING_HITS), ..search }).await?.hits;
        let at = hits.len().min(2 * LEADING_HITS);
        hits.splice(at..at, others);
        Ok(hits)
    }

    /// Whose call it is, its turns as they are shown, and how many that it had taken are still not shown after a wait.
    async fn call_so_far(&self, tenant: &Tenant, id: &str) -> Result<(String, Vec<MaskedTurn>, usize), Problem> {
        let conversation = self.ports.keys.hashes(tenant).await?.conversation(id);
        let appended = self.ports.store.read(tenant).await?.turns_appended(conversation).await?;
        let mut wait = self.ports.wait(PATIENCE_S);
        let (mut tx, shown) = loop {
            let mut tx = self.ports.store.read(tenant).await?;
            let row = tx.conversation(conversation).await?.ok_or_else(Problem::no_conversation)?;
            if row.status.is_settled() || wait.is_over() || tx.turn_count(row.shown).await? >= appended {
                break (tx, row.shown);
            }
            drop(tx);
            wait.pause().await;
        };
        let keys = self.ports.keys.of_conversations(tenant, &[conversation]).await?;
        let key = keys.get(&conversation).ok_or_else(Problem::no_conversation)?;
        let (header, turns) = (tx.header(key, shown).await?, tx.turns(key, shown).await?);
        let unread = appended.saturating_sub(turns.len());
        Ok((header.customer, turns, unread))
    }

    /// By the model and the rules, as a stored call is.
    async fn mask_live(&self, turns: Vec<Turn>) -> Result<Vec<MaskedTurn>, Problem> {
        if turns.is_empty() {
            return Ok(Vec::new());
        }
        Ok(Reader::new(&self.pack, &self.rules).read(turns).await?.0.turns)
    }
}
