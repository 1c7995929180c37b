mod list;
mod progress;

use axum::{Extension, Json, extract::State};
use callmem_domain::{ConversationKey, Header, LlmCall, Tenant};
use callmem_http::{Caller, Conversation, Heading, Path, Problem, Query, RawTranscript, WaitOptions};
use callmem_runtime::Item;
use callmem_store::{self as store, Recording, Tx};
pub use list::list;
pub use progress::events;

use crate::{Api, audio};

pub async fn show(
    State(api): State<Api>,
    Extension(tenant): Caller,
    Path(id): Path<String>,
    Query(options): Query<WaitOptions>,
) -> Result<Json<Conversation>, Problem> {
    let conversation = api.ports.keys.hashes(&tenant).await?.conversation(&id);
    api.conversation(&tenant, conversation, options).await.map(Json)
}

pub async fn raw(
    State(api): State<Api>,
    Extension(tenant): Caller,
    Path(id): Path<String>,
) -> Result<Json<RawTranscript>, Problem> {
    let conversation = api.ports.keys.hashes(&tenant).await?.conversation(&id);
    let (_, row) = api.once_settled(&tenant, conversation, WaitOptions::default()).await?;
    Ok(Json(RawTranscript { turns: api.ports.staging(&tenant, row.shown).await?.get(Item::Turns).await? }))
}

impl Api {
    /// One that is erased while it is being read is not found.
    pub(crate) async fn conversation(
        &self,
        tenant: &Tenant,
        key: ConversationKey,
        options: WaitOptions,
    ) -> Result<Conversation, Problem> {
        match self.read_conversation(tenant, key, options).await {
            Err(_) if self.ports.store.read(tenant).await?.conversation(key).await?.is_none() => {
                Err(Problem::no_conversation())
            }
            read => read,
        }
    }

    async fn read_conversation(
        &self,
        tenant: &Tenant,
        conversation: ConversationKey,
        options: WaitOptions,
    ) -> Result<Conversation, Problem> {
        let (mut tx, row) = self.once_settled(tenant, conversation, options).await?;
        let key = self.ports.conversation_key(tenant, conversation).await?;
        let revision = row.shown;
        let (turns, records) = (tx.turns(&key, revision).await?, tx.records(&key, revision).await?);
        let heading = heading(tx.header(&key, revision).await?, row);
        let summarizing = options.summarized && tx.has_work(conversation).await?;
        let (mut gaps, recording) = (tx.gaps(&key, revision).await?, tx.recording(revision).await?);
        gaps.extend(recording.as_ref().and_then(Recording::gap));
        let audio = recording.and_then(|recording| recording.extent()).map(audio::describe);
        let cost = tx.llm_calls(revision).await?.iter().map(LlmCall::cost).sum();
        drop(tx);
        let summary = self.ports.summary_to_show(tenant, revision, &heading.header, &turns, &records).await?;
        Ok(Conversation { heading, turns, records, audio, summary, summarizing, gaps, cost })
    }

    /// The conversation as it is once settled or after the wait, with the transaction that saw it so.
    async fn once_settled(
        &self,
        tenant: &Tenant,
        key: ConversationKey,
        options: WaitOptions,
    ) -> Result<(Tx, store::Conversation), Problem> {
        let mut wait = self.ports.wait(options.wait);
        loop {
            let mut tx = self.ports.store.read(tenant).await?;
            let row = tx.conversation(key).await?.ok_or_else(Problem::no_conversation)?;
            let is_done = row.status.is_settled() && !(options.summarized && tx.has_work(key).await?);
            if is_done || wait.is_over() {
                return Ok((tx, row));
            }
            drop(tx);
            wait.pause().await;
        }
    }
}

fn heading(header: Header, row: store::Conversation) -> Heading {
    Heading { header, revision: row.shown.number, status: row.status, error: row.failure }
}
