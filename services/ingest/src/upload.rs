//! Taking in a file. A recording goes to staging as it arrives, and is never in memory whole.

use std::pin::pin;

use axum::body::Bytes;
use callmem_domain::{Details, Gap, Stage, StagingId, Tenant, Transcript};
use callmem_formats::Reading;
use callmem_http::{Code, ImportOptions, Problem, imports::Contact};
use callmem_runtime::{Failure, Item, Staging};
use futures::{Stream, StreamExt, TryStreamExt};

use crate::{
    Ingest,
    admit::{Call, Kind},
    invalid,
    room::Share,
};

/// Enough to tell a recording by.
const HEAD_BYTES: usize = 4096;

pub enum Upload {
    Recording(Box<Staged>),
    /// Anything else, cut off soon after its limit.
    Text(Vec<u8>, Share),
}

/// A call that no revision has claimed yet.
pub struct Staged {
    pub call: Call,
    pub staging: Staging,
}

impl Ingest {
    pub async fn receive(
        &self,
        tenant: &Tenant,
        file: impl Stream<Item = Result<Bytes, Problem>>,
        max_text_bytes: usize,
    ) -> Result<Upload, Problem> {
        let (mut file, mut bytes) = (pin!(file.fuse()), Vec::new());
        read_past(HEAD_BYTES, &mut file, &mut bytes).await?;
        if !callmem_audio::is_audio(&bytes) {
            let mut share = Share::default();
            share.grow_to(bytes.len())?;
            while bytes.len() <= max_text_bytes
                && let Some(chunk) = file.try_next().await?
            {
                share.grow_to(bytes.len() + chunk.len())?;
                bytes.extend_from_slice(&chunk);
            }
            return Ok(Upload::Text(bytes, share));
        }
        let staging = self.ports.new_staging(tenant).await?;
        let digest = self.or_discard(tenant, &staging, stage_recording(&staging, bytes, file).await).await?;
        let call = Call { details: Details::default(), digest, first: Stage::Split, kind: Kind::Whole, contact: None };
        Ok(Upload::Recording(Box::new(Staged { call, staging })))
    }

    pub async fn stage(&self, tenant: &Tenant, transcript: Transcript, kind: Kind) -> Result<Staged, Failure> {
        let turns = serde_json::to_vec(&transcript.turns).map_err(Failure::permanent)?;
        let call = Call {
            details: transcript.details,
            digest: blake3::hash(&turns),
            first: Stage::Extract,
            kind,
            contact: None,
        };
        Ok(Staged { call, staging: self.stage_turns(tenant, &turns).await? })
    }

    /// Says too why the call will have no start, if its file has a time that could not be settled.
    pub async fn stage_reading(
        &self,
        tenant: &Tenant,
        reading: Reading,
        options: &ImportOptions,
    ) -> Result<(Staged, Option<String>), Failure> {
        let contact = reading.contact().map(|(id, rendition)| Contact::new(id.into(), rendition));
        let undated = reading.undated.filter(|_| options.details.started_at.is_none()).map(|cause| cause.to_string());
        let Staged { call, staging } = self.stage(tenant, reading.transcript, Kind::Whole).await?;
        Ok((Staged { call: Call { contact, ..call }, staging }, undated))
    }

    /// `turns` is a JSON list.
    pub async fn stage_turns(&self, tenant: &Tenant, turns: &[u8]) -> Result<Staging, Failure> {
        let staging = self.ports.new_staging(tenant).await?;
        self.or_discard(tenant, &staging, staging.put_bytes(Item::Turns, turns).await).await?;
        Ok(staging)
    }

    /// Passes on the result of a step that claims nothing, and destroys the staging if it failed.
    pub async fn or_discard<T, E>(&self, tenant: &Tenant, staging: &Staging, result: Result<T, E>) -> Result<T, E> {
        if result.is_err() {
            self.discard(tenant, staging.id()).await;
        }
        result
    }

    pub async fn discard(&self, tenant: &Tenant, staging: StagingId) {
        if let Err(failure) = self.ports.discard_upload(tenant, staging).await {
            tracing::warn!("an upload is left for the sweeper: {failure}");
        }
    }
}

async fn stage_recording(
    staging: &Staging,
    head: Vec<u8>,
    mut rest: impl Stream<Item = Result<Bytes, Problem>> + Unpin,
) -> Result<blake3::Hash, Problem> {
    let (mut writer, mut hasher) = (staging.write_recording(), blake3::Hasher::new());
    let mut next = Some(Bytes::from(head));
    while let Some(bytes) = next {
        if hasher.update(&bytes).count() > callmem_audio::MAX_BYTES {
            return Err(Code::TooLarge.because(callmem_audio::AudioError::TooLarge.to_string()));
        }
        writer.write(&bytes).await?;
        next = rest.try_next().await?;
    }
    writer.finish().await?;
    let sound = staging.read_recording(callmem_audio::inspect).await?.map_err(invalid)?;
    if sound.is_cut_short {
        let reason =
            format!("the recording is cut short after {:.0} s; ingest a whole copy in its place", sound.seconds);
        staging.put(Item::Gaps, &[Gap { turns: Vec::new(), tasks: Vec::new(), reason, language: None }]).await?;
    }
    Ok(hasher.finalize())
}

/// Reads until the stream ends or `bytes` is longer than `length`.
pub async fn read_past<E>(
    length: usize,
    stream: &mut (impl Stream<Item = Result<Bytes, E>> + Unpin),
    bytes: &mut Vec<u8>,
) -> Result<(), E> {
    while bytes.len() <= length
        && let Some(chunk) = stream.try_next().await?
    {
        bytes.extend_from_slice(&chunk);
    }
    Ok(())
}

pub fn unreadable(cause: impl std::fmt::Display) -> Problem {
    Code::BadRequest.because(format!("the file could not be read to its end: {cause}"))
}
