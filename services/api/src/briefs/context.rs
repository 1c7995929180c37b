//! `POST /v1/context`.

use axum::{
    Extension, Json,
    extract::{State, rejection::JsonRejection},
};
use callmem_domain::{MaskedTurn, Role, Turn};
use callmem_extraction::infer_roles;
use callmem_http::{
    Caller, Code, Problem,
    briefs::{ContextRequest, MAX_BUDGET, MAX_LIVE_CHARS, MAX_LIVE_TURNS},
    search::{Hit, Place, Search},
};
use callmem_inference::text::Pack;
use callmem_runtime::{Failure, blocking};
use callmem_summary::{Context, Piece, Source};

use crate::Api;

/// About what one hit takes.
const TOKENS_A_HIT: usize = 50;
const LEAST_HITS: usize = 10;
const MOST_HITS: usize = 100;
/// Of the best few hits, facts go first: a turn that matches as well may give a value that has since changed.
const FACTS_LEAD_AMONG: usize = 3;

pub async fn fill(
    State(api): State<Api>,
    Extension(tenant): Caller,
    request: Result<Json<ContextRequest>, JsonRejection>,
) -> Result<Json<Context>, Problem> {
    let Json(ContextRequest { query, customer, budget, live, now }) = request.map_err(refusal)?;
    if budget > MAX_BUDGET {
        return Err(Code::BadRequest.because(format!("the budget is at most {MAX_BUDGET} tokens")));
    }
    if live.len() > MAX_LIVE_TURNS || live.iter().map(|turn| turn.text.chars().count()).sum::<usize>() > MAX_LIVE_CHARS
    {
        let limits =
            format!("at most {MAX_LIVE_TURNS} live turns can be given, with {MAX_LIVE_CHARS} characters in all");
        return Err(Code::TooLarge.because(limits));
    }
    let known = match &customer {
        Some(id) => Some(api.known(&tenant, id, now).await?),
        None => None,
    };
    // A caller who is not known must not be answered from other people's calls.
    let place = if customer.is_some() { Place::All } else { Place::Knowledge };
    let k = Some((budget / TOKENS_A_HIT).clamp(LEAST_HITS, MOST_HITS));
    let search = Search { query, customer, k, place, ..Search::default() };
    let (found, live) = tokio::try_join!(api.find(&tenant, search), api.mask_live(live))?;

    let mut hits = found.hits;
    let leading = hits.len().min(FACTS_LEAD_AMONG);
    hits[..leading].sort_by_key(|hit| !matches!(hit, Hit::Fact(_)));
    let fill = move || Context::fill(budget, hits.iter().map(piece).collect(), &live, known.as_ref());
    Ok(Json(blocking(fill).await?))
}

/// The parser's own message could quote a live turn.
fn refusal(rejection: JsonRejection) -> Problem {
    match rejection {
        JsonRejection::BytesRejection(_) => Code::TooLarge.because("the request is too large"),
        _ => Code::BadRequest.because(
            "the request must be JSON with `query` and `budget`, and at most `customer`, `now` and `live`, a list of turns",
        ),
    }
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
    /// By the model and the rules, as a stored call is.
    async fn mask_live(&self, mut turns: Vec<Turn>) -> Result<Vec<MaskedTurn>, Problem> {
        if turns.is_empty() {
            return Ok(Vec::new());
        }
        let rules = self.rules.clone();
        let mask = move |pack: &Pack| -> Result<_, callmem_inference::Error> {
            if let Some(secret) = pack.failed_tasks().iter().find(|&&task| rules.masks(task)) {
                return Ok(Err(Failure::NoModel(format!("{secret} cannot be masked, as its model failed"))));
            }
            if turns.iter().any(|turn| turn.role == Role::Unknown) {
                let agent_probabilities = pack.agent_probabilities(&turns)?;
                infer_roles(&mut turns, &agent_probabilities);
            }
            let candidates = pack.read(&turns)?.candidates;
            Ok(Ok(rules.extract(turns, &candidates, None).turns))
        };
        Ok(self.pack.run(mask).await??)
    }
}
