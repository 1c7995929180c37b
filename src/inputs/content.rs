//! What a file proves to be when it is opened.

use std::io::{self, Cursor, Read};

use axum::body::Bytes;
use callmem_domain::{ReadOptions, Rendition};
use callmem_formats::{ContactRecord, FormatError, MAX_FILE_BYTES, Reading, read_contact_records, read_manifest};
use callmem_ingest::read_past;
use callmem_runtime::blocking;
use flate2::read::MultiGzDecoder;
use futures::{StreamExt, stream};
use tokio::sync::Semaphore;

use super::{File, Skip, file::Body, junk::is_meant_as_call, ranged::Ranged};

/// How many files are looked at together, as a bucket is slow to answer.
pub const AT_ONCE: usize = 16;
const HEAD_BYTES: usize = 4096;
/// What those files may hold between them. A larger one is read alone, and again when it is sent.
const HELD_BYTES: u32 = 32 << 20;
const GZIP: &[u8] = b"\x1f\x8b";

static HELD: Semaphore = Semaphore::const_new(HELD_BYTES as usize);

pub enum Content {
    Recording,
    Transcripts(Transcripts),
    Records(Vec<Result<ContactRecord, FormatError>>),
    /// It was meant as a call.
    Unreadable(String),
    Junk(Skip),
}

pub struct Transcripts {
    pub calls: usize,
    pub words: usize,
    /// Of the calls that cannot be read.
    pub faults: Vec<FormatError>,
    pub contact: Option<(String, Rendition)>,
}

impl File {
    /// Gives its bytes too, unless they are better read again than kept.
    pub async fn examine(&self, options: &ReadOptions) -> io::Result<(Content, Option<Body>)> {
        let (mut body, mut bytes) = (self.open().await?.fuse().boxed(), Vec::new());
        read_past(HEAD_BYTES, &mut body, &mut bytes).await?;
        let is_doubtful = !self.is_named && !is_meant_as_call(&self.path);
        let is_binary = || callmem_formats::decode(&bytes).is_err_and(|it| it.is_binary()) && !bytes.starts_with(GZIP);
        let is_huge = self.size() > MAX_FILE_BYTES as u64;

        let is_audio = callmem_audio::is_audio(&bytes);
        let content = if is_audio && self.size() > callmem_audio::MAX_BYTES {
            Content::Unreadable(callmem_audio::AudioError::TooLarge.to_string())
        } else if is_audio {
            Content::Recording
        } else if is_doubtful && is_binary() {
            Content::Junk(Skip::Foreign)
        } else if is_huge {
            Content::Unreadable(format!(
                "over the limit of {} MiB in a file; split it into smaller ones",
                MAX_FILE_BYTES >> 20
            ))
        } else {
            let _held = HELD.acquire_many(self.size().min(HELD_BYTES.into()) as u32).await;
            bytes.reserve((self.size() as usize).saturating_sub(bytes.len()));
            read_past(MAX_FILE_BYTES, &mut body, &mut bytes).await?;
            let (options, is_named) = (options.clone(), self.is_named);
            let read = blocking(move || (Content::of(&bytes, &options, is_named, is_doubtful), bytes)).await;
            let (content, bytes) = read.map_err(io::Error::other)?;
            return Ok((content, (self.size() <= HELD_BYTES.into()).then(|| resumed(bytes, body))));
        };
        Ok((content, Some(resumed(bytes, body))))
    }

    /// All of it, or enough to show that it is over the limit on text.
    pub async fn read(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        read_past(MAX_FILE_BYTES, &mut self.open().await?, &mut bytes).await.map(|()| bytes)
    }

    /// How long a recording is: by its header if that says, and otherwise by going through it.
    pub async fn seconds(&self, body: Option<Body>) -> anyhow::Result<f64> {
        fn of<S: callmem_audio::Source>(open: impl Fn() -> io::Result<S>) -> anyhow::Result<f64> {
            match callmem_audio::stated_seconds(open()?)? {
                Some(seconds) => Ok(seconds),
                None => Ok(callmem_audio::inspect(open()?)?.seconds),
            }
        }
        let file = self.clone();
        match (self.bucket.clone(), body.filter(|_| self.version.is_none())) {
            (_, Some(mut pipe)) => {
                let mut bytes = Vec::new();
                read_past(MAX_FILE_BYTES, &mut pipe, &mut bytes).await?;
                anyhow::ensure!(bytes.len() <= MAX_FILE_BYTES, "a recording this long can be measured only in a file");
                let bytes = Bytes::from(bytes);
                blocking(move || of(|| Ok(Cursor::new(bytes.clone())))).await?
            }
            (Some(bucket), _) => blocking(move || of(|| Ok(Ranged::new(&bucket, file.key(), file.size())))).await?,
            (None, _) => blocking(move || of(|| std::fs::File::open(&file.path))).await?,
        }
    }
}

impl Content {
    /// A doubtful file is one that was only found, under a name that says nothing.
    fn of(bytes: &[u8], options: &ReadOptions, is_named: bool, is_doubtful: bool) -> Self {
        if let Some(records) = read_contact_records(unpacked(bytes).as_deref().unwrap_or(bytes)) {
            return Self::Records(records);
        }
        match callmem_formats::read(bytes, options) {
            Ok(calls) => Self::Transcripts(Transcripts::of(calls)),
            Err(cause) if is_named => Self::Unreadable(cause.to_string()),
            Err(_) if bytes.starts_with(GZIP) => Self::Junk(Skip::Archive),
            Err(_) if is_doubtful && read_manifest(bytes, options).is_ok() => Self::Junk(Skip::UnusedManifest),
            Err(cause) if is_doubtful && (cause.is_foreign() || cause.is_binary()) => Self::Junk(Skip::Foreign),
            // Many a recorder keeps a file of its own beside each call.
            Err(cause) if cause.is_foreign() && is_json(bytes) => Self::Junk(Skip::Foreign),
            Err(cause) => Self::Unreadable(cause.to_string()),
        }
    }
}

impl Transcripts {
    fn of(all: Vec<Result<Reading, FormatError>>) -> Self {
        let (calls, faults) = (all.iter().flatten(), all.iter().filter_map(|call| call.as_ref().err()));
        let turns = calls.clone().flat_map(|call| &call.transcript.turns);
        let contact = calls.clone().next().and_then(Reading::contact).filter(|_| all.len() == 1);
        Self {
            calls: calls.count(),
            words: turns.map(|turn| turn.text.split_whitespace().count()).sum(),
            faults: faults.cloned().collect(),
            contact: contact.map(|(id, rendition)| (id.into(), rendition)),
        }
    }
}

fn is_json(bytes: &[u8]) -> bool {
    callmem_formats::decode(bytes).is_ok_and(|text| text.trim_start().starts_with(['{', '[']))
}

/// Firehose may compress what it writes.
fn unpacked(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut unpacked = bytes.starts_with(GZIP).then(Vec::new)?;
    MultiGzDecoder::new(bytes).take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut unpacked).ok().map(|_| unpacked)
}

/// In pieces, as a file would come.
fn resumed(read: Vec<u8>, rest: Body) -> Body {
    const PIECE: usize = 256 << 10;
    let read = Bytes::from(read);
    let starts = (0..read.len()).step_by(PIECE);
    stream::iter(starts.map(move |start| Ok(read.slice(start..read.len().min(start + PIECE))))).chain(rest).boxed()
}
