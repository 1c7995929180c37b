use axum::{Extension, extract::State, http::StatusCode};
use callmem_http::{About, Caller, Operation, Path, Problem, Routes, Scope};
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
) -> Result<StatusCode, Problem> {
    let conversation = ports.keys.hashes(&tenant).await?.conversation(&id);
    let mut tx = ports.store.write(&tenant, conversation).await?;
    tx.conversation(conversation).await?.ok_or_else(Problem::no_conversation)?;
    tx.retry(conversation).await?;
    tx.commit().await?;
    ports.announce(&tenant, conversation).await?;
    Ok(StatusCode::ACCEPTED)
}
