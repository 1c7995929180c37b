//! The form of a key: `cm_`, its id, `_`, and 192 random bits.

use callmem_seal::random;

const PREFIX: &str = "cm_";

/// A new key's id, and the key.
pub fn generate() -> (String, String) {
    let id = hex::encode(random::<6>());
    let key = format!("{PREFIX}{id}_{}", hex::encode(random::<24>()));
    (id, key)
}

pub fn is_key(text: &str) -> bool {
    text.starts_with(PREFIX)
}

/// Hashes compare in constant time.
pub fn hash(key: &str) -> blake3::Hash {
    blake3::hash(key.as_bytes())
}
