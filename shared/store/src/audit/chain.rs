//! How each entry is tied to those before it.

use std::{fmt, str::FromStr};

use callmem_domain::Deed;
use callmem_seal::{DataKey, HashKey};

use super::Entry;
use crate::{Result, StoreError};

/// An entry as it is stored. It is checked as text, so that whatever was written over it is only a mismatch.
pub struct Row {
    pub number: i64,
    pub at: i64,
    pub fields: [String; 6],
    pub link: String,
}

/// Stands for a chain up to one entry, as `NUMBER:LINK`. Kept elsewhere, it shows a log that was rolled back.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Head {
    pub number: i64,
    link: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("entry {0} is missing")]
    Missing(i64),
    #[error("entry {0} was altered or moved, or entries before it were cut off")]
    Altered(i64),
    #[error("what followed entry {0} was cut off")]
    CutOff(i64),
    #[error("the chain is whole but does not pass through that head, so it was rolled back or is another's")]
    NotThrough,
}

pub struct Chain {
    key: HashKey,
    pub number: i64,
    pub seal: String,
}

impl Chain {
    pub fn resume(key: DataKey, number: i64, seal: String) -> Self {
        Self { key: key.into(), number, seal }
    }

    pub fn extend(&mut self, at: i64, deed: &Deed) -> Row {
        let Deed { actor, action, operation, outcome, customer, conversation } = deed;
        let fields = [
            actor.clone(),
            action.to_string(),
            operation.clone(),
            outcome.to_string(),
            customer.map(|it| it.to_string()).unwrap_or_default(),
            conversation.map(|it| it.to_string()).unwrap_or_default(),
        ];
        let link = self.advance(at, &fields);
        Row { number: self.number, at, fields, link }
    }

    /// Moves past a row, if it is the one that was written here.
    pub fn check(&mut self, row: &Row) -> Result<Head, Fault> {
        let link = self.advance(row.at, &row.fields);
        match self.number {
            number if row.number > number => Err(Fault::Missing(number)),
            number if row.number < number || row.link != link => Err(Fault::Altered(row.number)),
            number => Ok(Head { number, link }),
        }
    }

    fn advance(&mut self, at: i64, fields: &[String]) -> String {
        self.number = self.number.saturating_add(1);
        let (number, at) = (self.number.to_string(), at.to_string());
        let link = self.key.link([&self.seal, &number, &at].into_iter().chain(fields));
        self.seal = self.key.link([&link]);
        link
    }
}

impl Row {
    pub fn read(self) -> Result<Entry> {
        let malformed = |_| StoreError::Malformed("audit entry");
        let [actor, action, operation, outcome, customer, conversation] = self.fields;
        let deed = Deed {
            actor,
            action: action.parse().map_err(malformed)?,
            operation,
            outcome: outcome.parse().map_err(malformed)?,
            customer: customer.parse().ok(),
            conversation: conversation.parse().ok(),
        };
        Ok(Entry { number: self.number as u64, at: self.at, deed })
    }
}

impl fmt::Display for Head {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.number, self.link)
    }
}

impl FromStr for Head {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let head = text.split_once(':').and_then(|(number, link)| {
            Some(Self { number: number.parse().ok()?, link: Some(link).filter(|link| link.len() == 64)?.into() })
        });
        head.ok_or("a head is written as `audit verify` prints it: a number, a colon and 64 digits")
    }
}
