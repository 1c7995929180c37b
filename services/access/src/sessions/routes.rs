//! Signing in with a key, asking who one is, and signing out.

use std::{sync::Arc, time::Duration};

use axum::{
    Json, Router,
    body::{Body, to_bytes},
    extract::State,
    http::{HeaderMap, Method, StatusCode, header::CONTENT_TYPE},
    middleware::map_response,
    response::{IntoResponse, Response},
    routing::get,
};
use callmem_http::{Code, Grant, Operation, Problem, media, session as wire};
use callmem_store::KeyName;
use tokio::time::timeout;

use super::{CSRF, ROW, Session, from_own_page, invitation, single_sign_on};
use crate::{Gate, cookie::Kind, gate::private};

const PATH: &str = "/v1/session";
/// Whoever sends this body is not known yet.
const LARGEST_BODY: usize = 16 << 10;
const PATIENCE: Duration = Duration::from_secs(10);

/// For the OpenAPI document. They need no scope, and so are not behind a guard.
pub fn operations() -> [Operation; 3] {
    [
        Operation::post(PATH, "Sign in with a key")
            .public()
            .described("Sets a cookie that stands for the key, for a browser.")
            .takes_as::<wire::SignIn>(media::JSON)
            .gives_as::<wire::Session>(media::JSON),
        Operation::get(PATH, "Get the session")
            .public()
            .described("Says whose the cookie or the key is. With neither, the answer is 401.")
            .gives_as::<wire::Session>(media::JSON),
        Operation::delete(PATH, "Sign out").public().answers(StatusCode::NO_CONTENT),
    ]
}

pub fn routes(gate: Arc<Gate>) -> Router {
    Router::new()
        .route(PATH, get(show).post(sign_in).delete(sign_out))
        .merge(single_sign_on::routes())
        .merge(invitation::routes())
        .route_layer(map_response(async |response| private(response)))
        .with_state(gate)
}

async fn sign_in(State(gate): State<Arc<Gate>>, headers: HeaderMap, body: Body) -> Result<Response, Problem> {
    // Or another site could sign a person in as somebody else. Its forms cannot send JSON, nor its scripts unasked.
    from_own_page(&headers)?;
    let is_json = headers.get(CONTENT_TYPE).is_some_and(|media| media.as_bytes().starts_with(media::JSON.as_bytes()));
    let body = timeout(PATIENCE, to_bytes(body, LARGEST_BODY)).await.ok().and_then(Result::ok).filter(|_| is_json);
    let asked = body.and_then(|body| serde_json::from_slice(&body).ok());
    let wire::SignIn { key } =
        asked.ok_or_else(|| Code::Unauthorized.because(r#"send {"key": "…"} as application/json"#))?;

    let unknown = || Code::Unauthorized.because("that key is not known here, or has been revoked");
    let (grant, voucher) = gate.key(key.trim()).await?.ok_or_else(unknown)?;
    let name = key_name(&gate, &grant).await?;
    let session = gate.sign_in(&grant, voucher, &name, "POST /v1/session").await?;
    let cookie = gate.cookie(Kind::Session, &headers).set(&session.secret, gate.sessions.lasting);
    Ok((cookie, describe(grant, name, Some(session))).into_response())
}

async fn show(State(gate): State<Arc<Gate>>, headers: HeaderMap) -> Result<Json<wire::Session>, Problem> {
    let (grant, session) = gate.caller(&Method::GET, &headers).await?;
    let name = match &session {
        Some(session) => {
            let sealing = gate.ports.keys.get(&grant.tenant, KeyName::Access).await?;
            let mut tx = gate.ports.store.read(&grant.tenant).await?;
            tx.session_name(&sealing, &session.secret.derive(ROW)).await?.ok_or_else(Problem::no_key)?
        }
        None => key_name(&gate, &grant).await?,
    };
    Ok(describe(grant, name, session))
}

async fn sign_out(State(gate): State<Arc<Gate>>, headers: HeaderMap) -> Result<Response, Problem> {
    if let (grant, Some(session)) = gate.caller(&Method::DELETE, &headers).await? {
        gate.sign_out(&grant, &session).await?;
    }
    Ok((StatusCode::NO_CONTENT, gate.cookie(Kind::Session, &headers).clear()).into_response())
}

/// One that has no name goes by its id.
async fn key_name(gate: &Gate, Grant { tenant, actor, .. }: &Grant) -> Result<String, Problem> {
    let sealing = gate.ports.keys.get_or_create(tenant, KeyName::Access).await?;
    let found = gate.ports.store.read(tenant).await?.api_key(&sealing, actor).await?;
    Ok(found.map(|(_, name)| name).filter(|name| !name.is_empty()).unwrap_or_else(|| actor.clone()))
}

fn describe(grant: Grant, name: String, session: Option<Session>) -> Json<wire::Session> {
    let Grant { tenant, actor, scopes, customer } = grant;
    let (csrf, expires_at) = session.map(|it| (it.secret.derive(CSRF), it.expires_at)).unzip();
    let (tenant, limited) = (tenant.to_string(), customer.is_some());
    Json(wire::Session { tenant, name, actor, scopes, limited, csrf, expires_at })
}
