//! Values that conversations are looked up by. They are stored as keyed hashes of how they display.

use std::{collections::BTreeSet, fmt};

use callmem_domain::{Field, Record, RecordType};

use crate::{Entry, Key, form::Form};

/// Each pair of a name's words is a mention, so only so many count.
const MAX_NAME_WORDS: usize = 5;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mention {
    Reference(String),
    Amount(String),
    /// A value claimed for the customer. Whether it still holds is for the facts to say.
    Claimed(Key, String),
    /// A name, number or e-mail address that was said, whoever's it is.
    Said(Key, String),
}

impl Mention {
    /// The reference or amount in a record, if it is settled.
    fn in_record(record: &Record) -> Option<Self> {
        let value = record.value.clone().filter(|_| !record.unsettled.contains(&Field::Type))?;
        match record.kind {
            RecordType::Reference => Some(Self::Reference(value)),
            RecordType::Money => Some(Self::Amount(value)),
            _ => None,
        }
    }

    /// What to look up for a name as somebody typed it, or for a normalised phone number or e-mail address.
    pub fn to_find(key: Key, value: &str) -> Option<Self> {
        let form = Form::of(key, value);
        let mut words = form.words().iter().filter(|word| key != Key::Name || !is_initial(word));
        let (first, last) = (words.next()?, words.next_back());
        Some(Self::Claimed(key, last.map_or_else(|| first.clone(), |last| pair(first, last))))
    }

    /// The same value, wherever it was said.
    pub fn anybodys(self) -> Self {
        match self {
            Self::Claimed(key, value) => Self::Said(key, value),
            other => other,
        }
    }

    /// Those that a name, number or e-mail address in a record gives.
    pub fn said_in(record: &Record) -> Vec<Self> {
        let key = match record.kind {
            RecordType::PersonName => Key::Name,
            RecordType::Phone => Key::Phone,
            RecordType::Email => Key::Email,
            _ => return Vec::new(),
        };
        record.value.iter().flat_map(|value| parts(key, value)).map(|part| Self::Said(key, part)).collect()
    }
}

impl fmt::Display for Mention {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Reference(value) => write!(f, "reference/{value}"),
            Self::Amount(value) => write!(f, "amount/{value}"),
            Self::Claimed(key, value) => write!(f, "claimed/{key}/{value}"),
            Self::Said(key, value) => write!(f, "said/{key}/{value}"),
        }
    }
}

/// Everything that should lead to a conversation.
pub fn mentions(records: &[Record], entries: &[Entry]) -> BTreeSet<Mention> {
    let mut mentions: BTreeSet<_> = records.iter().filter_map(Mention::in_record).collect();
    for claim in entries.iter().filter_map(Entry::claim).filter(|claim| claim.affirms()) {
        if matches!(claim.key, Key::Name | Key::Phone | Key::Email) {
            mentions.extend(parts(claim.key, &claim.value).into_iter().map(|part| Mention::Claimed(claim.key, part)));
        }
    }
    mentions.extend(records.iter().flat_map(Mention::said_in));
    mentions
}

/// Each word of a value, and each pair of them.
fn parts(key: Key, value: &str) -> Vec<String> {
    let form = Form::of(key, value);
    let words: Vec<_> = form.words().iter().filter(|word| !is_initial(word)).take(MAX_NAME_WORDS).collect();
    let pairs = words.iter().enumerate().flat_map(|(at, word)| words[..at].iter().map(|earlier| pair(earlier, word)));
    words.iter().map(|&word| word.clone()).chain(pairs).collect()
}

fn pair(one: &str, other: &str) -> String {
    format!("{} {}", one.min(other), one.max(other))
}

fn is_initial(word: &str) -> bool {
    word.len() == 1
}
