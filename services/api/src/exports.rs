//! A conversation as a vCon, and records as a table.

use axum::{
    Extension, Json,
    body::Body,
    extract::State,
    http::header::{CONTENT_DISPOSITION, CONTENT_TYPE},
    response::{IntoResponse, Response},
};
use callmem_domain::Tenant;
use callmem_formats::export::{Call, csv_header};
use callmem_http::{
    About, Access, Action, Caller, Code, Conversation, ListOptions, Operation, Path, Problem, Query, Routes, Scope,
    WaitOptions,
    exports::{RecordsFormat, RecordsOptions},
    media,
    memory::unknown_customer,
};
use futures::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;

use crate::Api;

const PAGE: u32 = 100;

pub fn routes() -> Routes<Api> {
    let as_vcon = Operation::get("/v1/conversations/{id}/vcon", "Export a conversation as a vCon").needs(Scope::Read);
    let as_table = Operation::get("/v1/records", "Export records as a table").needs(Scope::Read).about(About::Request);
    let as_table = as_table.audited(Action::Export).described("A row for each record, of the newest call first.");
    Routes::new()
        .add(as_vcon.about(About::Conversation).audited(Action::Export), vcon)
        .add(as_table.gives(media::CSV).gives(media::LINES), records)
}

async fn vcon(
    State(api): State<Api>,
    Extension(tenant): Caller,
    Path(id): Path<String>,
) -> Result<Json<serde_json::Value>, Problem> {
    let key = api.ports.keys.hashes(&tenant).await?.conversation(&id);
    let conversation = api.conversation(&tenant, key, WaitOptions::default()).await?;
    if conversation.turns.is_empty() {
        return Err(
            Code::Conflict.because(format!("it has no turns to export, and is {}", conversation.heading.status))
        );
    }
    Ok(Json(call(&conversation).vcon(key.0, Timestamp::now())))
}

async fn records(
    State(api): State<Api>,
    Extension(tenant): Caller,
    access: Access,
    Query(RecordsOptions { customer, since, until, format }): Query<RecordsOptions>,
) -> Result<Response, Problem> {
    let customer = access.confine(customer).await?;
    if let Some(id) = &customer {
        api.ports.family_of(&tenant, id).await?.ok_or_else(unknown_customer)?;
    }
    let filters = ListOptions { customer, since, until, ..ListOptions::default() };
    // Read before the answer begins, so that a bad filter gets its status.
    let first = api.page(&tenant, filters.clone(), PAGE).await?;

    let (lister, whose) = (api.clone(), tenant.clone());
    let later = stream::try_unfold(first.cursor.clone(), move |cursor| {
        let (api, tenant, filters) = (lister.clone(), whose.clone(), filters.clone());
        async move {
            let Some(cursor) = cursor else { return Ok::<_, Problem>(None) };
            let page = api.page(&tenant, ListOptions { cursor: Some(cursor), ..filters }, PAGE).await?;
            let next = page.cursor.clone();
            Ok(Some((page, next)))
        }
    });
    let pages = stream::iter([Ok(first)]).chain(later);
    let calls = pages.map_ok(|page| stream::iter(page.conversations).map(Ok::<_, Problem>));
    let rows = calls.try_flatten().and_then(move |listed| {
        let (api, tenant) = (api.clone(), tenant.clone());
        async move { api.rows(&tenant, &listed.heading.header.id, format).await }
    });
    let (media, file, header) = match format {
        RecordsFormat::Csv => ("text/csv; charset=utf-8", "attachment; filename=records.csv", csv_header()),
        RecordsFormat::Jsonl => (media::LINES, "attachment; filename=records.jsonl", String::new()),
    };
    let body = Body::from_stream(stream::iter([Ok(header)]).chain(rows));
    Ok(([(CONTENT_TYPE, media), (CONTENT_DISPOSITION, file)], body).into_response())
}

impl Api {
    /// None, if the call has been erased since it was listed.
    async fn rows(&self, tenant: &Tenant, id: &str, format: RecordsFormat) -> Result<String, Problem> {
        let key = self.ports.keys.hashes(tenant).await?.conversation(id);
        Ok(match (self.conversation(tenant, key, WaitOptions::default()).await, format) {
            (Err(problem), _) if problem.code == Code::NotFound => String::new(),
            (conversation, RecordsFormat::Csv) => call(&conversation?).csv_rows().collect(),
            (conversation, RecordsFormat::Jsonl) => call(&conversation?).json_rows().collect(),
        })
    }
}

fn call(Conversation { heading, turns, records, .. }: &Conversation) -> Call<'_> {
    Call { header: &heading.header, turns, records }
}
