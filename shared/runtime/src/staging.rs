//! Raw input, between being accepted and being masked: sealed under a key of its own, which is then destroyed.

use std::io::{self, Read, Seek, SeekFrom};

use callmem_blobs::Blobs;
use callmem_domain::{Revision, StagingId, Tenant, Work};
use callmem_seal::{DataKey, random};
use callmem_store::{KeyName, Store, registry::STAGING_PREFIX};
use serde::{Serialize, de::DeserializeOwned};
use tokio::runtime::Handle;

use crate::{Failure, Ports};

/// A recording is sealed in chunks of this size, so that it is never in memory whole.
/// The allocator keeps a few for each thread that handles one, so they are small.
const CHUNK_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Debug, strum::Display)]
pub enum Item {
    #[strum(to_string = "chunk-{0}")]
    Chunk(u32),
    #[strum(to_string = "recording-length")]
    RecordingLength,
    #[strum(to_string = "piece-{0}")]
    Piece(u32),
    #[strum(to_string = "piece-count")]
    PieceCount,
    #[strum(to_string = "heard-{0}")]
    Heard(u32),
    #[strum(to_string = "turns")]
    Turns,
    /// How the call is to be masked. It travels with the call, since any process may be the one to do it.
    #[strum(to_string = "settings")]
    Settings,
    /// What its sender said of its speakers and words, if anything.
    #[strum(to_string = "hints")]
    Hints,
    /// Those that a recording's turns were heard in.
    #[strum(to_string = "languages")]
    Languages,
    /// What the input itself is known to lack.
    #[strum(to_string = "gaps")]
    Gaps,
}

#[derive(Clone)]
pub struct Staging {
    blobs: Blobs,
    tenant: Tenant,
    id: StagingId,
    key: DataKey,
    /// The work that it is written for. An upload has none, and is shredded whole if no revision claims it.
    work: Option<(Store, Work)>,
}

impl Ports {
    /// An empty staging area, which is an upload until a revision claims it.
    pub async fn new_staging(&self, tenant: &Tenant) -> Result<Staging, Failure> {
        let id = StagingId(random());
        self.store.begin_upload(tenant, id).await?;
        let key = self.keys.get_or_create(tenant, KeyName::Staging(id)).await?;
        Ok(Staging { blobs: self.blobs.clone(), tenant: tenant.clone(), id, key, work: None })
    }

    pub async fn staging(&self, tenant: &Tenant, revision: Revision) -> Result<Staging, Failure> {
        let id = self.store.read(tenant).await?.input(revision).await?.staging;
        let key = self.keys.get(tenant, KeyName::Staging(id)).await?;
        Ok(Staging { blobs: self.blobs.clone(), tenant: tenant.clone(), id, key, work: None })
    }

    /// The staging of the revision that is being worked on, which takes nothing more once that work is unwanted.
    pub async fn staging_for(&self, work: &Work) -> Result<Staging, Failure> {
        let staging = self.staging(&work.tenant, work.revision).await?;
        Ok(Staging { work: Some((self.store.clone(), work.clone())), ..staging })
    }

    /// Destroys the key first, so that whatever a crash leaves is unreadable. Safe to repeat.
    pub async fn shred(&self, tenant: &Tenant, id: StagingId) -> Result<(), Failure> {
        self.keys.destroy(tenant, KeyName::Staging(id)).await?;
        Ok(self.blobs.remove_all(tenant, &format!("{STAGING_PREFIX}/{id}")).await?)
    }

    /// Shreds staging that no revision claimed.
    pub async fn discard_upload(&self, tenant: &Tenant, id: StagingId) -> Result<(), Failure> {
        self.shred(tenant, id).await?;
        Ok(self.store.forget_upload(tenant, id).await?)
    }
}

impl Staging {
    pub fn id(&self) -> StagingId {
        self.id
    }

    pub async fn put_bytes(&self, item: Item, bytes: &[u8]) -> Result<(), Failure> {
        let name = self.name(item);
        let sealed = self.key.seal(&name, bytes);
        let _claim = match &self.work {
            Some((store, work)) => Some(store.claim(work).await?),
            None => None,
        };
        Ok(self.blobs.put(&self.tenant, &name, sealed).await?)
    }

    pub async fn bytes(&self, item: Item) -> Result<Vec<u8>, Failure> {
        let missing = || Failure::permanent("its staged input is missing; ingest it again with --replace");
        self.find(item).await?.ok_or_else(missing)
    }

    async fn find(&self, item: Item) -> Result<Option<Vec<u8>>, Failure> {
        let name = self.name(item);
        let sealed = self.blobs.get(&self.tenant, &name).await?;
        sealed.map(|sealed| self.key.open(&name, &sealed).map_err(Failure::permanent)).transpose()
    }

    pub async fn put(&self, item: Item, value: &(impl Serialize + Sync)) -> Result<(), Failure> {
        self.put_bytes(item, &serde_json::to_vec(value).map_err(Failure::permanent)?).await
    }

    pub async fn get<T: DeserializeOwned>(&self, item: Item) -> Result<T, Failure> {
        parse(item, &self.bytes(item).await?)
    }

    /// For an item that only some calls have.
    pub async fn get_or_default<T: DeserializeOwned + Default>(&self, item: Item) -> Result<T, Failure> {
        self.find(item).await?.map_or_else(|| Ok(T::default()), |bytes| parse(item, &bytes))
    }

    pub fn write_recording(&self) -> RecordingWriter<'_> {
        RecordingWriter { staging: self, chunk: Vec::new(), length: 0 }
    }

    /// Gives `decode` the recording as a file, on a thread of its own. A store's failure outranks its result.
    pub async fn read_recording<T: Send + 'static>(
        &self,
        decode: impl FnOnce(RecordingReader) -> T + Send + 'static,
    ) -> Result<T, Failure> {
        let (failed, mut failure) = tokio::sync::mpsc::channel(1);
        let reader = RecordingReader {
            staging: self.clone(),
            length: self.get(Item::RecordingLength).await?,
            position: 0,
            held: None,
            runtime: Handle::current(),
            failed,
        };
        let decoded = crate::blocking(move || decode(reader)).await?;
        failure.try_recv().map_or(Ok(decoded), Err)
    }

    fn name(&self, item: Item) -> String {
        format!("{STAGING_PREFIX}/{}/{item}", self.id)
    }
}

fn parse<T: DeserializeOwned>(item: Item, bytes: &[u8]) -> Result<T, Failure> {
    serde_json::from_slice(bytes).map_err(|_| Failure::Permanent(format!("the staged {item} is malformed")))
}

pub struct RecordingWriter<'a> {
    staging: &'a Staging,
    chunk: Vec<u8>,
    /// Of the chunks that are stored.
    length: u64,
}

impl RecordingWriter<'_> {
    pub async fn write(&mut self, mut bytes: &[u8]) -> Result<(), Failure> {
        while let Some(filling) = bytes.split_off(..CHUNK_BYTES - self.chunk.len()) {
            self.chunk.extend_from_slice(filling);
            self.flush().await?;
        }
        self.chunk.extend_from_slice(bytes);
        Ok(())
    }

    pub async fn finish(mut self) -> Result<(), Failure> {
        self.flush().await?;
        self.staging.put(Item::RecordingLength, &self.length).await
    }

    async fn flush(&mut self) -> Result<(), Failure> {
        self.staging.put_bytes(Item::Chunk(chunk_at(self.length)), &self.chunk).await?;
        self.length += self.chunk.len() as u64;
        self.chunk.clear();
        Ok(())
    }
}

fn chunk_at(position: u64) -> u32 {
    (position / CHUNK_BYTES as u64) as u32
}

pub struct RecordingReader {
    staging: Staging,
    length: u64,
    position: u64,
    /// The chunk that was last read, and its number.
    held: Option<(u32, Vec<u8>)>,
    runtime: Handle,
    failed: tokio::sync::mpsc::Sender<Failure>,
}

impl Read for RecordingReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.position >= self.length {
            return Ok(0);
        }
        let wanted = chunk_at(self.position);
        let (_, chunk) = match &mut self.held {
            Some(held) if held.0 == wanted => held,
            held => {
                let bytes = self.runtime.block_on(self.staging.bytes(Item::Chunk(wanted)));
                // Only the first failure matters, so a full channel is fine.
                let bytes = bytes.inspect_err(|failure| drop(self.failed.try_send(failure.clone())));
                held.insert((wanted, bytes.map_err(io::Error::other)?))
            }
        };
        let count = chunk.get((self.position % CHUNK_BYTES as u64) as usize..).unwrap_or_default().read(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for RecordingReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let (from, offset) = match to {
            SeekFrom::Start(position) => (position, 0),
            SeekFrom::Current(offset) => (self.position, offset),
            SeekFrom::End(offset) => (self.length, offset),
        };
        self.position = from.checked_add_signed(offset).ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
