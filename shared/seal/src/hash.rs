use callmem_domain::{ConversationKey, CustomerKey, Fingerprint, IdentifierKey};

use crate::DataKey;

/// Makes a tenant's opaque ids. A plain hash would not do: anyone could try every phone number or PIN.
#[derive(Clone)]
pub struct HashKey(DataKey);

impl From<DataKey> for HashKey {
    fn from(key: DataKey) -> Self {
        Self(key)
    }
}

impl HashKey {
    pub fn conversation(&self, id: &str) -> ConversationKey {
        ConversationKey(self.hash("conversation", id.as_bytes()))
    }

    /// Documents are indexed as conversations are, under names that no conversation can have.
    pub fn document(&self, name: &str) -> ConversationKey {
        ConversationKey(self.hash("document", name.as_bytes()))
    }

    pub fn customer(&self, id: &str) -> CustomerKey {
        CustomerKey(self.hash("customer", id.as_bytes()))
    }

    pub fn identifier(&self, normalised: &str) -> IdentifierKey {
        IdentifierKey(self.hash("identifier", normalised.as_bytes()))
    }

    pub fn fingerprint(&self, content: &[u8]) -> Fingerprint {
        Fingerprint(self.hash("fingerprint", content))
    }

    pub fn term(&self, stem: &str) -> u64 {
        u64::from_be_bytes(self.hash("term", stem.as_bytes()))
    }

    /// Seals the tenant's webhooks, which outlast an erasure as this key does, so that they can be told of it.
    pub fn for_webhooks(&self) -> DataKey {
        DataKey(self.hash("webhooks", &[]).into())
    }

    /// Seals the definitions of the tenant's own tasks.
    pub fn for_tasks(&self) -> DataKey {
        DataKey(self.hash("tasks", &[]).into())
    }

    /// A link of a chain, in hexadecimal. Each part's length counts, so none can run into the next.
    pub fn link(&self, parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
        let mut bytes = Vec::new();
        for part in parts {
            bytes.extend((part.as_ref().len() as u64).to_be_bytes());
            bytes.extend(part.as_ref());
        }
        blake3::Hash::from(self.hash::<32>("link", &bytes)).to_string()
    }

    fn hash<const N: usize>(&self, purpose: &str, bytes: &[u8]) -> [u8; N] {
        let mut hash = [0; N];
        let mut hasher = blake3::Hasher::new_keyed(&self.0.0);
        hasher.update(purpose.as_bytes()).update(&[0]).update(bytes).finalize_xof().fill(&mut hash);
        hash
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hash_depends_on_its_key_and_its_purpose() {
        let (ours, theirs) = (HashKey::from(DataKey::generate()), HashKey::from(DataKey::generate()));
        assert_eq!(ours.customer("c1"), ours.customer("c1"));
        assert_ne!(ours.customer("c1"), theirs.customer("c1"));
        assert_ne!(ours.customer("c1").0, ours.conversation("c1").0);
    }
}
