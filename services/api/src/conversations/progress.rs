//! A conversation's progress as server-sent events. It is read from the store, so any process may do the work.

use std::{convert::Infallible, time::Duration};

use axum::{
    Extension,
    extract::State,
    response::{
        Sse,
        sse::{Event, KeepAlive, KeepAliveStream},
    },
};
use callmem_domain::{ConversationKey, Stage, Tenant};
use callmem_http::{Caller, Path, Problem, calls::Progress};
use callmem_runtime::Ports;
use futures::{
    StreamExt,
    stream::{self, BoxStream},
};
use serde::Serialize;
use strum::VariantArray;
use tokio::time::sleep;

use crate::Api;

/// A stream can last as long as a call, so it is not woken by every piece of work.
const POLL: Duration = Duration::from_millis(200);

type Events = Sse<KeepAliveStream<BoxStream<'static, Result<Event, Infallible>>>>;

struct Watch {
    ports: Ports,
    tenant: Tenant,
    conversation: ConversationKey,
    told: Option<Progress>,
}

pub async fn events(
    State(api): State<Api>,
    Extension(tenant): Caller,
    Path(id): Path<String>,
) -> Result<Events, Problem> {
    let conversation = api.ports.keys.hashes(&tenant).await?.conversation(&id);
    let watch = Watch { ports: api.ports, tenant, conversation, told: None };
    watch.read().await?;
    let events = stream::unfold(Some(watch), async |watch| {
        let mut watch = watch?;
        Some(match watch.next_change().await {
            Ok((progress, is_last)) => (Ok(event("progress", &progress)), (!is_last).then_some(watch)),
            Err(problem) => (Ok(event("problem", &problem)), None),
        })
    });
    Ok(Sse::new(events.boxed()).keep_alive(KeepAlive::default()))
}

fn event(name: &str, data: &impl Serialize) -> Event {
    Event::default().event(name).data(serde_json::json!(data).to_string())
}

impl Watch {
    async fn next_change(&mut self) -> Result<(Progress, bool), Problem> {
        loop {
            let (progress, is_last) = self.read().await?;
            if is_last || self.told.replace(progress.clone()).as_ref() != Some(&progress) {
                return Ok((progress, is_last));
            }
            sleep(POLL).await;
        }
    }

    /// With whether nothing more will happen.
    async fn read(&self) -> Result<(Progress, bool), Problem> {
        let mut tx = self.ports.store.read(&self.tenant).await?;
        let row = tx.conversation(self.conversation).await?.ok_or_else(Problem::no_conversation)?;
        let left = tx.parts_left(self.conversation).await?;
        let is_last = row.status.is_settled() && tx.live_call(self.conversation).await?.is_none();
        let stage = Stage::VARIANTS.iter().find(|&&stage| left.iter().any(|&(open, _)| open == Some(stage)));
        let progress = Progress {
            status: row.status,
            stage: stage.map(Stage::to_string),
            parts_left: left.iter().map(|(_, parts)| parts).sum(),
            revision: row.shown.number,
            error: row.failure,
        };
        Ok((progress, is_last))
    }
}
