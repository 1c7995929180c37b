use axum::{Extension, Json, extract::State};
use callmem_http::{Access, Caller, Code, Limits, ListOptions, Listed, Listing, Problem, Query};

use super::heading;
use crate::Api;

pub async fn list(
    State(api): State<Api>,
    Extension(tenant): Caller,
    Extension(limits): Extension<Limits>,
    access: Access,
    Query(options): Query<ListOptions>,
) -> Result<Json<Listing>, Problem> {
    let size = limits.page(options.limit)?;
    let hashes = api.ports.keys.hashes(&tenant).await?;
    let after = options.cursor.map(|cursor| cursor.parse()).transpose();
    let after = after.map_err(|_| Code::BadRequest.because("the cursor is not one that a listing gave"))?;
    let customer = access.confine(options.customer).await?;
    let mut tx = api.ports.store.read(&tenant).await?;
    let rows = match customer {
        Some(id) => {
            let family = tx.family(hashes.customer(&id)).await?.members;
            tx.calls_of(&family, after, size).await?
        }
        None => tx.conversations(None, after, size).await?,
    };

    let cursor = rows.get(size as usize - 1).map(|last| last.cursor.to_string());
    let mut conversations = Vec::with_capacity(rows.len());
    let listed = Vec::from_iter(rows.iter().map(|row| row.shown.conversation));
    let mut keys = api.ports.keys.of_conversations(&tenant, &listed).await?;
    for row in rows {
        // It has been erased since the page was read.
        let Some(key) = keys.remove(&row.shown.conversation) else { continue };
        conversations.push(Listed {
            turn_count: tx.turn_count(row.shown).await?,
            record_count: tx.record_count(row.shown).await?,
            heading: heading(&mut tx, &key, row).await?,
        });
    }
    Ok(Json(Listing { conversations, cursor }))
}
