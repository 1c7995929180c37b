//! `POST /v1/conversations`: one call, as JSON or as a file.

use axum::{
    Json,
    extract::{Request, State},
    http::{StatusCode, header::CONTENT_TYPE},
};
use callmem_domain::{Hints, ReadOptions, Tenant};
use callmem_formats::Reading;
use callmem_http::{Accepted, Access, Code, ImportOptions, Problem, Query, calls::SendOptions, media};
use callmem_runtime::blocking;
use futures::TryStreamExt;

use crate::{
    Ingest,
    admit::Submission,
    idempotency::Sender,
    invalid,
    upload::{Staged, Upload, unreadable},
};

/// Twice the text that a conversation may have.
const MAX_TRANSCRIPT_MIB: usize = 64;

pub async fn send(
    State(ingest): State<Ingest>,
    access: Access,
    sender: Sender,
    Query(SendOptions { replace, timezone, date_order, agent_channel, agent_name, vocabulary }): Query<SendOptions>,
    request: Request,
) -> Result<(StatusCode, Json<Accepted>), Problem> {
    let tenant = &sender.grant.tenant;
    let (mut options, upload) = ingest.read_body(tenant, request, ReadOptions { timezone, date_order }).await?;
    options.replace |= replace;
    options.hints = options.hints.or(Hints { agent_channel, agent_name, vocabulary });
    let (staged, undated) = match upload {
        Upload::Recording(staged) => (*staged, None),
        Upload::Text(bytes, _share) => {
            ingest.stage_reading(tenant, only_call(bytes, options.reading()).await?, &options).await?
        }
    };
    let accepted = ingest.submit(&access, &sender, "send", options, staged).await?;
    Ok((StatusCode::ACCEPTED, Json(Accepted { undated, ..accepted })))
}

impl Ingest {
    /// Admits one call for a sender who may be limited to one customer.
    pub async fn submit(
        &self,
        access: &Access,
        sender: &Sender,
        operation: &str,
        mut options: ImportOptions,
        staged: Staged,
    ) -> Result<Accepted, Problem> {
        let Staged { call, staging } = &staged;
        let checked = async {
            let attempt = self.attempt(sender, (operation, call.digest.as_bytes(), &call.details, &options)).await?;
            let named = options.details.customer.clone().or_else(|| call.details.customer.clone());
            options.details.customer = access.confine(named).await?;
            Ok::<_, Problem>(attempt)
        };
        let attempt = self.or_discard(&sender.grant.tenant, staging, checked.await).await?;
        self.admit_or_discard(Submission::new(sender, &options, attempt), staged).await
    }

    /// Any body but a form is the file itself.
    async fn read_body(
        &self,
        tenant: &Tenant,
        request: Request,
        reading: ReadOptions,
    ) -> Result<(ImportOptions, Upload), Problem> {
        let media = request.headers().get(CONTENT_TYPE).and_then(|media| media.to_str().ok());
        if media.is_some_and(|media| media.to_lowercase().starts_with(media::FORM)) {
            return self.read_form(tenant, request, reading, MAX_TRANSCRIPT_MIB << 20).await;
        }
        let file = request.into_body().into_data_stream().map_err(unreadable);
        Ok((ImportOptions::default().read_with(reading), self.receive(tenant, file, MAX_TRANSCRIPT_MIB << 20).await?))
    }
}

pub async fn only_call(bytes: Vec<u8>, reading: ReadOptions) -> Result<Reading, Problem> {
    if bytes.len() > MAX_TRANSCRIPT_MIB << 20 {
        return Err(Code::TooLarge.because(format!("a transcript can be at most {MAX_TRANSCRIPT_MIB} MiB")));
    }
    match <[_; 1]>::try_from(blocking(move || callmem_formats::read(&bytes, &reading)).await?.map_err(invalid)?) {
        Ok([only]) => only.map_err(invalid),
        Err(all) => Err(invalid(format!("it holds {} conversations; send a file of many to /v1/imports", all.len()))),
    }
}
