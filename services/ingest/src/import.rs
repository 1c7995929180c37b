//! From an uploaded file to staged calls.

use std::sync::Arc;

use axum::{
    Extension,
    body::Bytes,
    extract::{
        Multipart, State,
        multipart::{Field, MultipartError, MultipartRejection},
    },
};
use callmem_domain::{Details, Stage, Tenant, Transcript};
use callmem_formats::{MAX_FILE_BYTES, check_id};
use callmem_http::{Accepted, Caller, Code, ImportOptions, Imported, Lines, Problem};
use callmem_runtime::{Failure, Item, Staging, blocking};
use futures::{Stream, StreamExt, stream};

use crate::{Ingest, admit::Call};

/// Enough to tell a recording by.
const HEAD_BYTES: usize = 4096;
const MAX_OPTIONS_BYTES: usize = 1 << 20;
const MAX_RECORDING_GIB: u64 = 8;

pub async fn import(
    State(ingest): State<Ingest>,
    Extension(tenant): Caller,
    form: Result<Multipart, MultipartRejection>,
) -> Result<Lines<Imported>, Problem> {
    let mut form = form.map_err(|_| Code::BadRequest.because("an import is sent as multipart/form-data"))?;
    let mut options = Vec::new();
    read_past(MAX_OPTIONS_BYTES, &mut part(&mut form, "options").await?, &mut options).await?;
    let options = parse_options(&options)?;

    let mut file = part(&mut form, "file").await?;
    let mut bytes = Vec::new();
    read_past(HEAD_BYTES, &mut file, &mut bytes).await?;
    if callmem_audio::is_audio(&bytes) {
        let accepted = ingest.recording(&tenant, &options, bytes, file).await?;
        return Ok(answer(stream::iter([Ok(accepted)])));
    }

    // The reader refuses a file past its limit, so there is no need to take in more.
    read_past(MAX_FILE_BYTES, &mut file, &mut bytes).await?;
    let transcripts = blocking(move || callmem_formats::read(&bytes)).await?.map_err(invalid)?;
    if options.details.id.is_some() && transcripts.len() > 1 {
        return Err(invalid(format!("one id was given, but the file holds {} conversations", transcripts.len())));
    }
    // Admitted as the answer is read, so that a long file cannot run far ahead of its reader.
    let import = Arc::new((ingest, tenant, options));
    Ok(answer(stream::iter(transcripts).then(move |transcript| {
        let import = import.clone();
        async move {
            let (ingest, tenant, options) = &*import;
            ingest.transcript(tenant, options, transcript.map_err(invalid)?, false).await
        }
    })))
}

fn answer(results: impl Stream<Item = Result<Accepted, Problem>> + Send + 'static) -> Lines<Imported> {
    Lines::new(results.map(|result| result.map_or_else(|error| Imported::Refused { error }, Imported::Accepted)))
}

impl Ingest {
    pub async fn transcript(
        &self,
        tenant: &Tenant,
        options: &ImportOptions,
        transcript: Transcript,
        is_note: bool,
    ) -> Result<Accepted, Problem> {
        let staging = self.ports.new_staging(tenant).await?;
        let staged = async {
            let turns = serde_json::to_vec(&transcript.turns).map_err(Failure::permanent)?;
            staging.put_bytes(Item::Turns, &turns).await?;
            Ok(Call { details: transcript.details, digest: blake3::hash(&turns), first: Stage::Extract, is_note })
        };
        self.admit_or_discard(tenant, options, staged.await, &staging).await
    }

    async fn recording(
        &self,
        tenant: &Tenant,
        options: &ImportOptions,
        head: Vec<u8>,
        rest: Field<'_>,
    ) -> Result<Accepted, Problem> {
        let staging = self.ports.new_staging(tenant).await?;
        let staged = stage_recording(&staging, head, rest).await;
        let call =
            staged.map(|digest| Call { details: Details::default(), digest, first: Stage::Split, is_note: false });
        self.admit_or_discard(tenant, options, call, &staging).await
    }
}

async fn stage_recording(staging: &Staging, head: Vec<u8>, mut rest: Field<'_>) -> Result<blake3::Hash, Problem> {
    let (mut writer, mut hasher) = (staging.write_recording(), blake3::Hasher::new());
    let mut next = Some(Bytes::from(head));
    while let Some(bytes) = next {
        if hasher.update(&bytes).count() > MAX_RECORDING_GIB << 30 {
            return Err(Code::TooLarge.because(format!("a recording can be at most {MAX_RECORDING_GIB} GiB")));
        }
        writer.write(&bytes).await?;
        next = rest.chunk().await.map_err(unreadable)?;
    }
    writer.finish().await?;
    staging.read_recording(callmem_audio::inspect).await?.map_err(invalid)?;
    Ok(hasher.finalize())
}

fn parse_options(json: &[u8]) -> Result<ImportOptions, Problem> {
    if json.len() > MAX_OPTIONS_BYTES {
        return Err(Code::TooLarge.because(format!("the options can be at most {MAX_OPTIONS_BYTES} bytes")));
    }
    let malformed = |error: serde_json::Error| {
        Code::BadRequest.because(format!("the options are malformed at column {}", error.column()))
    };
    let options: ImportOptions = serde_json::from_slice(json).map_err(malformed)?;
    for id in options.details.id.iter().chain(&options.details.customer) {
        check_id(id).map_err(invalid)?;
    }
    Ok(options)
}

async fn part<'a>(form: &'a mut Multipart, name: &str) -> Result<Field<'a>, Problem> {
    let part = form.next_field().await.map_err(unreadable)?.filter(|part| part.name() == Some(name));
    part.ok_or_else(|| Code::BadRequest.because("an import has the parts `options` and `file`, in that order"))
}

/// Reads until the part ends or `bytes` is longer than `length`.
async fn read_past(length: usize, part: &mut Field<'_>, bytes: &mut Vec<u8>) -> Result<(), Problem> {
    while bytes.len() <= length
        && let Some(chunk) = part.chunk().await.map_err(unreadable)?
    {
        bytes.extend_from_slice(&chunk);
    }
    Ok(())
}

fn invalid(cause: impl std::fmt::Display) -> Problem {
    Code::InvalidInput.because(cause)
}

fn unreadable(error: MultipartError) -> Problem {
    Code::BadRequest.because(format!("the file could not be read to its end: {}", error.body_text()))
}
