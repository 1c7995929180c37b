use std::sync::Arc;

use callmem_blobs::Blobs;
use callmem_bus::Bus;
use callmem_domain::{ConversationKey, Task, Tenant};
use callmem_index::Index;
use callmem_seal::DataKey;
use callmem_store::{KeyName, Keyring, Store};
use tokio::sync::Notify;

use crate::{Audit, Failure};

/// Everything outside a service.
#[derive(Clone)]
pub struct Ports {
    pub bus: Arc<dyn Bus>,
    pub store: Store,
    pub keys: Keyring,
    pub index: Arc<dyn Index>,
    pub blobs: Blobs,
    pub audit: Audit,
    /// Rung when a worker in this process has dealt with a message, so that those who wait need not poll for it.
    pub progress: Arc<Notify>,
}

impl Ports {
    pub async fn conversation_key(&self, tenant: &Tenant, conversation: ConversationKey) -> Result<DataKey, Failure> {
        Ok(self.keys.get(tenant, KeyName::Conversation(conversation)).await?)
    }

    /// The tenant's own tasks, by name.
    pub async fn tasks(&self, tenant: &Tenant) -> Result<Vec<Task>, Failure> {
        let hashes = self.keys.hashes(tenant).await?;
        Ok(self.store.read(tenant).await?.tasks(&hashes).await?.into_iter().map(|stored| stored.task).collect())
    }
}
