use std::{io, path::PathBuf, str::FromStr};

use zeroize::Zeroizing;

use crate::{DataKey, Unsealable};

/// Wraps every other key.
#[derive(Clone)]
pub struct MasterKey(DataKey);

#[derive(Debug, thiserror::Error)]
pub enum MasterKeyError {
    #[error("a master key is 64 hexadecimal digits")]
    Malformed,
    #[error("{} is not a master key of 64 hexadecimal digits; restore it from a backup", .0.display())]
    Damaged(PathBuf),
    #[error("cannot use the master key at {}: {cause}", file.display())]
    File { file: PathBuf, cause: io::Error },
}

impl MasterKey {
    pub fn generate() -> Self {
        Self(DataKey::generate())
    }

    pub(crate) fn digits(&self) -> Zeroizing<String> {
        Zeroizing::new(hex::encode(*self.0.0))
    }

    /// Names this key without giving it away, so that a wrong one is reported as such.
    pub fn id(&self) -> String {
        hex::encode(&blake3::derive_key("callmem master key id", &*self.0.0)[..8])
    }

    pub fn wrap(&self, place: &str, key: &DataKey) -> Vec<u8> {
        self.0.seal(place, &*key.0)
    }

    pub fn unwrap(&self, place: &str, wrapped: &[u8]) -> Result<DataKey, Unsealable> {
        let bytes = Zeroizing::new(self.0.open(place, wrapped)?);
        Ok(DataKey(Zeroizing::new(bytes.as_slice().try_into().map_err(|_| Unsealable)?)))
    }
}

impl FromStr for MasterKey {
    type Err = MasterKeyError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut bytes = Zeroizing::new([0; 32]);
        hex::decode_to_slice(text.trim(), &mut *bytes).map_err(|_| MasterKeyError::Malformed)?;
        Ok(Self(DataKey(bytes)))
    }
}
