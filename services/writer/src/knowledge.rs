//! The routes that keep the tenant's documents.

mod add;
mod edition;
mod masking;

use std::fmt::Display;

use axum::{Extension, Json, extract::State};
use callmem_documents::MAX_FILE_BYTES;
use callmem_domain::ConversationKey;
use callmem_http::{
    About, Action, Caller, Code, Limits, Operation, PageOptions, Path, Problem, Query, Routes, Scope,
    knowledge::{Change, Changed, Document, Documents, Shown},
    media,
};
use callmem_index::Selection;
use callmem_runtime::Ports;
use callmem_store::{KeyName, knowledge};

use crate::Desk;

pub fn routes() -> Routes<Desk> {
    Routes::new()
        .add(
            Operation::get("/v1/knowledge", "List documents").needs(Scope::Read).about(About::Tenant).unaudited(),
            list,
        )
        .add(
            Operation::post("/v1/knowledge", "Add a document")
                .needs(Scope::Write)
                .about(About::Tenant)
                .audited(Action::Admin)
                .takes(media::BYTES)
                .takes_up_to(MAX_FILE_BYTES as u64),
            add::add,
        )
        .add(
            Operation::get("/v1/knowledge/{*name}", "Get a document")
                .needs(Scope::Read)
                .about(About::Tenant)
                .unaudited(),
            show,
        )
        .add(
            Operation::delete("/v1/knowledge/{*name}", "Remove a document")
                .needs(Scope::Write)
                .about(About::Tenant)
                .audited(Action::Admin),
            remove,
        )
}

async fn list(
    State(Desk { ports, .. }): State<Desk>,
    Extension(tenant): Caller,
    Extension(limits): Extension<Limits>,
    Query(options): Query<PageOptions>,
) -> Result<Json<Documents>, Problem> {
    let after = options.cursor.map(|cursor| cursor.parse::<ConversationKey>()).transpose();
    let after = after.map_err(|_| bad_request("the cursor is not one that a listing gave"))?;
    let page = ports.store.read(&tenant).await?.documents(&ports.keys, after, limits.page(options.limit)?).await?;
    let cursor = page.last().map(|last| last.revision.conversation.to_string());
    Ok(Json(Documents { documents: page.into_iter().map(describe).collect(), cursor }))
}

async fn show(
    State(Desk { ports, .. }): State<Desk>,
    Extension(tenant): Caller,
    Path(name): Path<String>,
) -> Result<Json<Shown>, Problem> {
    let id = ports.keys.hashes(&tenant).await?.document(&name);
    let mut tx = ports.store.read(&tenant).await?;
    let (document, key) = tx.document(&ports.keys, id).await?.ok_or_else(not_found)?;
    Ok(Json(Shown { markdown: tx.markdown(&key, document.revision).await?, document: describe(document) }))
}

/// Clears up even where readers see no document, so that it finishes whatever a crash left.
async fn remove(
    State(Desk { ports, .. }): State<Desk>,
    Extension(tenant): Caller,
    Path(name): Path<String>,
) -> Result<Json<Changed>, Problem> {
    let Ports { store, keys, index, .. } = &ports;
    let id = keys.hashes(&tenant).await?.document(&name);
    let mut tx = store.write(&tenant, id).await?;
    tx.shown_document(id).await?.ok_or_else(not_found)?;
    let removed = tx.document(keys, id).await?;
    let empty = tx.reserve_document(id).await?;
    tx.show_document(empty).await?;
    tx.commit().await?;

    // The key goes under the lock and after its text, so that no stored text is ever left with another key.
    let mut tx = store.write(&tenant, id).await?;
    if tx.document(keys, id).await?.is_none() {
        keys.destroy(&tenant, KeyName::Conversation(id)).await?;
    }
    tx.commit().await?;
    index.remove(&tenant, Selection::Before(empty)).await?;

    let (document, _) = removed.ok_or_else(not_found)?;
    Ok(Json(Changed { document: describe(document), status: Change::Removed, unread_pages: Vec::new() }))
}

fn describe(knowledge::Document { about, added_at, .. }: knowledge::Document) -> Document {
    let knowledge::About { name, title, format, sections } = about;
    Document { name, title, format, sections, added_at: callmem_store::time(added_at) }
}

fn not_found() -> Problem {
    Code::NotFound.because("there is no document of this name")
}

fn bad_request(cause: impl Display) -> Problem {
    Code::BadRequest.because(cause)
}
