use std::{fmt, str::FromStr, sync::Arc};

/// Whose data something is. Every port takes one, so nothing can be read or written outside a tenant.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Tenant(Arc<str>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum IdError {
    #[error("a tenant's name is 1 to 64 letters, digits, '-', '_' or '.', and starts with a letter or digit")]
    Tenant,
    #[error("an opaque id is 32 hexadecimal digits")]
    Opaque,
}

impl Tenant {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Tenant {
    type Err = IdError;

    fn from_str(name: &str) -> Result<Self, IdError> {
        let valid = name.len() <= 64
            && name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
        valid.then(|| Self(name.into())).ok_or(IdError::Tenant)
    }
}

impl fmt::Display for Tenant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

macro_rules! opaque_ids {
    ($($(#[$doc:meta])* $name:ident)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub [u8; 16]);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{:032x}", u128::from_be_bytes(self.0))
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }

        impl FromStr for $name {
            type Err = IdError;

            fn from_str(hex: &str) -> Result<Self, IdError> {
                parse_opaque(hex).map(Self)
            }
        }
    )*};
}

opaque_ids! {
    /// The keyed hash that stands for a conversation's id outside sealed data.
    ConversationKey
    /// The keyed hash that stands for a customer's id outside sealed data.
    CustomerKey
    /// The keyed hash of a caller's phone number or e-mail address.
    IdentifierKey
    /// Names something that other systems are told of. Random.
    EventId
    /// Names a place that events are sent to. Random.
    WebhookId
    /// A keyed hash that tells whether two inputs are the same.
    Fingerprint
    /// Names raw input while it waits to be masked. Random.
    StagingId
    /// Names an erasure, from its request to its receipt. Random.
    ErasureId
    /// Names one export of training data. Random.
    DatasetId
    /// Names the key and the blobs of a tenant's pack or reference set. Random.
    AssetId
}

fn parse_opaque(hex: &str) -> Result<[u8; 16], IdError> {
    let well_formed = hex.len() == 32 && hex.bytes().all(|byte| byte.is_ascii_hexdigit());
    u128::from_str_radix(hex, 16).ok().filter(|_| well_formed).map(u128::to_be_bytes).ok_or(IdError::Opaque)
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn a_tenant_cannot_be_a_path_or_a_wildcard() {
        assert!("acme-eu_2.test".parse::<Tenant>().is_ok());
        for name in ["", "..", "a/b", "*", "%", "a b", "é", &"a".repeat(65)] {
            assert_eq!(name.parse::<Tenant>(), Err(IdError::Tenant), "{name}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn opaque_ids_read_back_and_only_whole(bytes: [u8; 16], cut in 0..32usize) {
            let written = ConversationKey(bytes).to_string();
            prop_assert_eq!(written.parse(), Ok(ConversationKey(bytes)));
            prop_assert_eq!(written[..cut].parse::<ConversationKey>(), Err(IdError::Opaque));
        }
    }
}
