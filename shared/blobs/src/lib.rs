//! The blob port: named bytes within a tenant. Callers seal what they put here.
//!
//! The adapters are those of `object_store`.

mod bucket;
mod s3;
mod sources;

use std::{fs, io, path::Path, sync::Arc};

pub use bucket::{Bucket, Listed, Version};
use callmem_domain::Tenant;
use futures::{Stream, StreamExt, TryStreamExt};
use object_store::{ObjectStore, ObjectStoreExt, local::LocalFileSystem, memory::InMemory, path::Path as Location};
pub use sources::{Object, SourceError, Sources};

#[derive(Debug, thiserror::Error)]
pub enum BlobError {
    #[error("blob storage: {0}")]
    Store(#[from] object_store::Error),
    #[error("blob storage: {0}")]
    Folder(#[from] io::Error),
    #[error("blobs.url must be s3://bucket or s3://bucket/prefix")]
    Url,
    #[error("cannot list the bucket of blobs.url; check that it exists, and the AWS_ variables: {0}")]
    Bucket(object_store::Error),
}

#[derive(Clone, Debug)]
pub struct Blobs {
    objects: Arc<dyn ObjectStore>,
    /// The same store, if it is a folder.
    folder: Option<Arc<LocalFileSystem>>,
}

impl Blobs {
    /// With `durable`, a put survives power loss once it returns.
    pub fn in_folder(root: &Path, durable: bool) -> Result<Self, BlobError> {
        fs::create_dir_all(root)?;
        let folder = Arc::new(LocalFileSystem::new_with_prefix(root)?.with_fsync(durable));
        Ok(Self { objects: folder.clone(), folder: Some(folder) })
    }

    pub fn in_memory() -> Self {
        Self { objects: Arc::new(InMemory::new()), folder: None }
    }

    /// Writes all of `bytes` or nothing, over whatever had that name.
    pub async fn put(&self, tenant: &Tenant, name: &str, bytes: Vec<u8>) -> Result<(), BlobError> {
        self.objects.put(&locate(tenant, name), bytes.into()).await?;
        Ok(())
    }

    pub async fn get(&self, tenant: &Tenant, name: &str) -> Result<Option<Vec<u8>>, BlobError> {
        match self.objects.get(&locate(tenant, name)).await {
            Ok(found) => Ok(Some(found.bytes().await?.into())),
            Err(object_store::Error::NotFound { .. }) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    /// How many there are under `prefix`.
    pub async fn count(&self, tenant: &Tenant, prefix: &str) -> Result<u64, BlobError> {
        Ok(self.objects.list(Some(&locate(tenant, prefix))).try_fold(0, async |count, _| Ok(count + 1)).await?)
    }

    /// The names under `prefix`, as they are listed.
    pub fn names(&self, tenant: &Tenant, prefix: &str) -> impl Stream<Item = Result<String, BlobError>> + use<> {
        let name = |path: &str| path.split_once('/').map_or(path, |(_tenant, name)| name).to_owned();
        self.objects.list(Some(&locate(tenant, prefix))).map_ok(move |it| name(it.location.as_ref())).err_into()
    }

    /// Removes everything under `prefix`, which is whole segments of a name: `a/b` does not cover `a/bc`.
    pub async fn remove_all(&self, tenant: &Tenant, prefix: &str) -> Result<(), BlobError> {
        let prefix = locate(tenant, prefix);
        if let Some(folder) = &self.folder {
            // A listing would miss the half-written file that a killed process leaves.
            return match tokio::fs::remove_dir_all(folder.path_to_filesystem(&prefix)?).await {
                Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error.into()),
                _ => Ok(()),
            };
        }
        let doomed = self.objects.list(Some(&prefix)).map_ok(|object| object.location).boxed();
        Ok(self.objects.delete_stream(doomed).try_for_each(async |_| Ok(())).await?)
    }
}

fn locate(tenant: &Tenant, name: &str) -> Location {
    [tenant.as_str()].into_iter().chain(name.split('/')).collect()
}
