use axum::{Extension, Json, extract::State, http::StatusCode};
use callmem_http::{About, Accepted, Caller, Operation, Path, Problem, Routes, Scope};
use callmem_runtime::Ports;

pub fn routes(ports: Ports) -> Routes {
    Routes::new()
        .add(
            Operation::post("/v1/conversations/{id}/retry", "Retry a conversation")
                .needs(Scope::Ingest)
                .about(About::Conversation)
                .unaudited()
                .answers(StatusCode::ACCEPTED),
            retry,
        )
        .with_state(ports)
}

/// Takes up what a partial or failed conversation lacks. Any other is left as it is.
async fn retry(
    State(ports): State<Ports>,
    Extension(tenant): Caller,
    Path(id): Path<String>,
) -> Result<(StatusCode, Json<Accepted>), Problem> {
    let conversation = ports.keys.hashes(&tenant).await?.conversation(&id);
    let mut tx = ports.store.write(&tenant, conversation).await?;
    let before = tx.conversation(conversation).await?.ok_or_else(Problem::no_conversation)?.status;
    tx.retry(conversation).await?;
    let status = tx.conversation(conversation).await?.map_or(before, |row| row.status);
    tx.commit().await?;
    ports.announce(&tenant, conversation).await?;
    Ok((StatusCode::ACCEPTED, Json(Accepted::of(id, status, status == before))))
}
