//! Keys, sealed data and keyed hashes.
//!
//! Text is stored only sealed under a [`DataKey`], and data keys only wrapped by the [`MasterKey`]. Destroying a
//! data key therefore erases its text from every copy, including those that a database keeps out of reach.

mod hash;
mod key;
mod mac;
mod master;
mod masters;
mod sign;

pub use hash::HashKey;
pub use key::{DataKey, Unsealable};
pub use mac::authenticate;
pub use master::{MasterKey, MasterKeyError};
pub use masters::MasterKeys;
pub use sign::{MalformedPublicKey, PublicKey, Signer};

/// Bytes from the operating system's generator.
pub fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the operating system has a random number generator");
    bytes
}
