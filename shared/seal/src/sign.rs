//! Ed25519 signatures.

use std::{fmt, str::FromStr};

use ring::signature::{ED25519, Ed25519KeyPair, KeyPair, UnparsedPublicKey};

use crate::DataKey;

pub struct Signer(Ed25519KeyPair);

/// Written as 64 hexadecimal digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PublicKey([u8; 32]);

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a public key is 64 hexadecimal digits")]
pub struct MalformedPublicKey;

impl From<DataKey> for Signer {
    fn from(seed: DataKey) -> Self {
        Self(Ed25519KeyPair::from_seed_unchecked(&*seed.0).expect("any 32 bytes are a seed"))
    }
}

impl Signer {
    pub fn public_key(&self) -> PublicKey {
        PublicKey(self.0.public_key().as_ref().try_into().expect("an Ed25519 public key is 32 bytes"))
    }

    /// In lower-case hexadecimal.
    pub fn sign(&self, message: &[u8]) -> String {
        hex::encode(self.0.sign(message))
    }
}

impl PublicKey {
    pub fn has_signed(&self, message: &[u8], signature: &str) -> bool {
        let bytes = hex::decode(signature).ok().filter(|bytes| hex::encode(bytes) == signature);
        bytes.is_some_and(|bytes| UnparsedPublicKey::new(&ED25519, self.0).verify(message, &bytes).is_ok())
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

impl FromStr for PublicKey {
    type Err = MalformedPublicKey;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut bytes = [0; 32];
        hex::decode_to_slice(text.trim(), &mut bytes).map_err(|_| MalformedPublicKey)?;
        Ok(Self(bytes))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signature_holds_for_one_key_and_one_message() {
        let [ours, theirs] = [(); 2].map(|()| Signer::from(DataKey::generate()));
        let (key, signature) = (ours.public_key().to_string().parse::<PublicKey>().unwrap(), ours.sign(b"erased"));
        assert!(key.has_signed(b"erased", &signature));
        assert!(!key.has_signed(b"erased.", &signature));
        assert!(!key.has_signed(b"erased", &signature.to_uppercase()));
        assert!(!theirs.public_key().has_signed(b"erased", &signature));
    }
}
