//! Signing in at the OIDC issuer. The state, nonce and verifier all come from one cookie, so no process keeps them.

use std::{sync::Arc, time::Duration};

use axum::{
    Json, Router,
    extract::State,
    http::HeaderMap,
    response::{AppendHeaders, IntoResponse, Redirect, Response},
    routing::get,
};
use callmem_http::{Code, Problem, Query};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Kind, Voucher, turned_away};
use crate::{
    Gate,
    cookie::Secret,
    oidc::{Attempt, CALLBACK, Oidc},
};

const BEGIN: &str = "/console/oidc";
const TIME_TO_SIGN_IN: Duration = Duration::from_secs(10 * 60);

#[derive(Deserialize)]
struct Answer {
    #[serde(default)]
    state: String,
    code: Option<String>,
}

pub fn routes() -> Router<Arc<Gate>> {
    Router::new().route("/console/sign-in.json", get(ways)).route(BEGIN, get(begin)).route(CALLBACK, get(finish))
}

async fn ways(State(gate): State<Arc<Gate>>) -> Json<Value> {
    Json(json!({"oidc": offered(&gate).ok().map(|_| BEGIN)}))
}

async fn begin(State(gate): State<Arc<Gate>>, headers: HeaderMap) -> Result<Response, Problem> {
    let secret = Secret::generate();
    let cookie = gate.cookie(Kind::SignIn, &headers).set(&secret, TIME_TO_SIGN_IN);
    Ok(match offered(&gate)?.address_for(&attempt(&secret)).await {
        Ok(address) => (cookie, Redirect::to(address.as_str())).into_response(),
        Err(problem) => failed(&problem),
    })
}

async fn finish(
    State(gate): State<Arc<Gate>>,
    headers: HeaderMap,
    Query(answer): Query<Answer>,
) -> Result<Response, Problem> {
    let (oidc, cookie) = (offered(&gate)?, gate.cookie(Kind::SignIn, &headers));
    let Some(secret) = cookie.read(&headers).filter(|secret| secret.gives("state", &answer.state)) else {
        return Ok(turned_away("expired"));
    };
    let response = match answer.code {
        None => turned_away("refused"),
        Some(code) => match oidc.redeem(&code, &attempt(&secret), &gate.ports.keys).await {
            Ok((grant, _)) if grant.scopes.is_empty() => turned_away("no_scopes"),
            Ok((grant, name)) => gate.welcome(&headers, (&grant, Voucher::Issuer), &name, "GET /console/oidc").await?,
            Err(problem) => failed(&problem),
        },
    };
    Ok((AppendHeaders(cookie.clear()), response).into_response())
}

fn offered(gate: &Gate) -> Result<&Oidc, Problem> {
    let oidc = gate.oidc.as_ref().filter(|oidc| oidc.signs_in());
    oidc.ok_or_else(|| Code::NotFound.because("signing in at an issuer needs server.oidc.client_id"))
}

fn attempt(secret: &Secret) -> Attempt {
    let [state, nonce, verifier] = ["state", "nonce", "verifier"].map(|purpose| secret.derive(purpose));
    Attempt { state, nonce, verifier }
}

/// The cause is for whoever set the issuer up, who reads the log.
fn failed(problem: &Problem) -> Response {
    tracing::warn!("signing in at the issuer failed: {problem}");
    turned_away("failed")
}
