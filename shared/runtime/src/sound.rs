//! Kept sound: a file in sealed chunks, under a key of its own, so that any part of it can be read alone.

use std::ops::Range;

use callmem_blobs::Blobs;
use callmem_domain::{StagingId, Tenant, Work};
use callmem_seal::DataKey;
use callmem_store::{KeyName, StoreError, registry::AUDIO_PREFIX};

use crate::{Failure, Ports};

#[derive(Clone)]
pub struct Sound {
    blobs: Blobs,
    tenant: Tenant,
    id: StagingId,
    key: DataKey,
}

impl Ports {
    /// The sound that is kept of what was staged under `id`, unless it has been destroyed.
    pub async fn sound(&self, tenant: &Tenant, id: StagingId) -> Result<Option<Sound>, Failure> {
        match self.keys.get(tenant, KeyName::Audio(id)).await {
            Ok(key) => Ok(Some(Sound { blobs: self.blobs.clone(), tenant: tenant.clone(), id, key })),
            Err(StoreError::Missing(_)) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    /// Stores one chunk of a revision's sound, and says whether its sound is still wanted. Neither an erasure nor
    /// retention can come between that check and the write.
    pub async fn put_sound(&self, work: &Work, number: u64, chunk: &[u8]) -> Result<bool, Failure> {
        let mut claim = self.store.claim(work).await?;
        let Some(recording) = claim.recording(work.revision).await? else { return Ok(false) };
        let key = self.keys.get_or_create(&work.tenant, KeyName::Audio(recording.staging)).await?;
        let name = chunk_name(recording.staging, number);
        self.blobs.put(&work.tenant, &name, key.seal(&name, chunk)).await?;
        claim.commit().await?;
        Ok(true)
    }

    /// Destroys the key first, so that whatever a crash leaves is unreadable. Safe to repeat.
    pub async fn destroy_audio(&self, tenant: &Tenant, id: StagingId) -> Result<(), Failure> {
        self.keys.destroy(tenant, KeyName::Audio(id)).await?;
        Ok(self.blobs.remove_all(tenant, &format!("{AUDIO_PREFIX}/{id}")).await?)
    }
}

impl Sound {
    /// The length of every chunk but the last. Part of the stored format.
    pub const CHUNK_BYTES: usize = 1 << 20;

    /// As much of the start of `bytes` as lies in one chunk.
    pub async fn read_some(&self, bytes: Range<u64>) -> Result<Vec<u8>, Failure> {
        let (number, offset) = (bytes.start / Self::CHUNK_BYTES as u64, bytes.start % Self::CHUNK_BYTES as u64);
        let name = chunk_name(self.id, number);
        let missing = || Failure::permanent("part of the kept audio is missing");
        let sealed = self.blobs.get(&self.tenant, &name).await?.ok_or_else(missing)?;
        let chunk = self.key.open(&name, &sealed).map_err(Failure::permanent)?;
        let rest = chunk.get(offset as usize..).filter(|rest| !rest.is_empty()).ok_or_else(missing)?;
        Ok(rest[..(rest.len() as u64).min(bytes.end - bytes.start) as usize].to_vec())
    }
}

fn chunk_name(id: StagingId, number: u64) -> String {
    format!("{AUDIO_PREFIX}/{id}/{number}")
}
