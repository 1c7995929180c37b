//! A conversation's kept sound, whole or by range.

mod range;

use std::ops::Range;

use axum::{
    Extension,
    body::Body,
    extract::State,
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
};
use callmem_http::{About, Action, Caller, Code, KeptAudio, Operation, Path, Problem, Routes, Scope};
use callmem_runtime::{Failure, Sound};
use callmem_store::Extent;
use futures::stream::try_unfold;
use range::Asked;

use crate::Api;

const WAV: &str = "audio/wav";

pub fn routes() -> Routes<Api> {
    let operation = Operation::get("/v1/conversations/{id}/audio", "Get a conversation's audio")
        .needs(Scope::Read)
        .about(About::Conversation)
        .audited(Action::Read)
        .described("The recording with its secrets silenced, if it was accepted while `audio.keep` was on.")
        .header("Range", "One range of bytes, as in `bytes=0-1023`.")
        .header("If-Range", "An earlier answer's `ETag`. If the audio has changed since, all of it is sent.")
        .answers(StatusCode::OK)
        .answers(StatusCode::PARTIAL_CONTENT)
        .gives(WAV);
    Routes::new().add(operation, audio)
}

pub fn describe(Extent { bytes, milliseconds }: Extent) -> KeptAudio {
    KeptAudio { seconds: milliseconds as f64 / 1000.0, bytes }
}

async fn audio(
    State(api): State<Api>,
    Extension(tenant): Caller,
    Path(id): Path<String>,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    let conversation = api.ports.keys.hashes(&tenant).await?.conversation(&id);
    let mut tx = api.ports.store.read(&tenant).await?;
    let row = tx.conversation(conversation).await?.ok_or_else(Problem::no_conversation)?;
    let kept = tx.recording(row.shown).await?.and_then(|it| Some((it.staging, it.extent()?.bytes)));
    drop(tx);
    let no_audio = || Code::NotFound.because("no audio is kept of this conversation; see the setting audio.keep");
    let (staging, length) = kept.ok_or_else(no_audio)?;
    let sound = api.ports.sound(&tenant, staging).await?.ok_or_else(no_audio)?;

    let tag = format!("\"{staging}\"");
    // A player that began on a call since replaced must not be given the middle of another file.
    let is_same_file = headers.get(header::IF_RANGE).is_none_or(|known| known == &tag);
    let wanted = headers.get(header::RANGE).and_then(|range| range.to_str().ok()).filter(|_| is_same_file);
    let (status, bytes) = match wanted.map_or(Asked::Whole, |range| range::asked(range, length)) {
        Asked::Whole => (StatusCode::OK, 0..length),
        Asked::Part(bytes) => (StatusCode::PARTIAL_CONTENT, bytes),
        Asked::Unsatisfiable => {
            let problem = Code::RangeNotSatisfiable.because(format!("the audio has {length} bytes"));
            return Ok(([(header::CONTENT_RANGE, format!("bytes */{length}"))], problem).into_response());
        }
    };
    let part = (status == StatusCode::PARTIAL_CONTENT)
        .then(|| [(header::CONTENT_RANGE, format!("bytes {}-{}/{length}", bytes.start, bytes.end - 1))]);
    let fixed = [(header::CONTENT_TYPE, WAV), (header::ACCEPT_RANGES, "bytes"), (header::CACHE_CONTROL, "no-store")];
    let described = [(header::CONTENT_LENGTH, (bytes.end - bytes.start).to_string()), (header::ETAG, tag)];
    Ok((status, fixed, described, part, body(sound, bytes)).into_response())
}

/// Reads a chunk only when the last has been taken.
fn body(sound: Sound, bytes: Range<u64>) -> Body {
    Body::from_stream(try_unfold((sound, bytes), async |(sound, bytes)| {
        if bytes.is_empty() {
            return Ok::<_, Failure>(None);
        }
        let read = sound.read_some(bytes.clone()).await?;
        let rest = bytes.start + read.len() as u64..bytes.end;
        Ok(Some((read, (sound, rest))))
    }))
}
