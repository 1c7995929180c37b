use axum::{
    Extension, Router,
    extract::{Path, State},
    http::StatusCode,
    routing::post,
};
use callmem_http::{Caller, Problem};
use callmem_runtime::Ports;

pub fn routes(ports: Ports) -> Router {
    Router::new().route("/v1/conversations/{id}/retry", post(retry)).with_state(ports)
}

/// Takes up what a partial or failed conversation lacks. Any other is left as it is.
async fn retry(
    State(ports): State<Ports>,
    Extension(tenant): Caller,
    Path(id): Path<String>,
) -> Result<StatusCode, Problem> {
    let conversation = ports.keys.hashes(&tenant).await?.conversation(&id);
    let mut tx = ports.store.write(&tenant, conversation).await?;
    tx.conversation(conversation).await?.ok_or_else(Problem::no_conversation)?;
    tx.retry(conversation).await?;
    tx.commit().await?;
    ports.announce(&tenant, conversation).await?;
    Ok(StatusCode::ACCEPTED)
}
