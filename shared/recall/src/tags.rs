//! What an entry can be filtered or recognised by.

use callmem_domain::{Metadata, RecordType, Role, Topic};
use callmem_index::Term;
use callmem_memory::Label;
use callmem_seal::HashKey;
use serde_json::Value;

/// Every entry of a call carries its metadata, so only this much of it.
pub const MAX_METADATA_PAIRS: usize = 100;

#[derive(Clone, Copy, Debug)]
pub enum Tag<'a> {
    Role(Role),
    /// The stem of one word of the speaker's name.
    Speaker(&'a str),
    Topic(Topic),
    Type(RecordType),
    /// One of [`metadata_pairs`].
    Metadata(&'a (String, String)),
    /// Tells apart the facts that one span gives: "no texts or calls".
    Qualifier(Label),
}

impl Tag<'_> {
    pub fn term(self, key: &HashKey) -> Term {
        key.term(&match self {
            Self::Role(role) => format!("role {role}"),
            Self::Speaker(stem) => format!("speaker {stem}"),
            Self::Topic(topic) => format!("topic {topic}"),
            Self::Type(kind) => format!("type {kind}"),
            Self::Metadata((name, value)) => format!("metadata {name:?} {value}"),
            Self::Qualifier(label) => format!("qualifier {label}"),
        })
    }
}

/// Names and values as they are compared: as text in lower case, a list's items each, and nested names joined by dots.
pub fn metadata_pairs(metadata: &Metadata) -> Vec<(String, String)> {
    fn add(name: &str, value: &Value, pairs: &mut Vec<(String, String)>) {
        let plain = |text: &str| text.trim().to_lowercase();
        match value {
            Value::Array(items) => items.iter().for_each(|item| add(name, item, pairs)),
            Value::Object(inner) => inner.iter().for_each(|(key, value)| add(&format!("{name}.{key}"), value, pairs)),
            Value::String(text) => pairs.push((plain(name), plain(text))),
            scalar => pairs.push((plain(name), scalar.to_string())),
        }
    }
    // Plain values first, so that one long list cannot push them past the limit.
    let (nested, scalars): (Vec<_>, Vec<_>) = metadata.iter().partition(|(_, it)| it.is_array() || it.is_object());
    let mut pairs = Vec::new();
    scalars.into_iter().chain(nested).for_each(|(name, value)| add(name, value, &mut pairs));
    pairs
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn metadata_is_compared_as_it_would_be_typed() {
        let metadata = json!({"Labels": ["VIP", 7], "queue": " Billing", "site": {"open": true}});
        let pairs = metadata_pairs(metadata.as_object().unwrap());
        let written = Vec::from_iter(pairs.iter().map(|(name, value)| format!("{name}={value}")));
        assert_eq!(written, ["queue=billing", "labels=vip", "labels=7", "site.open=true"]);
    }
}
