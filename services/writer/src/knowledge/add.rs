//! Adds a document, or replaces one.
//!
//! The new revision is indexed beside the old, and readers move to it in one transaction. Search cites the shown
//! revision alone, so a crash leaves only entries that nobody sees, which the next add or remove clears.

use axum::{
    Extension, Json,
    body::Bytes,
    extract::{State, rejection::BytesRejection},
};
use callmem_documents::DocumentError;
use callmem_domain::{ConversationKey, Tenant};
use callmem_formats::check_id;
use callmem_http::{
    Caller, Code, Problem, Query,
    knowledge::{AddOptions, Change, Changed},
};
use callmem_index::Selection;
use callmem_runtime::{Ports, blocking};
use callmem_store::{
    KeyName, StoreError, Tx,
    erasure::Arrival,
    knowledge::{Document, Edition},
};
use jiff::Timestamp;

use super::{bad_request, describe, edition};
use crate::Desk;

pub async fn add(
    State(desk): State<Desk>,
    Extension(tenant): Caller,
    Query(AddOptions { mut name, origin, replace }): Query<AddOptions>,
    file: Result<Bytes, BytesRejection>,
) -> Result<Json<Changed>, Problem> {
    check_id(&name).map_err(|error| bad_request(error.to_string().replace("`id`", "`name`")))?;
    let file = file.map_err(bad_request)?;
    let mut document = blocking(move || callmem_documents::read(&file)).await?.map_err(refuse)?;
    let unread_pages = std::mem::take(&mut document.unread_pages);

    let Ports { store, keys, index, .. } = &desk.ports;
    let hashes = keys.hashes(&tenant).await?;
    let origin = origin.map(|origin| hashes.fingerprint(origin.as_bytes()));
    if let Some(origin) = origin
        && let Some(earlier) = store.read(&tenant).await?.document_from(keys, origin).await?
    {
        name = earlier.about.name;
    }
    let (id, rules) = (hashes.document(&name), desk.rules.clone());
    let edition = blocking(move || edition::of(name, origin, &document, &rules, &hashes)).await?;

    let outcome = Addition { desk: &desk, tenant: &tenant, id, edition, replace }.run().await;
    let shown = store.read(&tenant).await?.shown_document(id).await?;
    if let Some(shown) = shown {
        index.remove(&tenant, Selection::Before(shown)).await?;
    }
    let (document, status) = outcome?;
    Ok(Json(Changed { document: describe(document), status, unread_pages }))
}

struct Addition<'a> {
    desk: &'a Desk,
    tenant: &'a Tenant,
    id: ConversationKey,
    edition: Edition,
    replace: bool,
}

impl Addition<'_> {
    /// Of those who add at once, one that is overtaken goes again, so the last to answer is the one that is shown.
    async fn run(&self) -> Result<(Document, Change), Problem> {
        let (Self { desk, tenant, id, edition, .. }, Ports { store, keys, .. }) = (self, &self.desk.ports);
        let mut indexed = None;
        loop {
            let mut tx = store.write(tenant, *id).await?;
            let anew = Arrival { conversation: Some(*id), started_at: Some(i64::MAX), ..Arrival::default() };
            if tx.bar(&anew).await?.is_some() {
                return Err(Problem::being_erased());
            }
            let change = match self.to_replace(&mut tx).await? {
                Some(stored) if self.is_same_as(&stored) => return Ok((stored, Change::Unchanged)),
                Some(_) => Change::Replaced,
                None => Change::Added,
            };
            if let Some(revision) = indexed {
                match tx.show_document(revision).await {
                    Err(StoreError::Stale) => {}
                    shown => {
                        shown?;
                        let key = keys.get_or_create(tenant, KeyName::Conversation(*id)).await?;
                        let document = tx.put_document(&key, revision, edition).await?;
                        tx.commit().await?;
                        return Ok((document, change));
                    }
                }
            }
            let revision = tx.reserve_document(*id).await?;
            tx.commit().await?;
            desk.index_sections(tenant, revision, Timestamp::now().as_microsecond(), &edition.sections).await?;
            indexed = Some(revision);
        }
    }

    /// What has the name now, unless it is another file's and has to stay.
    async fn to_replace(&self, tx: &mut Tx) -> Result<Option<Document>, Problem> {
        let Some((stored, _)) = tx.document(&self.desk.ports.keys, self.id).await? else { return Ok(None) };
        let may_replace = self.replace || self.edition.origin.is_none_or(|origin| stored.origin == Some(origin));
        if may_replace || self.is_same_as(&stored) {
            return Ok(Some(stored));
        }
        let name = stored.about.name;
        Err(Code::Conflict.because(format!(
            "the document {name} came from another file; keep both with --name, or replace it with --replace"
        )))
    }

    fn is_same_as(&self, stored: &Document) -> bool {
        stored.content == self.edition.content
    }
}

fn refuse(error: DocumentError) -> Problem {
    let code = if matches!(error, DocumentError::TooLarge(..)) { Code::TooLarge } else { Code::InvalidInput };
    code.because(error)
}
