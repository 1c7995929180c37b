//! A customer's export, made a conversation at a time.

use std::{collections::HashSet, sync::Arc};

use axum::{
    Extension,
    body::Body,
    extract::State,
    http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE},
    response::{IntoResponse, Response},
};
use callmem_domain::{ConversationKey, CustomerKey, Tenant};
use callmem_http::{
    Caller, Code, Path, Problem, Query, WaitOptions, media,
    memory::unknown_customer,
    subjects::{Export, ExportFormat, ExportOptions, Exported, LoggedCall},
};
use callmem_memory::{Facts, commitments};
use callmem_runtime::{
    Failure,
    memory::{Extent, Subject},
};
use callmem_summary::Grain;
use futures::{StreamExt, TryStreamExt, future::ok, stream};
use jiff::Timestamp;

use super::page;
use crate::Api;

/// How a JSON export ends, once it has had its last conversation.
const JSON_END: &str = "]}";

pub async fn export(
    State(api): State<Api>,
    Extension(tenant): Caller,
    Path(id): Path<String>,
    Query(ExportOptions { format }): Query<ExportOptions>,
) -> Result<Response, Problem> {
    let family = api.ports.family_of(&tenant, &id).await?.ok_or_else(unknown_customer)?;
    let overview = api.overview(&tenant, &family).await?;
    let history = api.ports.store.read(&tenant).await?.history_of(&family).await?;

    let theirs = Arc::new(HashSet::from_iter(history.iter().copied()));
    let read = move |conversation| {
        let (api, tenant, theirs) = (api.clone(), tenant.clone(), theirs.clone());
        async move { api.exported(&tenant, conversation, &theirs).await }
    };
    let conversations = stream::iter(history).then(read).try_filter_map(ok).enumerate();
    let (media, start, end) = match format {
        ExportFormat::Json => {
            (media::JSON, to_json(&overview)?.strip_suffix(JSON_END).unwrap_or_default().into(), JSON_END)
        }
        ExportFormat::Html => ("text/html; charset=utf-8", page::start(&overview), page::END),
    };
    let write = move |(number, exported): (usize, Result<Exported, Problem>)| match format {
        ExportFormat::Json => Ok(format!("{}{}", if number == 0 { "" } else { "," }, to_json(&exported?)?)),
        ExportFormat::Html => exported.map(|it| page::conversation(&it)),
    };
    let body = stream::iter([Ok(start)]).chain(conversations.map(write)).chain(stream::iter([Ok(format!("{end}\n"))]));
    Ok(([(CONTENT_TYPE, media), (CONTENT_SECURITY_POLICY, page::POLICY)], Body::from_stream(body)).into_response())
}

impl Api {
    /// All but the conversations, which are its last field.
    async fn overview(&self, tenant: &Tenant, family: &[CustomerKey]) -> Result<Export, Problem> {
        let (ports, now, mut ids) = (&self.ports, Timestamp::now(), Vec::new());
        for &member in family {
            ids.push(ports.customer_id(tenant, member).await?);
        }
        let customer = ids.remove(0);
        let promises = ports.dossier(tenant, family, Subject::Commitments, Extent::Whole).await?;
        Ok(Export {
            merged: ids,
            exported_at: now,
            facts: Facts::of(&ports.dossier(tenant, family, Subject::Facts, Extent::Whole).await?).history(),
            commitments: commitments(&promises, now).into_iter().map(|(commitment, _)| commitment).collect(),
            brief: ports.known(tenant, &customer, family, now).await?.brief(),
            summaries: ports.period_summaries(tenant, family[0], Grain::Month).await?,
            conversations: Vec::new(),
            customer,
        })
    }

    /// Unless it has been erased meanwhile.
    async fn exported(
        &self,
        tenant: &Tenant,
        key: ConversationKey,
        theirs: &HashSet<ConversationKey>,
    ) -> Result<Option<Exported>, Problem> {
        let conversation = match self.conversation(tenant, key, WaitOptions::default()).await {
            Err(problem) if problem.code == Code::NotFound => return Ok(None),
            conversation => conversation?,
        };
        let keys = self.ports.keys.of_conversations(tenant, &[key]).await?;
        let mut tx = self.ports.store.read(tenant).await?;
        let (originals, mut llm_log) = (Vec::from_iter(tx.origins(&keys).await?), Vec::new());
        for logged in tx.exchanges(key).await? {
            let is_all_theirs = logged.sources.iter().all(|source| theirs.contains(source));
            let key = self.ports.keys.joint(tenant, &logged.sources).await?.filter(|_| is_all_theirs);
            llm_log.push(LoggedCall { exchange: key.map(|key| logged.open(&key)).transpose()?, call: logged.call });
        }
        Ok(Some(Exported { conversation, originals, llm_log }))
    }
}

fn to_json(value: &impl serde::Serialize) -> Result<String, Problem> {
    Ok(serde_json::to_string(value).map_err(Failure::permanent)?)
}
