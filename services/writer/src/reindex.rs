//! Rebuilds an index from the store.
//!
//! Conversations go through the indexer's own stages, a few at a time, so that a new call never queues behind a whole
//! tenant. How far it has got is in the store, so any indexer goes on with it.

use std::time::Duration;

use axum::{Extension, Json, extract::State, http::StatusCode};
use callmem_domain::{ConversationKey, Stage, Tenant};
use callmem_http::{
    About, Action, Caller, Operation, Payload, Problem, Routes, Scope,
    reindex::{Reindex, Reindexing},
};
use callmem_runtime::{Failure, Ports, Supervisor};
use callmem_store::rebuilds::Phase;

use crate::Desk;

const PAUSE: Duration = Duration::from_millis(500);
/// More conversations are taken up once fewer pages than this are waiting.
const WINDOW: u32 = 128;
const DOCUMENTS_AT_ONCE: u32 = 16;

pub fn routes() -> Routes<Desk> {
    let begin_it = Operation::post("/v1/reindex", "Rebuild the index").needs(Scope::Admin).about(About::Tenant);
    let ask = Operation::get("/v1/reindex", "Get the progress of a rebuild").needs(Scope::Admin).about(About::Tenant);
    Routes::new()
        .add(begin_it.audited(Action::Admin).answers(StatusCode::ACCEPTED), begin)
        .add(ask.unaudited(), progress)
}

pub fn start(workers: &mut Supervisor, desk: &Desk) {
    let desk = desk.clone();
    workers.every(PAUSE, move |ports| {
        let desk = desk.clone();
        async move {
            for tenant in ports.store.tenants_rebuilding().await? {
                match desk.go_on_rebuilding(&tenant).await {
                    Err(Failure::Transient(cause) | Failure::Permanent(cause)) => {
                        tracing::warn!("the index's rebuild will be tried again: {cause}");
                    }
                    went => went?,
                }
            }
            Ok(())
        }
    });
}

async fn begin(
    State(Desk { ports, .. }): State<Desk>,
    Extension(tenant): Caller,
    Payload(Reindex { restart }): Payload<Reindex>,
) -> Result<(StatusCode, Json<Reindexing>), Problem> {
    if restart || !reindexing(&ports, &tenant).await?.running {
        ports.store.rebuild(&tenant).await?;
    }
    Ok((StatusCode::ACCEPTED, Json(reindexing(&ports, &tenant).await?)))
}

async fn progress(State(desk): State<Desk>, Extension(tenant): Caller) -> Result<Json<Reindexing>, Problem> {
    Ok(Json(reindexing(&desk.ports, &tenant).await?))
}

async fn reindexing(ports: &Ports, tenant: &Tenant) -> Result<Reindexing, Failure> {
    let Some(it) = ports.store.read(tenant).await?.rebuild().await? else { return Ok(Reindexing::default()) };
    Ok(Reindexing { running: it.phase != Phase::Done, total: it.total, begun: it.begun, failed: it.failed })
}

impl Desk {
    /// Takes one step, if the last is near enough done.
    async fn go_on_rebuilding(&self, tenant: &Tenant) -> Result<(), Failure> {
        let store = &self.ports.store;
        let mut tx = store.read(tenant).await?;
        let Some(rebuild) = tx.rebuild().await? else { return Ok(()) };
        let (taken, mut failed) = match rebuild.phase {
            Phase::Documents => (tx.next_to_rebuild(&rebuild, DOCUMENTS_AT_ONCE).await?, 0),
            Phase::Conversations => match tx.rebuilding_parts(&rebuild, &[Stage::Index]).await? {
                (open, _) if open < WINDOW.into() => (tx.next_to_rebuild(&rebuild, WINDOW).await?, 0),
                _ => return Ok(()),
            },
            Phase::Ending => match tx.rebuilding_parts(&rebuild, &[Stage::Index, Stage::IndexSummary]).await? {
                (0, failed) => (Vec::new(), failed),
                _ => return Ok(()),
            },
            Phase::Done => return Ok(()),
        };
        drop(tx);

        for &id in &taken {
            if rebuild.phase == Phase::Conversations {
                self.reindex_conversation(tenant, id).await?;
            } else if let Err(failure) = self.reindex_document(tenant, id).await {
                let (Failure::Transient(cause) | Failure::Permanent(cause)) = failure else { return Err(failure) };
                tracing::warn!("a document cannot be indexed: {cause}");
                failed += 1;
            }
        }
        Ok(store.advance(tenant, &rebuild, &taken, failed).await?)
    }

    async fn reindex_conversation(&self, tenant: &Tenant, id: ConversationKey) -> Result<(), Failure> {
        let mut tx = self.ports.store.write(tenant, id).await?;
        tx.ask_for_indexing(id).await?;
        tx.commit().await?;
        self.ports.announce(tenant, id).await
    }

    async fn reindex_document(&self, tenant: &Tenant, id: ConversationKey) -> Result<(), Failure> {
        let mut tx = self.ports.store.read(tenant).await?;
        let Some((document, key)) = tx.document(&self.ports.keys, id).await? else { return Ok(()) };
        let mut sections = Vec::new();
        for number in 0..document.about.sections {
            sections.push(tx.section(&key, document.revision, number).await?);
        }
        drop(tx);
        self.index_sections(tenant, document.revision, document.added_at, &sections).await
    }
}
