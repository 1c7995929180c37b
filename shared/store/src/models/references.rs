//! The calls of reference sets.

use callmem_domain::{AssetId, ConversationKey};
use callmem_seal::DataKey;
use serde::{Serialize, de::DeserializeOwned};

use crate::{Result, Tx, scoped, sealed};

pub struct SealedCall {
    number: i64,
    /// What the call's id stands for, if it has one. Erasing that conversation takes the call out of its set.
    pub conversation: Option<ConversationKey>,
    /// That conversation was stored, and so its key is needed too.
    pub is_stored: bool,
    pub digest: String,
    sealed: Vec<u8>,
}

impl SealedCall {
    /// `own` is the key of its conversation, if that is stored.
    pub fn new(
        (set, own): (&DataKey, Option<&DataKey>),
        number: usize,
        conversation: Option<ConversationKey>,
        digest: String,
        call: &impl Serialize,
    ) -> Result<Self> {
        let number = number as i64;
        let sealed = sealed::seal(&DataKey::joint([set].into_iter().chain(own)), &place(number), call)?;
        Ok(Self { number, conversation, is_stored: own.is_some(), digest, sealed })
    }

    pub fn open<T: DeserializeOwned>(&self, set: &DataKey, own: Option<&DataKey>) -> Result<T> {
        sealed::open(&DataKey::joint([set].into_iter().chain(own)), &place(self.number), &self.sealed)
    }
}

impl Tx {
    pub async fn add_reference_call(&mut self, set: AssetId, call: &SealedCall) -> Result<()> {
        let insert = sqlx::query(
            "INSERT INTO reference_calls (tenant, asset, number, conversation, is_stored, digest, sealed)
             VALUES ($1, $2, $3, $4, $5, $6, $7)",
        );
        scoped!(insert, self, by set)
            .bind(call.number)
            .bind(call.conversation.map(|key| key.to_string()).unwrap_or_default())
            .bind(i64::from(call.is_stored))
            .bind(&call.digest)
            .bind(&call.sealed)
            .execute(&mut *self.sql)
            .await?;
        Ok(())
    }

    /// Those that have not been erased, in order.
    pub async fn reference_calls(&mut self, set: AssetId) -> Result<Vec<SealedCall>> {
        let select = sqlx::query_as(
            "SELECT number, conversation, is_stored, digest, sealed FROM reference_calls
             WHERE tenant = $1 AND asset = $2 ORDER BY number",
        );
        let rows: Vec<(i64, String, i64, String, Vec<u8>)> =
            scoped!(select, self, by set).fetch_all(&mut *self.sql).await?;
        let call = |(number, conversation, is_stored, digest, sealed): (i64, String, i64, String, Vec<u8>)| {
            SealedCall { number, conversation: conversation.parse().ok(), is_stored: is_stored == 1, digest, sealed }
        };
        Ok(rows.into_iter().map(call).collect())
    }

    /// Of the same calls.
    pub async fn reference_digests(&mut self, set: AssetId) -> Result<Vec<String>> {
        let select =
            sqlx::query_scalar("SELECT digest FROM reference_calls WHERE tenant = $1 AND asset = $2 ORDER BY number");
        Ok(scoped!(select, self, by set).fetch_all(&mut *self.sql).await?)
    }
}

fn place(number: i64) -> String {
    format!("reference_calls/{number}")
}
