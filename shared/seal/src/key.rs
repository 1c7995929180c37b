use chacha20poly1305::{
    XChaCha20Poly1305, XNonce,
    aead::{Aead, KeyInit, Payload},
};
use zeroize::Zeroizing;

use crate::random;

/// The first byte of sealed data: XChaCha20-Poly1305, its nonce next.
const FORMAT: u8 = 1;
const NONCE_BYTES: usize = 24;

#[derive(Clone)]
pub struct DataKey(pub(crate) Zeroizing<[u8; 32]>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("sealed data does not open: it was altered, or sealed under another key")]
pub struct Unsealable;

impl DataKey {
    pub fn generate() -> Self {
        Self(Zeroizing::new(random()))
    }

    /// The key for text drawn from what several keys protect. It is never stored, so it dies with any of them.
    pub fn joint<'a>(keys: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut hasher = blake3::Hasher::new_derive_key("callmem joint key");
        for key in keys {
            hasher.update(&*key.0);
        }
        Self(Zeroizing::new(hasher.finalize().into()))
    }

    /// `place` says where the result will be kept. It opens for that place only, so rows cannot be swapped.
    pub fn seal(&self, place: &str, plain: &[u8]) -> Vec<u8> {
        let nonce: [u8; NONCE_BYTES] = random();
        let sealed = self.cipher().encrypt(&XNonce::from(nonce), Payload { msg: plain, aad: place.as_bytes() });
        [&[FORMAT][..], &nonce, &sealed.expect("the cipher takes up to 256 GiB")].concat()
    }

    pub fn open(&self, place: &str, sealed: &[u8]) -> Result<Vec<u8>, Unsealable> {
        let body = sealed.strip_prefix(&[FORMAT]).ok_or(Unsealable)?;
        let (nonce, msg) = body.split_first_chunk::<NONCE_BYTES>().ok_or(Unsealable)?;
        self.cipher().decrypt(&XNonce::from(*nonce), Payload { msg, aad: place.as_bytes() }).map_err(|_| Unsealable)
    }

    fn cipher(&self) -> XChaCha20Poly1305 {
        XChaCha20Poly1305::new((&*self.0).into())
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, sample::Index, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]

        #[test]
        fn opens_only_whole_with_its_key_and_in_its_place(plain: Vec<u8>, at: Index) {
            let key = DataKey::generate();
            let mut sealed = key.seal("here", &plain);
            prop_assert_ne!(&sealed, &key.seal("here", &plain));
            prop_assert_eq!(key.open("here", &sealed), Ok(plain));
            prop_assert_eq!(key.open("there", &sealed), Err(Unsealable));
            prop_assert_eq!(DataKey::generate().open("here", &sealed), Err(Unsealable));
            let at = at.index(sealed.len());
            prop_assert_eq!(key.open("here", &sealed[..at]), Err(Unsealable));
            sealed[at] ^= 1;
            prop_assert_eq!(key.open("here", &sealed), Err(Unsealable));
        }
    }
}
