//! A stored call is read again, from its masked turns, by the models that serve now.

use axum::{Extension, Json, extract::State, http::StatusCode};
use callmem_domain::{Revision, Status, Tenant, languages_of};
use callmem_http::{Caller, Code, Path, Problem, reviews::Reprocessing};
use callmem_runtime::{Failure, Item, Staging};
use callmem_store::{Conversation, Input, Tx};

use crate::{Ingest, admit::fingerprint, bars::refuse_if_held};

pub async fn reprocess(
    State(ingest): State<Ingest>,
    Extension(tenant): Caller,
    Path(id): Path<String>,
) -> Result<(StatusCode, Json<Reprocessing>), Problem> {
    let (ports, conversation) = (&ingest.ports, ingest.ports.keys.hashes(&tenant).await?.conversation(&id));
    let mut tx = ports.store.read(&tenant).await?;
    let shown = finished(tx.conversation(conversation).await?)?.shown;
    let turns = tx.turns(&ports.conversation_key(&tenant, conversation).await?, shown).await?;
    drop(tx);

    let staging = ingest.stage_turns(&tenant, &serde_json::to_vec(&turns).map_err(Failure::permanent)?).await?;
    let tx = ingest.or_discard(&tenant, &staging, ingest.reopen(&tenant, shown, &staging).await).await?;
    tx.commit().await?;
    ingest.announce(&tenant, conversation).await;
    Ok((StatusCode::ACCEPTED, Json(Reprocessing { id, status: Status::Queued })))
}

impl Ingest {
    async fn reopen(&self, tenant: &Tenant, shown: Revision, staging: &Staging) -> Result<Tx, Problem> {
        staging.put(Item::Settings, &self.recipe.extraction).await?;
        // Unlike that of any file that is sent, so that `--replace` reads the original again.
        let recipe = fingerprint(&self.ports.keys.hashes(tenant).await?, &self.recipe)?;
        let mut tx = self.ports.store.write(tenant, shown.conversation).await?;
        let row = finished(tx.conversation(shown.conversation).await?)?;
        if row.shown != shown {
            return Err(Code::Conflict.because("the conversation was replaced meanwhile"));
        }
        refuse_if_held(&mut tx, row.customer, "read again").await?;
        let key = self.ports.conversation_key(tenant, shown.conversation).await?;
        let mut gaps = tx.gaps(&key, shown).await?;
        // What was told by ear cannot be told again from the text.
        staging.put(Item::Languages, &languages_of(&gaps)).await?;
        // A gap of no task is the input's own, which no other reading fills.
        gaps.retain(|gap| gap.tasks.is_empty());
        staging.put(Item::Gaps, &gaps).await?;
        let input = Input { recipe, staging: staging.id(), ..tx.input(shown).await? };
        tx.open_rereading(&key, shown, input).await?;
        Ok(tx)
    }
}

fn finished(row: Option<Conversation>) -> Result<Conversation, Problem> {
    let row = row.filter(|row| !row.is_note).ok_or_else(Problem::no_conversation)?;
    match row.status {
        Status::Complete | Status::Partial => Ok(row),
        Status::Failed => Err(Code::Conflict.because("the conversation has failed; retry it first")),
        status => Err(Code::Conflict.because(format!("the conversation is {status}, so it is not read again yet"))),
    }
}
