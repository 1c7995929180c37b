//! Memory as MCP tools, on standard streams or over HTTP.
//!
//! A tool is a client of the routes with its caller's own grant, so it can do nothing that they could not, and is
//! audited as they would be.

mod arguments;
mod results;
mod tools;

use std::sync::Arc;

use axum::{
    Extension, Router,
    extract::{Request, State},
    response::{IntoResponse, Response},
    routing::post,
};
use callmem_http::{Client, Code, Grant, Limits, Problem};
use rmcp::{
    ServiceExt,
    service::ServerInitializeError,
    transport::{
        StreamableHttpServerConfig, StreamableHttpService, stdio,
        streamable_http_server::session::never::NeverSessionManager,
    },
};

use crate::tools::Tools;

#[derive(Debug, thiserror::Error)]
#[error("the other end does not speak MCP; this command is for an MCP client to start")]
pub struct NotMcp;

/// Serves one client on standard input and output, until it closes them.
pub async fn serve_stdio(client: Client) -> Result<(), NotMcp> {
    match Tools(client).serve(stdio()).await {
        Ok(running) => running.waiting().await.map(drop).map_err(|_| NotMcp),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(_) => Err(NotMcp),
    }
}

/// `/mcp`, whose tools call `operations`. It keeps no session, so any process can answer any request.
pub fn routes(operations: Router) -> Router {
    let only_post = async || Code::MethodNotAllowed.because("this MCP server takes only POST, and keeps no session");
    Router::new().route("/mcp", post(answer).fallback(only_post)).with_state(operations)
}

async fn answer(State(operations): State<Router>, request: Request) -> Result<Response, Problem> {
    let grant: Grant = request.extensions().get().cloned().ok_or_else(Problem::no_key)?;
    let limits: Limits = request.extensions().get().copied().unwrap_or_default();
    let operations = Router::new().fallback_service(operations).layer(Extension(limits));
    let client = Client::in_process(operations, grant.tenant.clone()).bearing(grant);
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        // That check is against pages that rebind a name to this machine, and such a page has no key.
        .disable_allowed_hosts()
        .with_max_request_body_bytes(limits.body_bytes.try_into().unwrap_or(usize::MAX));
    let sessions = Arc::new(NeverSessionManager::default());
    let service = StreamableHttpService::new(move || Ok(Tools(client.clone())), sessions, config);
    Ok(service.handle(request).await.into_response())
}
