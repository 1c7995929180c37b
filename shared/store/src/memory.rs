//! What calls say of their customers, and what people and LLMs have made of it.

mod assignments;
mod entries;
mod mentions;
mod merges;
mod rulings;
mod verdicts;

use std::marker::PhantomData;

use callmem_domain::{ConversationKey, CustomerKey};
use callmem_seal::{DataKey, HashKey};
pub use entries::Filing;
pub use mentions::Shared;
pub use merges::{Family, MAX_FAMILY, Merge};
use serde::de::DeserializeOwned;
use sqlx::{Any, AssertSqlSafe, any::AnyArguments, query::QueryAs};

use crate::{Result, Tx, sealed};

/// The tables whose rows go when their revision is replaced.
pub(crate) const OF_REVISIONS: &[&str] = &["entries", "mentions", "verdicts"];

/// True of a row, named `it`, of the revision that readers see.
const IS_SHOWN: &str =
    "it.revision = (SELECT shown FROM conversations WHERE tenant = $1 AND conversation = it.conversation)";

/// A row of one of many conversations, to be opened once their keys have been fetched together.
#[derive(Clone, Debug)]
pub struct Locked<T> {
    pub conversation: ConversationKey,
    place: String,
    sealed: Vec<u8>,
    holds: PhantomData<T>,
}

impl<T: DeserializeOwned> Locked<T> {
    pub fn open(&self, key: &DataKey) -> Result<T> {
        sealed::open(key, &self.place, &self.sealed)
    }

    fn new(conversation: &str, place: String, sealed: Vec<u8>) -> Result<Self> {
        Ok(Self { conversation: conversation.parse()?, place, sealed, holds: PhantomData })
    }
}

impl Tx {
    /// Binds the tenant as `$1` and the customer as `$2`.
    fn of_customer<'q, Row>(&self, select: String, customer: CustomerKey) -> QueryAs<'q, Any, Row, AnyArguments>
    where
        Row: for<'r> sqlx::FromRow<'r, sqlx::any::AnyRow>,
    {
        sqlx::query_as(AssertSqlSafe(select)).bind(self.tenant.to_string()).bind(customer.to_string())
    }
}

fn hashed(hashes: &HashKey, value: impl ToString) -> i64 {
    hashes.term(&format!("memory/{}", value.to_string())).cast_signed()
}
