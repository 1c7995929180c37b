//! Where conversations were sent from, and what tells them from others when they are sent again.

use std::collections::{BTreeMap, BTreeSet};

use callmem_domain::{ConversationKey, Fingerprint};
use callmem_seal::{DataKey, HashKey};
use sqlx::AssertSqlSafe;

use crate::{Result, Tx, literals, scoped, sealed};

const PLACE: &str = "origin";

impl Tx {
    pub async fn add_fingerprint(&mut self, conversation: ConversationKey, fingerprint: Fingerprint) -> Result<()> {
        let insert = sqlx::query(
            "INSERT INTO fingerprints (tenant, conversation, fingerprint) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
        );
        scoped!(insert, self, conversation conversation).bind(fingerprint.to_string()).execute(&mut *self.sql).await?;
        Ok(())
    }

    pub async fn add_origin(
        &mut self,
        key: &DataKey,
        hashes: &HashKey,
        conversation: ConversationKey,
        origin: &str,
    ) -> Result<()> {
        let insert = sqlx::query(
            "INSERT INTO origins (tenant, conversation, origin, sealed) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
        );
        scoped!(insert, self, conversation conversation)
            .bind(hashes.fingerprint(origin.as_bytes()).to_string())
            .bind(sealed::seal(key, PLACE, origin)?)
            .execute(&mut *self.sql)
            .await?;
        Ok(())
    }

    /// Those of the conversations whose keys these are.
    pub async fn origins(&mut self, keys: &BTreeMap<ConversationKey, DataKey>) -> Result<BTreeSet<String>> {
        let conversations = literals(keys.keys());
        let select =
            format!("SELECT conversation, sealed FROM origins WHERE tenant = $1 AND conversation IN ({conversations})");
        let select = sqlx::query_as(AssertSqlSafe(select)).persistent(false).bind(self.tenant.as_str());
        let rows: Vec<(String, Vec<u8>)> = select.fetch_all(&mut *self.sql).await?;
        rows.iter().map(|(conversation, origin)| sealed::open(&keys[&conversation.parse()?], PLACE, origin)).collect()
    }
}
